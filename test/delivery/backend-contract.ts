import { describe, test } from 'vitest';
import { Annotation, Finalizer, Label } from '../../src/api/keys.ts';
import { errorRecord, expectedRecord, referencedByRecord } from '../../src/api/records.ts';
import { namespaces, secrets, workloadDeployments } from '../../src/api/resources.ts';
import type { SourceKind, SourceObject } from '../../src/api/sources.ts';
import type { WorkloadDeployment } from '../../src/api/workload-deployment.ts';
import type { KubeClient } from '../../src/kube/client.ts';
import type { Cluster } from '../../src/sandbox/cluster.ts';
import { eventually } from '../support/eventually.ts';
import { base64, type Tenant, tenantOf } from './tenant.ts';

export type City = 'DFW' | 'IAD';

/** A running back end with the cities DFW and IAD. */
export interface Backend {
  project: Cluster;
  /** What an instance in that city would find. */
  companion(tenant: Tenant, city: City, kind: SourceKind, name: string): Promise<SourceObject | undefined>;
  deployment(tenant: Tenant, city: City, name: string): Promise<WorkloadDeployment | undefined>;
  /** The API server that refgate itself writes to for DFW. */
  inlet: KubeClient;
}

const DATA = 'ReferencedDataReady';
const READY = { status: 'True', reason: 'Ready' };

/** What every back end promises. `copies` is false where a source is its own companion. */
export function backendContract(backend: () => Backend, { copies }: { copies: boolean }): void {
  const setUp = async (expect: typeof import('vitest').expect) => {
    const tenant = await tenantOf(backend().project);
    const companion = (city: City, name: string, kind: SourceKind = 'Secret') =>
      backend().companion(tenant, city, kind, name);
    return {
      tenant,
      companion,
      holds: (city: City, name: string, value: string) =>
        eventually(async () => expect((await companion(city, name))?.data?.value).toBe(base64(value))),
      /** A test that takes data away first lets the instance start, since no gate can foresee that. */
      runs: () => tenant.reaches('web', 'Available', { status: 'True' }),
      lacks: (city: City, name: string, kind?: SourceKind) =>
        eventually(async () => expect(await companion(city, name, kind)).toBeUndefined()),
      travelled: (city: City, name: string, check: (deployment: WorkloadDeployment) => void) =>
        eventually(async () => check((await backend().deployment(tenant, city, name)) as WorkloadDeployment)),
    };
  };

  describe.concurrent('every back end', () => {
    test('delivers a deployment with its expected set, its data and its pull secret', async ({ expect }) => {
      const { tenant, companion, holds, travelled } = await setUp(expect);
      await tenant.put('Secret', 'db', { value: 'one' });
      await tenant.put(
        'ConfigMap',
        'settings',
        { value: 'é', ['__proto__']: 'legal' },
        { binaryData: { blob: 'AP8=' } },
      );
      await tenant.put(
        'Secret',
        'pull',
        { '.dockerconfigjson': '{}' },
        { type: 'kubernetes.io/dockerconfigjson' },
      );
      await tenant.deploy({
        secrets: ['db'],
        configMaps: ['settings', 'kube-root-ca.crt'],
        pullSecrets: ['pull'],
      });

      await tenant.reaches('web', DATA, READY);
      await holds('DFW', 'db', 'one');
      const settings = await companion('DFW', 'settings', 'ConfigMap');
      expect(Object.entries(settings?.data ?? {})).toEqual([
        ['__proto__', 'legal'],
        ['value', 'é'],
      ]);
      expect(settings?.binaryData).toEqual({ blob: 'AP8=' });
      expect((await companion('DFW', 'pull'))?.type).toBe('kubernetes.io/dockerconfigjson');
      await travelled('DFW', 'web-main-dfw', (deployment) =>
        expect(deployment.metadata.annotations?.[Annotation.expected]).toBe(
          '["ConfigMap/settings","Secret/db","Secret/pull"]',
        ),
      );
    });

    test('rotates a Secret that two cities share', async ({ expect }) => {
      const { tenant, holds } = await setUp(expect);
      await tenant.put('Secret', 'db', { value: 'one' });
      await tenant.deploy({ secrets: ['db'], cities: ['DFW', 'IAD'] });
      await Promise.all([holds('DFW', 'db', 'one'), holds('IAD', 'db', 'one')]);
      await tenant.put('Secret', 'db', { value: 'two' });
      await Promise.all([holds('DFW', 'db', 'two'), holds('IAD', 'db', 'two')]);
    });

    test('carries a missing source to the cell, keeps rotating the others, and recovers', async ({
      expect,
    }) => {
      const { tenant, holds, travelled } = await setUp(expect);
      await tenant.put('Secret', 'here', { value: 'one' });
      await tenant.deploy({ secrets: ['absent', 'here'] });
      await tenant.reaches('web', 'Available', {
        status: 'False',
        reason: 'SourceNotFound',
        message: expect.stringContaining('Secret "absent"'),
      });
      await travelled('DFW', 'web-main-dfw', (deployment) =>
        expect(errorRecord.read(deployment)?.reason).toBe('SourceNotFound'),
      );
      await tenant.put('Secret', 'here', { value: 'two' });
      await holds('DFW', 'here', 'two');

      await tenant.put('Secret', 'absent', { value: 'late' });
      await tenant.reaches('web', DATA, READY);
      await holds('DFW', 'absent', 'late');
      await travelled('DFW', 'web-main-dfw', (deployment) =>
        expect(deployment.metadata.annotations).not.toHaveProperty([Annotation.error]),
      );
    });

    test('names a missing key, and reports a skipped optional source', async ({ expect }) => {
      const { tenant, holds } = await setUp(expect);
      await tenant.put('Secret', 'db', { value: 'one' });
      const env = [
        { name: 'A', valueFrom: { secretKeyRef: { name: 'db', key: 'password' } } },
        { name: 'B', valueFrom: { secretKeyRef: { name: 'db', key: 'other', optional: true } } },
        { name: 'C', valueFrom: { secretKeyRef: { name: 'extra', key: 'value', optional: true } } },
      ];
      await tenant.deploy({ container: { env } });
      await tenant.reaches('web', DATA, {
        reason: 'SourceKeyNotFound',
        message: expect.stringMatching(/"db" has no key "password";/),
      });
      await tenant.put('Secret', 'db', { password: 'one' });
      await tenant.reaches('web', DATA, {
        ...READY,
        message: expect.stringContaining('Secret/extra (SourceNotFound)'),
      });
      await tenant.put('Secret', 'extra', { value: 'late' });
      await holds('DFW', 'extra', 'late');
    });

    test('clears its records when the last reference is dropped', async ({ expect }) => {
      const { tenant, travelled } = await setUp(expect);
      await tenant.deploy({ secrets: ['absent'] });
      await tenant.reaches('web', DATA, { reason: 'SourceNotFound' });
      await tenant.deploy({});
      await eventually(async () => expect(await tenant.condition('web', DATA)).toBeUndefined());
      await travelled('DFW', 'web-main-dfw', (deployment) =>
        expect([expectedRecord.read(deployment), errorRecord.read(deployment)]).toEqual([
          undefined,
          undefined,
        ]),
      );
      expect((await tenant.deployment('web-main-dfw'))?.metadata.finalizers).toEqual([Finalizer.federator]);
    });

    test('never writes to a source', async ({ expect }) => {
      const { tenant } = await setUp(expect);
      const source = await tenant.put('Secret', 'db', { value: 'one' });
      await tenant.deploy({ secrets: ['db'] });
      await tenant.reaches('web', DATA, READY);
      await tenant.undeploy('web');
      expect(await tenant.source('Secret', 'db')).toEqual(source);
    });

    test("keeps others' annotations on a deployment, and gives colliding names to both owners", async ({
      expect,
    }) => {
      const { tenant } = await setUp(expect);
      const { admin } = backend().project;
      await tenant.deploy({ name: 'a-b', placement: 'c' });
      await eventually(() =>
        admin.patch(workloadDeployments, tenant.at('a-b-c-dfw'), {
          metadata: { annotations: { team: 'blue' } },
        }),
      );
      await tenant.deploy({ name: 'a', placement: 'b-c' });
      await tenant.deploy({ name: 'a-b', placement: 'c', replicas: 2 });
      await eventually(async () => {
        const all = await admin.list(workloadDeployments, { namespace: tenant.namespace });
        expect(
          all.map(({ metadata, spec }) => [
            metadata.name,
            spec.workloadRef.name,
            spec.scaleSettings.minReplicas,
            metadata.annotations?.team,
          ]),
        ).toEqual([
          ['a-b-c-dfw', 'a-b', 2, 'blue'],
          [expect.stringMatching(/^a-b-c-dfw-[0-9a-f]{8}$/), 'a', 1, undefined],
        ]);
      });
    });
  });

  if (!copies) return;

  describe.concurrent('every back end that copies', () => {
    test('sends data and type to the placed city alone, and none of the metadata', async ({ expect }) => {
      const { tenant, companion, holds } = await setUp(expect);
      const annotations = {
        'kubectl.kubernetes.io/last-applied-configuration': '{"stringData":{"value":"first-value"}}',
      };
      await tenant.put(
        'Secret',
        'db',
        { value: 'one' },
        { metadata: { annotations, labels: { team: 'blue-team' } }, immutable: true },
      );
      await tenant.put('Secret', 'other', { value: 'two' });
      await tenant.deploy({ secrets: ['db'] });
      await tenant.deploy({ name: 'east', secrets: ['other'], cities: ['IAD'] });
      await Promise.all([holds('DFW', 'db', 'one'), holds('IAD', 'other', 'two')]);

      const copy = await companion('DFW', 'db');
      expect(copy?.metadata.labels?.[Label.companion]).toBe('true');
      expect(copy?.immutable).toBeUndefined();
      expect(JSON.stringify(copy?.metadata)).not.toMatch(/first-value|blue-team/);
      expect([await companion('IAD', 'db'), await companion('DFW', 'other')]).toEqual([undefined, undefined]);
    });

    test('shares one companion until its last workload goes, whatever referenced-by says', async ({
      expect,
    }) => {
      const { tenant, companion, lacks } = await setUp(expect);
      const claims = (...names: string[]) =>
        eventually(async () =>
          expect(referencedByRecord.read((await companion('DFW', 'db')) as SourceObject)).toEqual(
            names.map((name) => `${tenant.namespace}/${name}-main-dfw`),
          ),
        );
      await tenant.put('Secret', 'db', { value: 'one' });
      await Promise.all(['a', 'b'].map((name) => tenant.deploy({ name, secrets: ['db'] })));
      await claims('a', 'b');
      const uid = (await companion('DFW', 'db'))?.metadata.uid;

      await backend().inlet.patch(
        secrets,
        { namespace: tenant.onCell, name: 'db' },
        { metadata: { annotations: { [Annotation.referencedBy]: 'not json' } } },
      );
      await tenant.undeploy('a');
      await claims('b');
      expect((await companion('DFW', 'db'))?.metadata.uid).toBe(uid);
      await tenant.undeploy('b');
      await lacks('DFW', 'db');
    });

    test('follows a move, and a swap of a Secret for a ConfigMap of the same name', async ({ expect }) => {
      const { tenant, companion, holds, lacks } = await setUp(expect);
      await tenant.put('Secret', 'x', { value: 'one' });
      await tenant.put('ConfigMap', 'x', { value: 'two' });
      await tenant.deploy({ secrets: ['x'] });
      await holds('DFW', 'x', 'one');
      await tenant.deploy({ secrets: ['x'], cities: ['IAD'] });
      await Promise.all([holds('IAD', 'x', 'one'), lacks('DFW', 'x')]);
      await eventually(async () =>
        expect(await backend().deployment(tenant, 'DFW', 'web-main-dfw')).toBeUndefined(),
      );
      await tenant.deploy({ configMaps: ['x'], cities: ['IAD'] });
      await lacks('IAD', 'x');
      await eventually(async () =>
        expect((await companion('IAD', 'x', 'ConfigMap'))?.data).toEqual({ value: 'two' }),
      );
    });

    test('withdraws a source that is deleted or banned, and never sends a token', async ({ expect }) => {
      const { tenant, companion, holds, lacks } = await setUp(expect);
      await Promise.all(['gone', 'banned'].map((name) => tenant.put('Secret', name, { value: 'one' })));
      const account = { annotations: { 'kubernetes.io/service-account.name': 'default' } };
      await tenant.put(
        'Secret',
        'token',
        {},
        { type: 'kubernetes.io/service-account-token', metadata: account },
      );
      await tenant.deploy({ secrets: ['gone', 'banned', 'token'] });
      await Promise.all([holds('DFW', 'gone', 'one'), holds('DFW', 'banned', 'one')]);
      await tenant.reaches('web', DATA, {
        reason: 'SourceUnauthorized',
        message: expect.stringContaining('service-account token'),
      });

      await tenant.put(
        'Secret',
        'banned',
        { value: 'one' },
        { metadata: { labels: { [Label.export]: 'false' } } },
      );
      await lacks('DFW', 'banned');
      await tenant.remove('Secret', 'gone');
      await lacks('DFW', 'gone');
      expect(await companion('DFW', 'token')).toBeUndefined();
    });

    test('keeps the last good copy of a source that outgrows the limit', async ({ expect }) => {
      const { tenant, holds } = await setUp(expect);
      await tenant.put('Secret', 'db', { value: 'one' });
      await tenant.deploy({ secrets: ['db'] });
      await holds('DFW', 'db', 'one');
      await tenant.put('Secret', 'db', { value: 'x'.repeat(256 * 1024 - 4) });
      await tenant.reaches('web', DATA, { reason: 'SourceTooLarge' });
      await holds('DFW', 'db', 'one');
    });

    test('replaces the copy of a retyped Secret', async ({ expect }) => {
      const { tenant, companion, holds, runs } = await setUp(expect);
      await tenant.put('Secret', 'db', { value: 'one' });
      await tenant.deploy({ secrets: ['db'] });
      await Promise.all([holds('DFW', 'db', 'one'), runs()]);
      await tenant.remove('Secret', 'db');
      await tenant.put('Secret', 'db', { value: 'two', password: 'p' }, { type: 'kubernetes.io/basic-auth' });
      // One read, because Karmada may still be passing on the deletion of the old copy.
      await eventually(async () =>
        expect(await companion('DFW', 'db')).toMatchObject({
          type: 'kubernetes.io/basic-auth',
          data: { value: base64('two') },
        }),
      );
    });

    test.for([
      ['edited', { data: { value: base64('tampered'), extra: 'AA==' } }],
      ['edited and made immutable', { data: { value: base64('tampered') }, immutable: true }],
      ['stripped of its labels', { metadata: { labels: null }, data: { value: base64('tampered') } }],
      ['deleted', undefined],
    ] as const)('restores a companion that is %s', async ([, patch], { expect }) => {
      const { tenant, holds, runs } = await setUp(expect);
      const { inlet } = backend();
      const at = { namespace: tenant.onCell, name: 'db' };
      await tenant.put('Secret', 'db', { value: 'one' });
      await tenant.deploy({ secrets: ['db'] });
      await Promise.all([holds('DFW', 'db', 'one'), runs()]);
      await (patch ? inlet.patch(secrets, at, patch) : inlet.delete(secrets, at));
      await eventually(async () => {
        const copy = await inlet.get(secrets, at);
        expect([copy?.data, copy?.metadata.labels?.[Label.companion]]).toEqual([
          { value: base64('one') },
          'true',
        ]);
      });
    });

    test("leaves another owner's namesake alone, and says so", async ({ expect }) => {
      const { tenant, holds, travelled } = await setUp(expect);
      const { inlet } = backend();
      await tenant.deploy({ name: 'first' });
      await eventually(async () =>
        expect(await inlet.get(namespaces, { name: tenant.onCell })).toBeDefined(),
      );
      const foreign = await inlet.create(secrets, {
        metadata: { namespace: tenant.onCell, name: 'db' },
        data: { value: base64('theirs') },
      });
      await tenant.put('Secret', 'db', { value: 'ours' });
      await tenant.deploy({ secrets: ['db'] });
      await tenant.reaches('web', DATA, { status: 'False', reason: 'CompanionConflict' });
      await travelled('DFW', 'web-main-dfw', (deployment) =>
        expect(errorRecord.read(deployment)?.reason).toBe('CompanionConflict'),
      );
      await tenant.undeploy('web');
      expect(await inlet.get(secrets, foreign.metadata)).toEqual(foreign);

      await tenant.deploy({ secrets: ['db'] });
      await tenant.reaches('web', DATA, { reason: 'CompanionConflict' });
      await inlet.delete(secrets, foreign.metadata);
      await tenant.reaches('web', DATA, READY);
      await holds('DFW', 'db', 'ours');
    });

    test('sweeps its own orphans, but not a manifest that was copied from a companion', async ({
      expect,
    }) => {
      const { tenant, holds } = await setUp(expect);
      const { inlet } = backend();
      await tenant.put('Secret', 'db', { value: 'one' });
      await tenant.deploy({ secrets: ['db'] });
      await holds('DFW', 'db', 'one');
      const at = (name: string) => ({ namespace: tenant.onCell, name });
      const { labels, annotations = {} } = (await inlet.get(secrets, at('db')))?.metadata ?? {};
      const mark = annotations[Annotation.companionOf]?.replace(/db$/, 'orphan') ?? '';
      const theirs = await inlet.create(secrets, { metadata: { ...at('backup'), labels, annotations } });
      await inlet.create(secrets, {
        metadata: {
          ...at('orphan'),
          labels,
          annotations: { ...annotations, [Annotation.companionOf]: mark },
        },
      });
      const { metadata, spec } = await eventually(
        async () => (await inlet.get(workloadDeployments, at('web-main-dfw'))) ?? expect.fail(),
      );
      await inlet.create(workloadDeployments, {
        metadata: { ...at('stray'), labels: { [Label.project]: metadata.labels?.[Label.project] ?? '' } },
        spec,
      });
      await eventually(async () =>
        expect([
          await inlet.get(secrets, at('orphan')),
          await inlet.get(workloadDeployments, at('stray')),
        ]).toEqual([undefined, undefined]),
      );
      expect(await inlet.get(secrets, at('backup'))).toEqual(theirs);
    });
  });
}
