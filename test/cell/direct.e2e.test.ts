import { expect, test } from 'vitest';
import { findCondition } from '../../src/api/conditions.ts';
import { Label } from '../../src/api/keys.ts';
import { cells, namespaces, pods, secrets, workloads } from '../../src/api/resources.ts';
import { NEVER_READY_IMAGE } from '../../src/sandbox/pod-status.ts';
import { eventually } from '../support/eventually.ts';
import { useSandbox } from '../support/sandbox.ts';
import { workload } from '../support/workload.ts';
import { type Setup, tenant, testTheFlow } from './flow.ts';

const setup: Setup = { delivery: 'direct', runtime: 'statefulset' };
// Two cells in one city would double every count, so `iad` joins DFW only for the test that needs it.
const sandbox = useSandbox({ controllers: ['dfw', 'iad'] });

testTheFlow(sandbox, setup);

test.concurrent('a Workload is held in both cities, then runs in both under baseline Pod Security', async ({
  expect,
}) => {
  const web = await tenant(sandbox(), setup, expect);
  await web.apply({ secrets: ['db'], cities: ['DFW', 'IAD'], replicas: 2 });
  await eventually(async () =>
    expect(await web.status()).toMatchObject({ desiredReplicas: 4, blockedReplicas: 2 }),
  );
  await web.secret('db');
  await web.rolledOut(4);
  expect((await web.status())?.placements).toMatchObject([{ name: 'main', readyReplicas: 4 }]);
  const namespace = await web.cell.admin.get(namespaces, { name: web.onCell });
  expect(namespace?.metadata.labels).toMatchObject({ 'pod-security.kubernetes.io/enforce': 'baseline' });
});

test.concurrent('a broken image is named on the Workload, and its Pod is replaced once it is corrected', async ({
  expect,
}) => {
  const web = await tenant(sandbox(), setup, expect);
  await web.apply({ container: { image: NEVER_READY_IMAGE } });
  await eventually(async () =>
    expect(findCondition(await web.status(), 'Available')).toMatchObject({
      reason: 'InstanceFailing',
      message: expect.stringMatching(/cell "dfw".*web-main-dfw-0.*ImagePullBackOff/),
    }),
  );
  await web.apply({});
  await web.rolledOut(1);
});

test.concurrent('long names, and names that would collide, all run', async ({ expect }) => {
  const { namespace } = await tenant(sandbox(), setup, expect);
  const { admin } = sandbox().project;
  const names = { 'a-b': 'c', a: 'b-c', [`9${'w'.repeat(62)}`]: 'p'.repeat(63) };
  for (const [name, placement] of Object.entries(names)) {
    const object = workload({ namespace, name });
    object.spec.placements = object.spec.placements.map((main) => ({ ...main, name: placement }));
    await admin.create(workloads, object);
  }
  await eventually(async () =>
    expect((await admin.list(workloads, { namespace })).map(({ status }) => status?.readyReplicas)).toEqual([
      1, 1, 1,
    ]),
  );
});

test("a Pod deleted while the project's API server is stopped comes back", async () => {
  const web = await tenant(sandbox(), setup, expect);
  await web.secret('db');
  await web.apply({ secrets: ['db'] });
  await web.rolledOut(1);
  const at = { namespace: web.onCell, name: 'web-main-dfw-0' };
  const [before] = await web.replicas();
  await sandbox().processes.kill('apiserver-project');
  try {
    await web.cell.admin.delete(pods, at);
    await eventually(async () => {
      const pod = await web.cell.admin.get(pods, at);
      expect(pod?.metadata.uid).not.toBe(before?.uid);
      expect(findCondition(pod?.status, 'Ready')?.status).toBe('True');
    });
    expect(await web.cell.admin.get(secrets, { namespace: web.onCell, name: 'db' })).toBeDefined();
  } finally {
    await sandbox().processes.start('apiserver-project');
  }
});

test('the status sums every cell of a city', async () => {
  const web = await tenant(sandbox(), setup, expect);
  await sandbox().project.admin.patch(
    cells,
    { name: 'iad' },
    { metadata: { labels: { [Label.city]: 'DFW' } } },
  );
  await web.apply({ replicas: 2 });
  await web.rolledOut(4);
  expect(await web.deployment()).toMatchObject({
    readyReplicas: 4,
    cells: ['dfw', 'iad'].map((name) => ({ name, live: true, report: { readyReplicas: 2 } })),
  });
});

test('no Pod reached a node without its data', () => {
  expect(sandbox().violations).toEqual([]);
});
