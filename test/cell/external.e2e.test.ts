import { beforeAll, test } from 'vitest';
import { findCondition, withFindings } from '../../src/api/conditions.ts';
import type { Instance } from '../../src/api/instance.ts';
import { Annotation, Gate } from '../../src/api/keys.ts';
import { controlledBy } from '../../src/api/objects.ts';
import { instances, statefulSets, workloadDeployments } from '../../src/api/resources.ts';
import { eventually } from '../support/eventually.ts';
import { useSandbox } from '../support/sandbox.ts';
import { type Setup, tenant, testTheFlow } from './flow.ts';
import { runProvider } from './provider.ts';

const setup: Setup = { delivery: 'direct', runtime: 'external' };
const sandbox = useSandbox({
  cells: { dfw: 'DFW' },
  config: { cell: { runtime: 'external' } },
  controllers: false,
  nodes: false,
});

beforeAll(() => runProvider(sandbox().cluster('dfw').admin, sandbox().scope));

testTheFlow(sandbox, setup);

test.concurrent("the gate trusts no stale condition, and keeps others' gates and conditions", async ({
  expect,
}) => {
  const web = await tenant(sandbox(), setup, expect);
  const { admin } = web.cell;
  await web.apply({ secrets: ['db'] });
  const owner = await eventually(async () => {
    const deployment = await admin.get(workloadDeployments, { namespace: web.onCell, name: 'web-main-dfw' });
    return deployment ?? expect.fail('the deployment has not arrived');
  });
  const at = { namespace: web.onCell, name: 'spare' };
  const read = async () => (await admin.get(instances, at)) as Instance;
  // It has neither `spec.controller` nor `status.controller`.
  const metadata = { ...at, ownerReferences: [controlledBy(workloadDeployments, owner)] };
  await admin.create(instances, { metadata, spec: owner.spec.template.spec });
  const findings = ['Programmed', 'ReferencedDataReady'].map(
    (type) => ({ type, status: 'True', reason: 'Ready', message: '', observedGeneration: 1 }) as const,
  );
  await admin.patch(
    instances,
    at,
    { status: { conditions: withFindings([], findings, new Date()) } },
    { subresource: 'status' },
  );
  const schedulingGates = [{ name: 'Network' }, { name: Gate.instance }, { name: 'Quota' }];
  await admin.patch(instances, at, { spec: { controller: { templateHash: 'h', schedulingGates } } });

  await eventually(async () => {
    const condition = findCondition((await read()).status, 'ReferencedDataReady');
    expect(condition).toMatchObject({ reason: 'SourceNotFound', observedGeneration: 2 });
  });
  expect((await read()).spec.controller?.schedulingGates).toEqual(schedulingGates);
  await web.secret('db');
  await eventually(async () =>
    expect((await read()).spec.controller?.schedulingGates).toEqual([{ name: 'Network' }, { name: 'Quota' }]),
  );
  const spare = await read();
  expect(findCondition(spare.status, 'Programmed')?.status).toBe('True');
  expect(spare.metadata.annotations?.[Annotation.gateStart]).toMatch(/^\d{4}-.*Z$/);
  expect(await admin.list(statefulSets)).toEqual([]);
});
