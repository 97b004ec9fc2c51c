import { mkdir, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { configOf } from '../../src/api/config/config.ts';
import { Annotation, Label } from '../../src/api/keys.ts';
import { cells, deployments, events, secrets } from '../../src/api/resources.ts';
import { projectRole } from '../../src/project/role.ts';
import { Installation } from '../../src/sandbox/installation.ts';
import { base64, tenantOf } from '../delivery/tenant.ts';
import { eventually } from '../support/eventually.ts';
import { apiServerSamples } from '../support/metrics.ts';
import { API_SERVER_ONLY, useSandbox } from '../support/sandbox.ts';
import { freshNamespace } from '../support/tenancy.ts';
import { nativeWorkload } from './native-workload.ts';

const sandbox = useSandbox({
  ...API_SERVER_ONLY,
  cells: { dfw: 'DFW' },
  cellRole: false,
  bareClusters: ['second'],
});
const kubeconfigOf = (project: string) => join(sandbox().dir, 'projects', `${project}.kubeconfig`);
const onCell = async (namespace: string, name = 'db') =>
  (await sandbox().cluster('dfw').admin.get(secrets, { namespace, name }))?.data?.value;

beforeAll(async () => {
  const { project, processes, scope, dir } = sandbox();
  const second = sandbox().cluster('second');
  const installation = new Installation(second, processes, {});
  await installation.install(['project']);
  const metadata = { namespace: 'refgate-system', name: 'cell-dfw' };
  await second.admin.create(secrets, { metadata, data: (await project.admin.get(secrets, metadata))?.data });
  await second.admin.create(cells, {
    metadata: { name: 'dfw', labels: { [Label.city]: 'DFW' } },
    spec: { kubeconfigSecretRef: { name: metadata.name } },
  });

  await mkdir(join(dir, 'projects'), { recursive: true });
  await writeFile(kubeconfigOf('first'), await sandbox().refgate().kubeconfig());
  await writeFile(kubeconfigOf('second'), await installation.kubeconfig());
  await writeFile(kubeconfigOf('broken'), 'not: [a kubeconfig');
  const config = configOf({
    delivery: { backend: 'direct' },
    discovery: { mode: 'milo', kubeconfigDir: join(dir, 'projects') },
  });
  void projectRole({ config, credentials: project.credentials, scope, replica: 'test' }).run();
});

const namesakes = (name: string) =>
  Promise.all([tenantOf(sandbox().project, { name }), tenantOf(sandbox().cluster('second'), { name })]);

test('two projects with the same names share a cell, and each reads its own sources', async () => {
  const [first, second] = await namesakes('shop');
  await Promise.all([
    first.put('Secret', 'db', { value: 'first' }),
    second.put('Secret', 'db', { value: 'second' }),
  ]);
  await Promise.all([first, second].map((shop) => shop.deploy({ secrets: ['db'] })));
  await eventually(async () =>
    expect([await onCell(first.onCell), await onCell(second.onCell)]).toEqual([
      base64('first'),
      base64('second'),
    ]),
  );
  await first.undeploy('web');
  expect([await onCell(first.onCell), await onCell(second.onCell)]).toEqual([undefined, base64('second')]);
});

test("one project's companion is a conflict to the other", async () => {
  const [first, second] = await namesakes('native');
  const wanted = nativeWorkload('Deployment', {
    namespace: 'native',
    secrets: ['db'],
    annotations: { [Annotation.cells]: Label.city },
  });
  await freshNamespace(sandbox().cluster('dfw'), { name: 'native', labels: { [Label.accept]: 'true' } });
  await Promise.all([
    first.put('Secret', 'db', { value: 'first' }),
    second.put('Secret', 'db', { value: 'second' }),
  ]);
  await sandbox().project.admin.apply(deployments, wanted);
  await eventually(async () => expect(await onCell('native')).toBe(base64('first')));

  const { admin } = sandbox().cluster('second');
  await admin.apply(deployments, wanted);
  await eventually(async () =>
    expect(
      await admin.list(events, { namespace: 'native', fieldSelector: 'reason=CompanionConflict' }),
    ).toHaveLength(1),
  );
  expect(await onCell('native')).toBe(base64('first'));
});

test('a project that goes is disconnected, and what it delivered stays', async () => {
  const watches = async () =>
    (await apiServerSamples(sandbox().cluster('second'), 'apiserver_longrunning_requests'))
      .filter(({ labels }) => labels.resource === 'workloads')
      .reduce((sum, { value }) => sum + value, 0);
  const before = await sandbox().cluster('dfw').admin.list(secrets, { labelSelector: Label.project });
  await eventually(async () => expect(await watches()).toBe(1));
  await rm(kubeconfigOf('second'));
  await eventually(async () => expect(await watches()).toBe(0));
  expect(await sandbox().cluster('dfw').admin.list(secrets, { labelSelector: Label.project })).toEqual(
    before,
  );
});
