// What a Workload's author sees, whichever way its data is delivered and its instances are run.
import { type ExpectStatic, test } from 'vitest';
import { findCondition } from '../../src/api/conditions.ts';
import { Annotation, Gate } from '../../src/api/keys.ts';
import {
  instances,
  pods,
  resource,
  secrets,
  workloadDeployments,
  workloads,
} from '../../src/api/resources.ts';
import type { Cluster } from '../../src/sandbox/cluster.ts';
import type { Sandbox } from '../../src/sandbox/sandbox.ts';
import { eventually } from '../support/eventually.ts';
import { freshNamespace } from '../support/tenancy.ts';
import { type WorkloadShape, workload } from '../support/workload.ts';
import { passwordFrom } from './objects.ts';

export interface Setup {
  delivery: 'direct' | 'local';
  runtime: 'statefulset' | 'external';
}

const FIRST_RESTART = '2030-01-01T00:00:00Z';

/** One author with one namespace, whose Workload `web` runs in DFW. */
export async function tenant(sandbox: Sandbox, { delivery, runtime }: Setup, expect: ExpectStatic) {
  const { admin } = sandbox.project;
  const cell = delivery === 'local' ? sandbox.project : sandbox.cluster('dfw');
  const { namespace, onCell: remote } = await freshNamespace(sandbox.project);
  const onCell = delivery === 'local' ? namespace : remote;
  const status = async () => (await admin.get(workloads, { namespace, name: 'web' }))?.status;
  return {
    namespace,
    onCell,
    cell,
    status,
    apply: (shape: Omit<WorkloadShape, 'namespace'>) =>
      admin.apply(workloads, workload({ namespace, ...shape })),
    secret: (name: string, stringData: object = { password: 'old' }) =>
      admin.apply(secrets, { metadata: { namespace, name }, stringData }),
    deployment: async () =>
      (await admin.get(workloadDeployments, { namespace, name: 'web-main-dfw' }))?.status,
    replicas: async () =>
      (runtime === 'external'
        ? (await cell.admin.list(instances, { namespace: onCell })).map((one) => ({
            ...one,
            gates: one.spec.controller?.schedulingGates,
          }))
        : (await cell.admin.list(pods, { namespace: onCell })).map((one) => ({
            ...one,
            gates: one.spec?.schedulingGates,
          }))
      ).map(({ metadata, status, gates }) => ({
        uid: metadata.uid,
        restartedAt: metadata.annotations?.[Annotation.restartedAt],
        held: gates?.some(({ name }) => name === Gate.pod || name === Gate.instance) ?? false,
        data: findCondition<{ type: string }>(status, 'ReferencedDataReady'),
      })),
    rolledOut: (count: number) =>
      eventually(async () => {
        const { metadata, status } = (await admin.get(workloads, { namespace, name: 'web' })) ?? {};
        expect(status).toMatchObject({
          observedGeneration: metadata?.generation,
          desiredReplicas: count,
          replicas: count,
          readyReplicas: count,
          updatedReplicas: count,
          blockedReplicas: 0,
        });
        expect(findCondition(status, 'Available')?.status).toBe('True');
      }),
  };
}

export function testTheFlow(sandbox: () => Sandbox, setup: Setup): void {
  async function expectHeld(
    web: Awaited<ReturnType<typeof tenant>>,
    expect: ExpectStatic,
    reason: string,
    names: RegExp,
  ) {
    const blocker = { status: 'False', reason, message: expect.stringMatching(names) };
    await eventually(async () => {
      expect(await web.replicas()).toMatchObject([{ held: true, data: blocker }]);
      expect(findCondition(await web.deployment(), 'ReferencedDataReady')).toMatchObject(blocker);
      const status = await web.status();
      expect(findCondition(status, 'Available')).toMatchObject(blocker);
      expect(status).toMatchObject({ replicas: 1, readyReplicas: 0, blockedReplicas: 1 });
    });
  }

  test.concurrent('a missing source, then a missing key, holds the Workload and is named at every level', async ({
    expect,
  }) => {
    const web = await tenant(sandbox(), setup, expect);
    await web.apply({ container: passwordFrom('db') });
    await expectHeld(web, expect, 'SourceNotFound', /\bdb\b/);
    await web.secret('db', { passwrod: 'old' });
    await expectHeld(web, expect, 'SourceKeyNotFound', /password/);
    await web.secret('db');
    await web.rolledOut(1);
    expect(await web.replicas()).toMatchObject([{ held: false, data: { status: 'True', reason: 'Ready' } }]);
  });

  test.concurrent('correcting a mistyped Secret name frees the Workload', async ({ expect }) => {
    const web = await tenant(sandbox(), setup, expect);
    await web.secret('db');
    await web.apply({ secrets: ['bd'], replicas: 2 });
    await expectHeld(web, expect, 'SourceNotFound', /\bbd\b/);
    await web.apply({ secrets: ['db'], replicas: 2 });
    await web.rolledOut(2);
  });

  test.concurrent('dropping the last reference frees the Workload and clears the condition', async ({
    expect,
  }) => {
    const web = await tenant(sandbox(), setup, expect);
    await web.apply({ secrets: ['gone'] });
    await expectHeld(web, expect, 'SourceNotFound', /gone/);
    await web.apply({});
    await web.rolledOut(1);
    expect(findCondition(await web.deployment(), 'ReferencedDataReady')).toBeUndefined();
  });

  test.concurrent('an update is gated like a creation, and spares the other instances', async ({
    expect,
  }) => {
    const web = await tenant(sandbox(), setup, expect);
    await web.secret('db');
    await web.apply({ secrets: ['db'], replicas: 2 });
    await web.rolledOut(2);
    for (const name of ['next', 'later']) {
      await web.apply({ secrets: [name], replicas: 2 });
      await eventually(async () => {
        const held = (await web.replicas()).filter((replica) => replica.held);
        expect(held).toMatchObject([
          { data: { reason: 'SourceNotFound', message: expect.stringContaining(name) } },
        ]);
        expect(await web.status()).toMatchObject({
          readyReplicas: 1,
          updatedReplicas: 0,
          blockedReplicas: 1,
        });
      });
    }
    await web.secret('later');
    await web.rolledOut(2);
  });

  test.concurrent('rotate, then restart: no new instance is released onto the old value', async ({
    expect,
  }) => {
    const web = await tenant(sandbox(), setup, expect);
    const shape = { container: passwordFrom('db'), replicas: 2 };
    await web.secret('db');
    await web.apply(shape);
    await web.rolledOut(2);
    const restarted = async () =>
      (await web.replicas()).filter(({ restartedAt }) => restartedAt === FIRST_RESTART);
    const password = async () =>
      atob((await web.cell.admin.get(secrets, { namespace: web.onCell, name: 'db' }))?.data?.password ?? '');

    // With local delivery the source is its own companion, so there is nothing to hold back.
    const release = setup.delivery === 'direct' ? await holdBack(web.cell, web.onCell, 'db') : undefined;
    await web.secret('db', { password: 'new' });
    await web.apply({ ...shape, templateAnnotations: { [Annotation.restartedAt]: FIRST_RESTART } });
    if (release) {
      await eventually(async () => {
        const data = { reason: 'AwaitingPropagation', message: 'waiting for a newer Secret/db' };
        expect(await restarted()).toMatchObject([{ held: true, data }]);
        expect(await web.status()).toMatchObject({
          readyReplicas: 1,
          updatedReplicas: 0,
          blockedReplicas: 1,
        });
      });
      expect(await password()).toBe('old');
      await release();
    }
    await web.rolledOut(2);
    expect(await restarted()).toHaveLength(2);
    expect(await password()).toBe('new');
  });
}

/** Makes the cell refuse updates of one Secret, until the returned function is called. */
async function holdBack(
  { admin }: Cluster,
  namespace: string,
  name: string,
): Promise<() => Promise<unknown>> {
  const collection = (kind: string, plural: string) =>
    resource<never>('admissionregistration.k8s.io/v1', kind, plural);
  const bindings = collection('ValidatingAdmissionPolicyBinding', 'validatingadmissionpolicybindings');
  const metadata = { name: namespace };
  const rule = { apiGroups: [''], apiVersions: ['v1'], resources: ['secrets'], operations: ['UPDATE'] };
  await admin.apply(collection('ValidatingAdmissionPolicy', 'validatingadmissionpolicies'), {
    metadata,
    spec: {
      matchConstraints: {
        resourceRules: [rule],
        namespaceSelector: { matchLabels: { 'kubernetes.io/metadata.name': namespace } },
      },
      validations: [{ expression: 'false', reason: 'Forbidden' }],
    },
  });
  await admin.apply(bindings, { metadata, spec: { policyName: namespace, validationActions: ['Deny'] } });
  await eventually(async () => {
    const probe = admin.patch(secrets, { namespace, name }, { stringData: { probe: '' } }, { dryRun: true });
    if (await probe.catch(() => undefined)) throw new Error('the policy is not yet in force');
  });
  return () => admin.delete(bindings, metadata);
}
