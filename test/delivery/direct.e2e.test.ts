import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { findCondition } from '../../src/api/conditions.ts';
import { Annotation, Finalizer, Label } from '../../src/api/keys.ts';
import { rosterRecord } from '../../src/api/records.ts';
import {
  cells,
  configMaps,
  deployments,
  events,
  namespaces,
  pods,
  secrets,
  sourceResources,
  statefulSets,
  workloadDeployments,
  workloads,
} from '../../src/api/resources.ts';
import { NEVER_READY_IMAGE } from '../../src/sandbox/pod-status.ts';
import { nativeWorkload, podUsing } from '../project/native-workload.ts';
import { eventually } from '../support/eventually.ts';
import { countWrites } from '../support/metrics.ts';
import { untilQuiet } from '../support/quiet.ts';
import { useSandbox } from '../support/sandbox.ts';
import { freshNamespace } from '../support/tenancy.ts';
import { backendContract } from './backend-contract.ts';
import { base64, type Tenant, tenantOf } from './tenant.ts';

const sandbox = useSandbox({
  cells: { dfw: 'DFW', iad: 'IAD', sjc: 'SJC' },
  config: { delivery: { abandonAfterSeconds: 5 } },
});

const cell = (name: string) => sandbox().cluster(name).admin;
const tenant = (options?: Parameters<typeof tenantOf>[1]) => tenantOf(sandbox().project, options);
const copyOn = (name: string, namespace: string, source: string) =>
  cell(name).get(secrets, { namespace, name: source });
const holds = (name: string, namespace: string, source: string, value: string | undefined) =>
  eventually(async () =>
    expect((await copyOn(name, namespace, source))?.data?.value).toBe(value && base64(value)),
  );
const rolledOut = ({ at }: Tenant, replicas: number, name = 'web') =>
  eventually(async () => {
    const { metadata, status } = (await sandbox().project.admin.get(workloads, at(name))) ?? {};
    expect(status).toMatchObject({
      observedGeneration: metadata?.generation,
      replicas,
      readyReplicas: replicas,
      updatedReplicas: replicas,
    });
  });
const cellReaches = (name: string, type: string, expected: object) =>
  eventually(async () =>
    expect(findCondition((await sandbox().project.admin.get(cells, { name }))?.status, type)).toMatchObject(
      expected,
    ),
  );
const eventOn = ({ namespace }: Tenant, reason: string) =>
  eventually(
    async () =>
      (await sandbox().project.admin.list(events, { namespace, fieldSelector: `reason=${reason}` }))[0] ??
      expect.fail(`no ${reason} event`),
  );

backendContract(
  () => ({
    project: sandbox().project,
    inlet: cell('dfw'),
    companion: ({ onCell }, city, kind, name) =>
      cell(city.toLowerCase()).get(sourceResources[kind], { namespace: onCell, name }),
    deployment: ({ onCell }, city, name) =>
      cell(city.toLowerCase()).get(workloadDeployments, { namespace: onCell, name }),
  }),
  { copies: true },
);

describe.concurrent('rollouts across cells', () => {
  test('old data stays, protected and current, until a stalled rollout completes', async ({ expect }) => {
    const shop = await tenant();
    const deploy = (source: string, image = 'registry.example/app:1') =>
      shop.deploy({
        secrets: [source],
        cities: ['DFW', 'IAD'],
        replicas: 2,
        container: { image },
        annotations: { [Annotation.protectSources]: 'true' },
      });
    await Promise.all(['a', 'b'].map((name) => shop.put('Secret', name, { value: name })));
    await deploy('a');
    await rolledOut(shop, 4);
    await deploy('b', NEVER_READY_IMAGE);
    await shop.reaches('web', 'ReplicasReady', { status: 'False', reason: 'InstanceFailing' });
    await shop.put('Secret', 'a', { value: 'rotated' });
    await shop.remove('Secret', 'a');
    await holds('iad', shop.onCell, 'a', 'rotated');
    expect((await shop.source('Secret', 'a'))?.metadata.finalizers).toEqual([Finalizer.inUse]);

    await deploy('b');
    await eventually(async () => expect(await shop.source('Secret', 'a')).toBeUndefined());
    for (const name of ['dfw', 'iad']) {
      expect(JSON.stringify(await cell(name).list(pods, { namespace: shop.onCell }))).not.toContain(
        '"secretRef":{"name":"a"}',
      );
      await holds(name, shop.onCell, 'a', undefined);
    }
    await shop.undeploy('web');
    await eventually(async () =>
      expect((await shop.source('Secret', 'b'))?.metadata.finalizers).toBeUndefined(),
    );
  });

  test('an opted-in Workload rolls once in each cell for changes that come together', async ({ expect }) => {
    const shop = await tenant();
    const runner = (name: string) =>
      cell(name).get(statefulSets, { namespace: shop.onCell, name: `web-main-${name}` });
    await Promise.all(['a', 'b'].map((name) => shop.put('Secret', name, { value: 'one' })));
    await shop.deploy({
      secrets: ['a', 'b'],
      cities: ['DFW', 'IAD'],
      annotations: { [Annotation.rollOnChange]: 'true' },
    });
    await rolledOut(shop, 2);
    await Promise.all(['a', 'b'].map((name) => shop.put('Secret', name, { value: 'two' })));
    await eventually(async () =>
      expect(
        (await Promise.all(['dfw', 'iad'].map(runner))).map((set) => set?.status?.observedGeneration),
      ).toEqual([2, 2]),
    );
    await rolledOut(shop, 2);
    for (const name of ['dfw', 'iad']) {
      const { metadata, spec } = (await runner(name)) ?? {};
      expect(metadata?.generation).toBe(2);
      expect(spec?.template.spec?.containers[0]?.env).toContainEqual({
        name: 'CONFIG_HASH',
        value: expect.stringMatching(/^[0-9a-f]{32}$/),
      });
    }
  });

  test('data outlasts a departing deployment, and then its last starting Pod', async ({ expect }) => {
    const shop = await tenant();
    const at = (name: string) => ({ namespace: shop.onCell, name });
    const hold = (finalizers: string[] | null) => ({ metadata: { finalizers } });
    await shop.put('Secret', 'db', { value: 'one' });
    await shop.deploy({ secrets: ['db'] });
    await rolledOut(shop, 1);
    await cell('dfw').patch(workloadDeployments, at('web-main-dfw'), hold(['example.com/linger']));
    await sandbox().project.admin.delete(workloads, shop.at('web'));
    await eventually(async () =>
      expect((await cell('dfw').get(workloadDeployments, at('web-main-dfw')))?.metadata).toHaveProperty(
        'deletionTimestamp',
      ),
    );
    await sleep(1000);
    expect(await copyOn('dfw', shop.onCell, 'db')).toBeDefined();

    const { spec } = podUsing(shop.onCell, 'db');
    await cell('dfw').create(pods, {
      metadata: { ...at('late'), finalizers: ['example.com/linger'] },
      spec: { ...spec, schedulingGates: [{ name: 'example.com/wait' }] },
    });
    await cell('dfw').delete(pods, at('late'));
    await cell('dfw').patch(workloadDeployments, at('web-main-dfw'), hold(null));
    await sleep(1000);
    expect(await copyOn('dfw', shop.onCell, 'db')).toBeDefined();

    await cell('dfw').patch(pods, at('late'), hold(null));
    await holds('dfw', shop.onCell, 'db', undefined);
  });

  test('a mapped namespace is baseline, outlasts its workloads, and goes with its project namespace', async ({
    expect,
  }) => {
    const shop = await tenant();
    const mapped = () => cell('dfw').get(namespaces, { name: shop.onCell });
    await shop.deploy({});
    await rolledOut(shop, 1);
    await shop.undeploy('web');
    expect((await mapped())?.metadata.deletionTimestamp).toBeUndefined();
    expect((await mapped())?.metadata.labels).toMatchObject({
      'pod-security.kubernetes.io/enforce': 'baseline',
      [Label.upstreamNamespace]: shop.namespace,
    });
    await sandbox().project.admin.delete(namespaces, { name: shop.namespace });
    await eventually(async () => expect((await mapped())?.status?.phase).not.toBe('Active'));
  });
});

describe.concurrent('data for native kinds', () => {
  const deploy = ({ namespace }: Tenant, source: string, selector = `${Label.city}=DFW`) =>
    sandbox().project.admin.apply(
      deployments,
      nativeWorkload('Deployment', {
        namespace,
        secrets: [source],
        replicas: 0,
        annotations: { [Annotation.cells]: selector },
      }),
    );
  const accept = (name: string, { namespace }: Tenant) =>
    freshNamespace(sandbox().cluster(name), { name: namespace, labels: { [Label.accept]: 'true' } });

  test("goes to the selected cells, once the cell's owner accepts it, and only while admission enforces", async ({
    expect,
  }) => {
    const shop = await tenant();
    const { namespace } = shop;
    await accept('iad', shop);
    await freshNamespace(sandbox().cluster('dfw'), { name: namespace });
    await shop.put('Secret', 'db', { value: 'one' });
    await deploy(shop, 'db');
    await eventOn(shop, 'NamespaceNotAccepted');
    expect(await copyOn('dfw', namespace, 'db')).toBeUndefined();

    await cell('dfw').patch(
      namespaces,
      { name: namespace },
      { metadata: { labels: { [Label.accept]: 'true' } } },
    );
    expect((await eventOn(shop, 'Delivered')).message).toBe('delivered Secret/db to dfw');
    await shop.put('Secret', 'db', { value: 'two' });
    await holds('dfw', namespace, 'db', 'two');
    expect(await copyOn('iad', namespace, 'db')).toBeUndefined();

    await sandbox().project.admin.patch(
      namespaces,
      { name: namespace },
      { metadata: { labels: { [Label.mode]: 'warn' } } },
    );
    await holds('dfw', namespace, 'db', undefined);
    expect((await eventOn(shop, 'Unsupported')).message).toContain('refgate.dev/mode=warn');
  });

  test('stays while an old Pod on the cell uses it', async ({ expect }) => {
    const shop = await tenant();
    const { namespace } = shop;
    await accept('dfw', shop);
    await Promise.all(['a', 'b', 'c'].map((name) => shop.put('Secret', name, { value: name })));
    await deploy(shop, 'a');
    await holds('dfw', namespace, 'a', 'a');
    const pod = await cell('dfw').create(pods, podUsing(namespace, 'a'));
    await deploy(shop, 'b');
    await holds('dfw', namespace, 'b', 'b');
    await deploy(shop, 'c');
    await holds('dfw', namespace, 'b', undefined);
    expect(await copyOn('dfw', namespace, 'a')).toBeDefined();
    await cell('dfw').delete(pods, { namespace, name: pod.metadata.name });
    await holds('dfw', namespace, 'a', undefined);
  });
});

describe('the life of a Cell', () => {
  const patchCell = (name: string, patch: object) => sandbox().project.admin.patch(cells, { name }, patch);
  const credential = (name: string) => ({ namespace: 'refgate-system', name: `cell-${name}` });

  test('a rotation costs one write per cell, and a restart none', async () => {
    const shop = await tenant();
    const names = ['a', 'b', 'c', 'd'];
    await shop.put('Secret', 'db', { value: 'one' });
    await Promise.all(names.map((name) => shop.deploy({ name, secrets: ['db'], cities: ['SJC'] })));
    await Promise.all(names.map((name) => rolledOut(shop, 1, name)));
    await untilQuiet(sandbox().clusters);
    const versions = async () =>
      (
        await Promise.all([
          sandbox().project.admin.list(workloads, shop),
          sandbox().project.admin.list(workloadDeployments, shop),
        ])
      )
        .flat()
        .map(({ metadata }) => metadata.resourceVersion);
    const before = await versions();
    const written = await countWrites(sandbox().cluster('sjc'));

    await shop.put('Secret', 'db', { value: 'two' });
    await holds('sjc', shop.onCell, 'db', 'two');
    await shop.put('Secret', 'db', { value: 'two' }, { metadata: { labels: { only: 'metadata' } } });
    await sandbox().processes.stop('refgate-project');
    await sandbox().processes.start('refgate-project');
    await shop.put('Secret', 'db', { value: 'three' });
    await holds('sjc', shop.onCell, 'db', 'three');

    const { leases: _, ...others } = await written();
    expect(others).toEqual({ secrets: 2 });
    expect(await versions()).toEqual(before);
  });

  test('delivery follows its namespace selector and its city', async () => {
    const shop = await tenant();
    await shop.put('Secret', 'db', { value: 'one' });
    await shop.deploy({ secrets: ['db'], cities: ['IAD'] });
    await patchCell('sjc', { metadata: { labels: { [Label.city]: 'IAD' } } });
    await holds('sjc', shop.onCell, 'db', 'one');
    await rolledOut(shop, 2);

    await patchCell('sjc', { spec: { namespaceSelector: { matchLabels: { tier: 'gold' } } } });
    await holds('sjc', shop.onCell, 'db', undefined);
    await sandbox().project.admin.patch(
      namespaces,
      { name: shop.namespace },
      { metadata: { labels: { tier: 'gold' } } },
    );
    await holds('sjc', shop.onCell, 'db', 'one');
    await patchCell('sjc', {
      metadata: { labels: { [Label.city]: 'SJC' } },
      spec: { namespaceSelector: null },
    });
    await holds('sjc', shop.onCell, 'db', undefined);
  });

  test("refuses a kubeconfig that runs a command, takes Cluster API's, and refuses a second Cell for one cluster", async () => {
    const { admin } = sandbox().project;
    const kubeconfig = (await admin.get(secrets, credential('sjc')))?.data?.kubeconfig ?? '';
    const withCommand = atob(kubeconfig).replace(/token: .*(\n {8}.*)?/, 'exec: {command: /bin/true}');
    await admin.patch(secrets, credential('sjc'), { data: { kubeconfig: base64(withCommand) } });
    await cellReaches('sjc', 'Reachable', {
      status: 'False',
      message: expect.stringContaining('uses "exec"'),
    });
    await admin.patch(secrets, credential('sjc'), { data: { kubeconfig: null, value: kubeconfig } });
    await cellReaches('sjc', 'Ready', { status: 'True' });
    expect((await admin.get(cells, { name: 'sjc' }))?.status).toMatchObject({
      version: expect.any(String),
      lastHeartbeatTime: expect.any(String),
    });

    await admin.create(cells, {
      metadata: { name: 'twin' },
      spec: { kubeconfigSecretRef: { name: 'cell-sjc' } },
    });
    await cellReaches('twin', 'Reachable', {
      status: 'False',
      message: expect.stringContaining('same cluster as Cell "sjc"'),
    });
    await admin.delete(cells, { name: 'twin' });
    await eventually(async () => expect(await admin.get(cells, { name: 'twin' })).toBeUndefined());
  });

  test('frozen cells delay no other, lose their votes but not their seats, and are swept when they return', async () => {
    const { processes, project } = sandbox();
    const shop = await tenant();
    const roster = async () => rosterRecord.read((await shop.deployment('web-main-dfw')) ?? expect.fail());
    await Promise.all(['db', 'old'].map((name) => shop.put('Secret', name, { value: 'one' })));
    await shop.deploy({
      secrets: ['db'],
      cities: ['DFW', 'IAD', 'SJC'],
      annotations: { [Annotation.roster]: 'true' },
    });
    await shop.deploy({ name: 'doomed', secrets: ['old'], cities: ['IAD'] });
    await shop.reaches('web', 'QuorumReady', { status: 'True', message: expect.stringMatching(/^3 of 3/) });
    await holds('iad', shop.onCell, 'old', 'one');
    const first = await roster();

    processes.freeze('apiserver-sjc');
    await shop.put('Secret', 'db', { value: 'two' });
    await Promise.all(['dfw', 'iad'].map((name) => holds(name, shop.onCell, 'db', 'two')));
    await shop.reaches('web', 'QuorumReady', { status: 'True', message: expect.stringMatching(/^2 of 3/) });
    await cellReaches('sjc', 'Reachable', { status: 'False' });

    processes.freeze('apiserver-iad');
    await shop.undeploy('doomed');
    await shop.reaches('web', 'QuorumReady', { status: 'False', message: expect.stringMatching(/^1 of 3/) });
    await shop.reaches('web', 'ReplicasReady', { status: 'False', reason: 'CellUnreachable' });
    expect(await roster()).toMatchObject({ size: 3, majority: 2 });
    expect((await roster())?.epoch).toBeGreaterThan(first?.epoch ?? Number.NaN);
    expect(
      (await cell('dfw').get(statefulSets, { namespace: shop.onCell, name: 'web-main-dfw' }))?.metadata
        .generation,
    ).toBe(1);

    await project.admin.delete(cells, { name: 'sjc' });
    await eventually(async () => expect(await project.admin.get(cells, { name: 'sjc' })).toBeUndefined());
    await eventually(() =>
      expect(processes.log('refgate-project')).toMatch(new RegExp(`"abandoned":.*Secret ${shop.onCell}/db`)),
    );
    await eventually(async () => expect((await shop.deployment('web-main-sjc'))?.status?.cells).toEqual([]));
    expect(await roster()).toMatchObject({ size: 3, majority: 2 });

    processes.thaw('apiserver-iad');
    processes.thaw('apiserver-sjc');
    await holds('iad', shop.onCell, 'old', undefined);
    await shop.reaches('web', 'QuorumReady', { status: 'True' });
  });

  test('a Cell that leaves is emptied first', async () => {
    const { admin } = sandbox().project;
    const ours = { labelSelector: Label.project };
    await admin.create(cells, {
      metadata: { name: 'sjc', labels: { [Label.city]: 'SJC' } },
      spec: { kubeconfigSecretRef: { name: 'cell-sjc' } },
    });
    await cellReaches('sjc', 'Ready', { status: 'True' });
    expect(await cell('sjc').list(secrets, ours)).not.toEqual([]);
    await admin.delete(cells, { name: 'sjc' });
    await eventually(async () => expect(await admin.get(cells, { name: 'sjc' })).toBeUndefined());
    expect([
      await cell('sjc').list(secrets, ours),
      await cell('sjc').list(configMaps, ours),
      await cell('sjc').list(workloadDeployments, ours),
    ]).toEqual([[], [], []]);
  });

  test('no Pod reached a node without its data', () => {
    expect(sandbox().violations).toEqual([]);
  });
});
