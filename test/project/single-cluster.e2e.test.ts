import { describe, expect, test } from 'vitest';
import { Annotation, Finalizer } from '../../src/api/keys.ts';
import type { Deployment } from '../../src/api/objects.ts';
import { observedInputRecord } from '../../src/api/records.ts';
import {
  daemonSets,
  deployments,
  events,
  jobs,
  leases,
  namespaces,
  pods,
  replicaSets,
  secrets,
  sourceResources,
  statefulSets,
} from '../../src/api/resources.ts';
import type { SourceKind } from '../../src/api/sources.ts';
import { HASH_KEY_SECRET } from '../../src/project/rotation/hash-key.ts';
import { isRolledOut } from '../../src/readiness/input.ts';
import { KEEP_RUNNING_IMAGE, NEVER_READY_IMAGE } from '../../src/sandbox/pod-status.ts';
import { backendContract } from '../delivery/backend-contract.ts';
import { type Tenant, tenantOf } from '../delivery/tenant.ts';
import { eventually } from '../support/eventually.ts';
import { useSandbox } from '../support/sandbox.ts';
import { type NativeShape, nativeWorkload, podSpec } from './native-workload.ts';

const sandbox = useSandbox({
  cells: {},
  config: { rotation: { debounceSeconds: 0.5, maxConcurrentRolls: 2 } },
});

const RESOURCES = { Deployment: deployments, StatefulSet: statefulSets, DaemonSet: daemonSets };
const ROLL = { [Annotation.rollOnChange]: 'true' };
const PROTECT = { [Annotation.protectSources]: 'true' };

const admin = () => sandbox().project.admin;
const tenant = () => tenantOf(sandbox().project);
const apply = (
  { namespace }: Tenant,
  shape: Omit<NativeShape, 'namespace'>,
  kind: keyof typeof RESOURCES = 'Deployment',
) =>
  admin().apply(RESOURCES[kind] as typeof deployments, nativeWorkload(kind, { namespace, ...shape }), {
    fieldManager: 'tenant',
  });
const read = async ({ at }: Tenant, name = 'web', kind: keyof typeof RESOURCES = 'Deployment') =>
  (await admin().get(RESOURCES[kind] as typeof deployments, at(name))) as Deployment;
const stampOf = (object: Deployment) => object.spec?.template.metadata?.annotations?.[Annotation.configHash];
const rolledOut = (shop: Tenant, name = 'web', kind?: keyof typeof RESOURCES) =>
  eventually(async () => expect(isRolledOut(await read(shop, name, kind))).toBe(true));
/** Waits until refgate has looked at this version of a Secret and found no roll to be due. */
const hasSeen = (
  shop: Tenant,
  { metadata }: { metadata: { name: string; resourceVersion?: string } },
  name = 'web',
  kind?: keyof typeof RESOURCES,
) =>
  eventually(async () =>
    expect(observedInputRecord.read(await read(shop, name, kind))?.versions[`Secret/${metadata.name}`]).toBe(
      metadata.resourceVersion,
    ),
  );
const held = (shop: Tenant, kind: SourceKind, name: string, expected: boolean) =>
  eventually(async () =>
    expect((await shop.source(kind, name))?.metadata.finalizers ?? []).toEqual(
      expected ? [Finalizer.inUse] : [],
    ),
  );
const gone = (shop: Tenant, kind: SourceKind, name: string) =>
  eventually(async () => expect(await shop.source(kind, name)).toBeUndefined());

backendContract(
  () => ({
    project: sandbox().project,
    inlet: admin(),
    companion: ({ at }, _city, kind, name) => admin().get(sourceResources[kind], at(name)),
    deployment: (shop, _city, name) => shop.deployment(name),
  }),
  { copies: false },
);

describe.concurrent('roll on change', () => {
  test.for(['Deployment', 'StatefulSet', 'DaemonSet'] as const)(
    'a %s rolls for a consumed key, and for nothing else',
    async (kind, { expect }) => {
      const shop = await tenant();
      const first = await shop.put('Secret', 'db', { value: 'one' });
      await apply(shop, { secrets: ['db'], annotations: ROLL }, kind);
      await hasSeen(shop, first, 'web', kind);
      await hasSeen(
        shop,
        await shop.put('Secret', 'db', { value: 'one' }, { metadata: { labels: { a: 'b' } } }),
        'web',
        kind,
      );
      await hasSeen(shop, await shop.put('Secret', 'db', { value: 'one', unused: 'new' }), 'web', kind);
      expect(stampOf(await read(shop, 'web', kind))).toBeUndefined();

      await hasSeen(shop, await shop.put('Secret', 'db', { value: 'two' }), 'web', kind);
      await rolledOut(shop, 'web', kind);
      const rolled = await read(shop, 'web', kind);
      const [pod] = await admin().list(pods, shop);
      expect(stampOf(rolled)).toMatch(/^[0-9a-f]{32}$/);
      expect(rolled.metadata.managedFields?.map(({ manager }) => manager)).toContain('refgate-rotation');
      if (kind !== 'Deployment')
        expect(pod?.metadata.annotations?.[Annotation.configHash]).toBe(stampOf(rolled));
    },
  );

  test('neither a source that arrives late nor a change of references adds a roll', async ({ expect }) => {
    const shop = await tenant();
    await apply(shop, { secrets: ['late'], replicas: 0, annotations: ROLL });
    await hasSeen(shop, await shop.put('Secret', 'late', { value: 'one' }));
    const other = await shop.put('Secret', 'other', { value: 'two' });
    await apply(shop, { secrets: ['other'], replicas: 0, annotations: ROLL });
    await hasSeen(shop, other);
    expect(stampOf(await read(shop))).toBeUndefined();
  });

  test('a reverted roll is reported and not fought', async ({ expect }) => {
    const shop = await tenant();
    const first = await shop.put('Secret', 'db', { value: 'one' });
    await apply(shop, { secrets: ['db'], replicas: 0, annotations: ROLL });
    await hasSeen(shop, first);
    await hasSeen(shop, await shop.put('Secret', 'db', { value: 'two' }));
    await admin().patch(deployments, shop.at('web'), {
      spec: { template: { metadata: { annotations: null } } },
    });
    await eventually(async () =>
      expect(await admin().list(events, { ...shop, fieldSelector: 'reason=RollReverted' })).toHaveLength(1),
    );
    await hasSeen(shop, await shop.put('Secret', 'db', { value: 'two', unused: 'new' }));
    expect(stampOf(await read(shop))).toBeUndefined();
  });
});

describe.concurrent('source protection', () => {
  test('old data outlasts a stalled rollout and an eviction, and a rollback works', async ({ expect }) => {
    const shop = await tenant();
    const deploy = (source: string, image?: string) =>
      apply(shop, { configMaps: [source], image, annotations: PROTECT });
    await Promise.all(['a', 'b', 'c'].map((name) => shop.put('ConfigMap', name, { value: name })));
    await deploy('a');
    await Promise.all([rolledOut(shop), held(shop, 'ConfigMap', 'a', true)]);
    const [old] = await admin().list(pods, shop);
    await deploy('b', NEVER_READY_IMAGE);
    await held(shop, 'ConfigMap', 'b', true);
    await shop.remove('ConfigMap', 'a');
    await admin().delete(pods, shop.at(old?.metadata.name ?? ''));
    await eventually(async () => {
      const running = await admin().list(pods, { ...shop, fieldSelector: 'status.phase=Running' });
      expect(running.filter(({ metadata }) => metadata.uid !== old?.metadata.uid)).toHaveLength(1);
    });

    await deploy('a');
    await Promise.all([rolledOut(shop), held(shop, 'ConfigMap', 'b', false)]);
    await deploy('b', NEVER_READY_IMAGE);
    await held(shop, 'ConfigMap', 'b', true);
    await deploy('c', NEVER_READY_IMAGE);
    await held(shop, 'ConfigMap', 'c', true);
    await held(shop, 'ConfigMap', 'a', true);
    await deploy('c');
    await Promise.all([gone(shop, 'ConfigMap', 'a'), held(shop, 'ConfigMap', 'b', false)]);
    expect(isRolledOut(await read(shop))).toBe(true);
    expect(sandbox().violations.filter(({ namespace }) => namespace === shop.namespace)).toEqual([]);
  });

  test('a source stays for its last holder, be that a running Job', async ({ expect }) => {
    const shop = await tenant();
    await shop.put('Secret', 'db', { value: 'one' });
    await Promise.all(['a', 'b'].map((name) => apply(shop, { name, secrets: ['db'], annotations: PROTECT })));
    const spec = { ...podSpec({ secrets: ['db'], image: KEEP_RUNNING_IMAGE }), restartPolicy: 'Never' };
    await admin().create(jobs, {
      metadata: { ...shop.at('job'), annotations: PROTECT },
      spec: { template: { spec } },
    });
    const holders = (...names: string[]) =>
      eventually(async () =>
        expect((await shop.source('Secret', 'db'))?.metadata.annotations?.[Annotation.heldBy]).toBe(
          JSON.stringify(names.map((name) => `${shop.namespace}/${name}`)),
        ),
      );
    await holders('Deployment.apps/a', 'Deployment.apps/b', 'Job.batch/job');
    await shop.remove('Secret', 'db');
    await admin().delete(deployments, shop.at('a'));
    await apply(shop, { name: 'b', secrets: ['db'] });
    await holders('Job.batch/job');

    const pod = await eventually(
      async () => (await admin().list(pods, { ...shop, labelSelector: 'job-name=job' }))[0] ?? expect.fail(),
    );
    await admin().patch(
      pods,
      pod.metadata,
      { spec: { containers: [{ name: 'app', image: 'registry.example/app:1' }] } },
      { strategic: true },
    );
    await gone(shop, 'Secret', 'db');
  });

  test('does not hold up the deletion of a namespace', async ({ expect }) => {
    const shop = await tenant();
    await shop.put('Secret', 'db', { value: 'one' });
    await apply(shop, { secrets: ['db'], replicas: 0, annotations: PROTECT });
    await shop.deploy({ name: 'other', secrets: ['db'], annotations: PROTECT });
    await held(shop, 'Secret', 'db', true);
    await admin().delete(namespaces, { name: shop.namespace });
    await gone(shop, 'Secret', 'db');
    await eventually(async () => expect(await shop.deployment('other-main-dfw')).toBeUndefined());
  });
});

describe('rolls across a fleet of workloads', () => {
  test('no more serving workloads roll at once than the cap allows', async () => {
    const shop = await tenant();
    const names = ['a', 'b', 'c', 'd'];
    const stamped = async () =>
      (await admin().list(statefulSets, shop))
        .filter((set) => stampOf(set as Deployment))
        .map(({ metadata }) => metadata.name);
    const first = await shop.put('Secret', 'db', { value: 'one' });
    // Under OnDelete a roll lasts until the test deletes the Pod.
    for (const name of names) {
      const set = nativeWorkload('StatefulSet', {
        namespace: shop.namespace,
        name,
        secrets: ['db'],
        annotations: ROLL,
      });
      await admin().apply(statefulSets, {
        ...set,
        spec: { ...set.spec, updateStrategy: { type: 'OnDelete' } },
      });
    }
    await apply(shop, { name: 'idle', secrets: ['db'], replicas: 0, annotations: ROLL });
    await Promise.all([
      ...names.flatMap((name) => [
        rolledOut(shop, name, 'StatefulSet'),
        hasSeen(shop, first, name, 'StatefulSet'),
      ]),
      hasSeen(shop, first, 'idle'),
    ]);

    await shop.put('Secret', 'db', { value: 'two' });
    await eventually(async () => expect(await stamped()).toHaveLength(2));
    // A whole further debounce passes, as the workload that needs no slot shows.
    await hasSeen(shop, await shop.put('Secret', 'db', { value: 'three' }), 'idle');
    const [done] = await stamped();
    expect(await stamped()).toHaveLength(2);
    await eventually(async () => {
      await admin().delete(pods, shop.at(`${done}-0`));
      await rolledOut(shop, done, 'StatefulSet');
    });
    await eventually(async () => expect(await stamped()).toHaveLength(3));
    await Promise.all(names.map((name) => admin().delete(statefulSets, shop.at(name))));
  });

  test('a new leader rolls just the consumers of a Secret that changed in the gap, and a lost key rolls nothing', async () => {
    const { processes } = sandbox();
    const shop = await tenant();
    const all = () => admin().list(deployments, shop);
    const revisions = async () => {
      const sets = await admin().list(replicaSets, shop);
      return (await all()).map(
        ({ metadata: { uid } }) =>
          sets.filter(({ metadata }) => metadata.ownerReferences?.[0]?.uid === uid).length,
      );
    };
    const allRecorded = (check: (key: string | undefined) => boolean) =>
      eventually(async () =>
        expect((await all()).filter((object) => check(observedInputRecord.read(object)?.key))).toHaveLength(
          100,
        ),
      );
    const indexes = Array.from({ length: 100 }, (_, index) => index);
    await Promise.all(indexes.slice(0, 10).map((index) => shop.put('Secret', `s${index}`, { value: 'one' })));
    await Promise.all(
      indexes.map((index) =>
        apply(shop, {
          name: `w${String(index).padStart(2, '0')}`,
          secrets: [`s${index % 10}`],
          replicas: 0,
          annotations: ROLL,
        }),
      ),
    );
    await allRecorded(Boolean);
    const key = observedInputRecord.read(await read(shop, 'w00'))?.key;

    const successor = await sandbox().refgate().addReplica(['project']);
    processes.freeze(successor.name);
    await processes.stop('refgate-project');
    const changed = await shop.put('Secret', 's3', { value: 'two' });
    processes.thaw(successor.name);
    await Promise.all(indexes.slice(0, 10).map((tens) => hasSeen(shop, changed, `w${tens}3`)));
    expect(
      (await admin().get(leases, { namespace: 'refgate-system', name: 'refgate-project' }))?.spec
        ?.holderIdentity,
    ).toBe(successor.name);
    const expected = indexes.map((index) => (index % 10 === 3 ? 2 : 1));
    await eventually(async () => expect(await revisions()).toEqual(expected));
    const stamps = (await all()).map(stampOf);

    await processes.stop(successor.name);
    await admin().delete(secrets, { namespace: 'refgate-system', name: HASH_KEY_SECRET });
    await processes.start(successor.name);
    await allRecorded((current) => current !== key);
    expect((await all()).map(stampOf)).toEqual(stamps);
    expect(stamps.filter(Boolean)).toHaveLength(10);
  });

  test('Secrets can be written while refgate is stopped, protected or not', async () => {
    const shop = await tenant();
    await shop.put('Secret', 'db', { value: 'one' });
    await apply(shop, { secrets: ['db'], replicas: 0, annotations: PROTECT });
    await held(shop, 'Secret', 'db', true);
    await Promise.all(
      sandbox()
        .refgate()
        .replicas.map(({ name }) => sandbox().processes.stop(name)),
    );
    await shop.put('Secret', 'db', { value: 'two' });
    await shop.put('Secret', 'sh.helm.release.v1.web.v1', { release: 'x' }, { type: 'helm.sh/release.v1' });
    const [own] = await admin().list(secrets, { namespace: 'refgate-system' });
    await expect(
      admin().patch(secrets, own?.metadata ?? expect.fail(), { metadata: { labels: { a: 'b' } } }),
    ).resolves.toBeDefined();
  });
});
