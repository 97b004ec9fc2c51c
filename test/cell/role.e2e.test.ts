// The cell role alone, under its shipped RBAC. The tests play the project.
import { Registry } from 'prom-client';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { findCondition } from '../../src/api/conditions.ts';
import { configOf } from '../../src/api/config/config.ts';
import { Annotation, CELL_NAMESPACE, Gate, HEARTBEAT_LEASE, Label } from '../../src/api/keys.ts';
import { rosterRecord } from '../../src/api/records.ts';
import {
  configMaps,
  events,
  leases,
  namespaces,
  pods,
  resource,
  secrets,
  serviceAccounts,
  services,
  statefulSets,
  workloadDeployments,
} from '../../src/api/resources.ts';
import { revisionOf } from '../../src/api/revision.ts';
import { version } from '../../src/api/version.ts';
import { Discovery } from '../../src/cell/discovery.ts';
import { cellRole } from '../../src/cell/role.ts';
import { autoscalers, networkPolicies } from '../../src/cell/runner/objects.ts';
import { parseCredentials } from '../../src/kube/credentials.ts';
import { childScope } from '../../src/runtime/scope.ts';
import { NEVER_READY_IMAGE } from '../../src/sandbox/pod-status.ts';
import { eventually } from '../support/eventually.ts';
import { samplesOf } from '../support/metrics.ts';
import { countOtherWrites, untilQuiet } from '../support/quiet.ts';
import { useSandbox } from '../support/sandbox.ts';
import { freshNamespace } from '../support/tenancy.ts';
import {
  companion,
  type DeploymentShape,
  deployment,
  disk,
  gatedPod,
  passwordFrom,
  publishedSettings,
  settingsOf,
} from './objects.ts';

const sandbox = useSandbox({ cells: {}, roles: [] });
const admin = () => sandbox().project.admin;

async function startRole() {
  const scope = childScope({ ...sandbox().scope, registry: new Registry() });
  const credentials = await parseCredentials(await sandbox().refgate().kubeconfig());
  const role = cellRole({ config: configOf(), credentials, scope, replica: 'cell' }, { configured: false });
  const ended = role.run();
  return {
    ready: role.ready,
    metric: async (name: string, labels: object) =>
      samplesOf(await scope.registry.metrics(), name).find((sample) =>
        Object.entries(labels).every(([key, value]) => sample.labels[key] === value),
      )?.value,
    stop: () => {
      scope.stop();
      return ended;
    },
  };
}

let role: Awaited<ReturnType<typeof startRole>>;
beforeAll(async () => {
  role = await startRole();
});
afterAll(() => role.stop());

/** A namespace with room for the deployment `web`. */
async function place(labels?: Record<string, string>) {
  const { namespace } = await freshNamespace(sandbox().project, { labels });
  const at = { namespace, name: 'web' };
  const status = async () => (await admin().get(workloadDeployments, at))?.status;
  const pod = (name = 'web-0') => admin().get(pods, { namespace, name });
  return {
    namespace,
    at,
    status,
    pod,
    apply: (shape: DeploymentShape = {}) =>
      admin().apply(workloadDeployments, deployment({ namespace, ...shape })),
    reports: (report: object) =>
      eventually(async () => expect((await status())?.report).toMatchObject(report)),
    blocked: (reason: string, message: RegExp) =>
      eventually(async () =>
        expect(findCondition(await status(), 'Available')).toMatchObject({
          status: 'False',
          reason,
          message: expect.stringMatching(message),
        }),
      ),
    holds: (message: string | RegExp, name?: string) =>
      eventually(async () => {
        const held = await pod(name);
        expect(findCondition(held?.status, 'ReferencedDataReady')?.message).toMatch(message);
        expect(held?.spec?.schedulingGates).toContainEqual({ name: Gate.pod });
      }),
    runs: (name?: string) => eventually(async () => expect((await pod(name))?.status?.phase).toBe('Running')),
  };
}

test('with no config it is unready and opens no gate, until a project publishes one', async () => {
  const web = await place();
  await admin().create(pods, gatedPod(web.namespace, 'early', []));
  const lease = (name: string) => admin().get(leases, { namespace: CELL_NAMESPACE, name });
  await eventually(async () => expect((await lease('refgate-cell'))?.spec?.holderIdentity).toBe('cell'));
  expect(role.ready()).toBe(false);
  expect((await web.pod('early'))?.spec?.schedulingGates).toHaveLength(1);
  expect(await lease(HEARTBEAT_LEASE)).toBeUndefined();

  await admin().apply(configMaps, publishedSettings('a', 1, settingsOf()));
  await web.runs('early');
  expect(role.ready()).toBe(true);
  await eventually(async () =>
    expect((await lease(HEARTBEAT_LEASE))?.metadata.annotations).toEqual({ [Annotation.version]: version() }),
  );
});

describe.concurrent('the gate', () => {
  test('opens on content: labelled, new enough, and with its keys', async ({ expect }) => {
    const web = await place();
    const { namespace } = web;
    await admin().create(secrets, {
      metadata: { namespace, name: 'db' },
      stringData: { password: 'foreign' },
    });
    await web.apply({ container: passwordFrom('db'), resolved: { versions: { 'Secret/db': '10' } } });
    await web.holds('waiting for Secret/db');
    await admin().replace(secrets, companion(namespace, 'db', { version: '9' }));
    await web.holds('waiting for a newer Secret/db');
    await admin().replace(secrets, companion(namespace, 'db', { version: '10', keys: ['other'] }));
    await web.holds('waiting for key "password" of Secret/db');
    await web.reports({ replicas: 1, currentReplicas: 0, blockedReplicas: 1 });
    await admin().replace(secrets, companion(namespace, 'db', { version: '11' }));
    await web.runs();

    await eventually(async () => {
      const told = await admin().list(events, { namespace, fieldSelector: 'source=refgate' });
      expect(told.map(({ type, reason }) => `${type} ${reason}`).sort()).toEqual([
        'Normal Ready',
        'Warning AwaitingPropagation',
      ]);
    });
    const transitions = 'compute_referenced_data_condition_transitions_total';
    expect(
      await role.metric(transitions, { namespace, from_reason: 'none', to_reason: 'AwaitingPropagation' }),
    ).toBe(1);
    expect(
      await role.metric(transitions, { namespace, from_reason: 'AwaitingPropagation', to_reason: 'Ready' }),
    ).toBe(1);
    expect(
      await role.metric('compute_referenced_data_gate_wait_seconds_bucket', { namespace, le: '3600' }),
    ).toBe(1);
  });

  test('holds on a malformed annotation and says so', async ({ expect }) => {
    const web = await place();
    await admin().create(secrets, companion(web.namespace, 'db'));
    await web.apply({ secrets: ['db'], annotations: { [Annotation.expected]: '["Secret/db"' } });
    await web.holds(/expected-referenced-data .* is malformed/);
    await web.blocked('ReferencedDataNotReady', /malformed/);
    await web.apply({ secrets: ['db'] });
    await web.runs();
    expect((await web.pod())?.spec?.schedulingGates).toBeUndefined();
  });

  test("serves native Pods, sums their gauges, and leaves others' gates", async ({ expect }) => {
    const web = await place();
    const { namespace } = web;
    const gauges = () =>
      Promise.all(
        ['expected', 'present'].map((name) =>
          role.metric(`compute_referenced_data_companions_${name}`, { namespace }),
        ),
      );
    const schedulingGates = [{ name: 'example.com/first' }, { name: Gate.pod }, { name: 'example.com/last' }];
    await admin().create(secrets, companion(namespace, 'a'));
    await admin().create(pods, gatedPod(namespace, 'one', ['a', 'b'], { schedulingGates }));
    await admin().create(pods, gatedPod(namespace, 'two', ['a', 'b', 'c']));
    await eventually(async () => expect(await gauges()).toEqual([5, 2]));

    await admin().patch(
      pods,
      { namespace, name: 'one' },
      { spec: { schedulingGates: schedulingGates.slice(1) } },
    );
    await admin().create(secrets, companion(namespace, 'b'));
    await eventually(async () =>
      expect((await web.pod('one'))?.spec?.schedulingGates).toEqual([{ name: 'example.com/last' }]),
    );
    await web.holds(/^waiting for Secret\/c$/, 'two');
    await eventually(async () => expect(await gauges()).toEqual([3, 2]));
    await admin().delete(pods, { namespace, name: 'two' });
    await eventually(async () => expect(await gauges()).toEqual([0, 0]));
  });

  test("awaits a Pod's own pull secret, but not its ServiceAccount's", async ({ expect }) => {
    const web = await place();
    const { namespace } = web;
    await admin().create(secrets, { metadata: { namespace, name: 'site' } });
    await admin().create(serviceAccounts, {
      metadata: { namespace, name: 'puller' },
      imagePullSecrets: [{ name: 'site' }],
    });
    await admin().create(pods, gatedPod(namespace, 'own', [], { imagePullSecrets: [{ name: 'site' }] }));
    await admin().create(pods, gatedPod(namespace, 'heir', [], { serviceAccountName: 'puller' }));
    await web.holds('waiting for Secret/site', 'own');
    await web.runs('heir');
    expect((await web.pod('heir'))?.spec?.imagePullSecrets).toEqual([{ name: 'site' }]);
  });
});

describe.concurrent('the runner', () => {
  const metrics = [{ resource: { name: 'cpu', target: { averageUtilization: 70 } } }];
  const ingress = [{ ports: [{ port: 80 }], from: [{ ipBlock: { cidr: '192.0.2.0/24' } }] }];
  const everything: DeploymentShape = {
    container: {
      ports: [{ name: 'http', port: 80 }],
      resources: { requests: { cpu: '0.5', memory: 1048576 } },
    },
    spec: { networkInterfaces: [{ network: { name: 'default' }, networkPolicy: { ingress } }] },
    scale: { maxReplicas: 3, metrics },
  };

  test('makes a headless Service, a policy and an autoscaler, follows its count, and prunes them', async ({
    expect,
  }) => {
    const web = await place({ 'pod-security.kubernetes.io/enforce': 'baseline' });
    await web.apply(everything);
    await web.reports({
      readyReplicas: 1,
      instances: [{ name: 'web-0', address: expect.stringMatching(/^10\./) }],
    });
    expect((await admin().get(services, web.at))?.spec).toMatchObject({
      clusterIP: 'None',
      ports: [{ name: 'http', port: 80 }],
    });
    expect((await admin().get(networkPolicies, web.at))?.spec).toMatchObject({ ingress });
    expect((await admin().get(autoscalers, web.at))?.spec).toMatchObject({
      minReplicas: 1,
      maxReplicas: 3,
      metrics,
    });
    expect((await web.pod())?.spec?.volumes).toBeUndefined();

    await admin().patch(statefulSets, web.at, { spec: { replicas: 2 } }, { subresource: 'scale' });
    await web.reports({ desiredReplicas: 2, readyReplicas: 2 });
    const updated = await web.apply({ ...everything, templateAnnotations: { note: 'changed' } });
    await web.reports({ revision: revisionOf(updated), desiredReplicas: 2, updatedReplicas: 2 });
    await web.apply();
    await web.reports({ desiredReplicas: 1, replicas: 1, updatedReplicas: 1 });
    expect(await admin().get(networkPolicies, web.at)).toBeUndefined();
    expect(await admin().get(autoscalers, web.at)).toBeUndefined();
  });

  test('restores what someone edits or deletes', async ({ expect }) => {
    const web = await place();
    await web.apply(everything);
    await web.reports({ readyReplicas: 1 });
    const specs = () =>
      Promise.all(
        [statefulSets, services, networkPolicies, autoscalers].map(
          async (kind) => (await admin().get<{ spec?: object }>(kind as never, web.at))?.spec,
        ),
      );
    const before = await specs();
    await admin().patch(statefulSets, web.at, {
      spec: { replicas: 0, template: { spec: { hostNetwork: true } } },
    });
    await admin().patch(services, web.at, {
      metadata: { labels: null },
      spec: { selector: { other: 'pods' } },
    });
    await admin().delete(networkPolicies, web.at);
    await admin().patch(autoscalers, web.at, { spec: { maxReplicas: 99 } });
    await eventually(async () => expect(await specs()).toEqual(before));
    await admin().patch(workloadDeployments, web.at, { status: null }, { subresource: 'status' });
    await web.reports({ readyReplicas: 1, updatedReplicas: 1 });
  });

  test('leaves a foreign namesake alone, and makes nothing until it has gone', async ({ expect }) => {
    const web = await place();
    const foreign = await admin().create(services, { metadata: web.at, spec: { ports: [{ port: 80 }] } });
    await web.apply();
    await web.blocked('NameConflict', /Service web/);
    expect(await admin().get(services, web.at)).toEqual(foreign);
    expect(await admin().get(statefulSets, web.at)).toBeUndefined();
    await admin().delete(services, web.at);
    await web.reports({ readyReplicas: 1 });
  });

  test('clears what the garbage collector missed of a deleted namesake', async ({ expect }) => {
    const web = await place();
    // The collector cannot look up a version that is not served, so it leaves these.
    const leftBy = (group: string, kind: string) => ({
      ...web.at,
      labels: { [Label.gated]: 'true', [Label.deploymentName]: 'web', [Label.deploymentUid]: 'gone' },
      ownerReferences: [{ apiVersion: `${group}/v0`, kind, name: 'web', uid: 'gone', controller: true }],
    });
    const service = await admin().create(services, {
      metadata: leftBy('compute.datumapis.com', 'WorkloadDeployment'),
      spec: { ports: [{ port: 80 }] },
    });
    const pod = await admin().create(pods, {
      metadata: { ...leftBy('apps', 'StatefulSet'), name: 'web-0' },
      spec: { containers: [{ name: 'app', image: 'registry.example/app:1' }] },
    });
    await web.apply();
    await web.reports({ readyReplicas: 1 });
    expect((await web.pod())?.metadata.uid).not.toBe(pod.metadata.uid);
    expect((await admin().get(services, web.at))?.metadata.uid).not.toBe(service.metadata.uid);
  });

  test('claims a disk, refuses to change it, and keeps it when the deployment goes', async ({ expect }) => {
    const web = await place();
    const volumes = (size: string) => [{ name: 'data', disk: disk(size) }];
    await web.apply({ volumes: volumes('10240Mi') });
    // The sandbox has no storage.
    await web.blocked('InstanceFailing', /web-0 cannot be scheduled.*PersistentVolumeClaim/);
    await web.apply({ volumes: volumes('20Gi') });
    await web.blocked('Unsupported', /^spec.template.spec.volumes: disks cannot/);
    await web.apply({ volumes: volumes('10240Mi'), container: { image: 'registry.example/app:2' } });
    await eventually(async () =>
      expect((await web.pod())?.spec?.containers[0]?.image).toBe('registry.example/app:2'),
    );
    await admin().delete(workloadDeployments, web.at);
    await eventually(async () => expect(await web.pod()).toBeUndefined());
    const claims = await admin().list(
      resource('v1', 'PersistentVolumeClaim', 'persistentvolumeclaims'),
      web.at,
    );
    expect(claims).toMatchObject([
      { metadata: { name: 'data-web-0' }, spec: { resources: { requests: { storage: '10Gi' } } } },
    ]);
  });

  test('says what it or the API server cannot honour, and leaves the running Pods', async ({ expect }) => {
    const web = await place();
    await admin().create(secrets, companion(web.namespace, 'old'));
    await web.apply({ secrets: ['old'] });
    await web.runs();
    const uid = (await web.pod())?.metadata.uid;
    await web.apply({ spec: { location: { name: 'rack-1' } } });
    await web.blocked('Unsupported', /^spec.template.spec.location: /);
    await web.apply({ container: { resources: { requests: { cpu: 'lots' } } } });
    await web.blocked('Unsupported', /API server refused it.*quantities/);
    await web.reports({ readyReplicas: 1, updatedReplicas: 0, inUse: ['Secret/old'] });
    expect((await web.pod())?.metadata.uid).toBe(uid);
    await admin().delete(workloadDeployments, web.at);
  });

  test('says why a StatefulSet can create no Pod', async ({ expect }) => {
    const enforce = 'pod-security.kubernetes.io/enforce';
    const web = await place({ [enforce]: 'restricted' });
    await web.apply();
    await web.blocked('InstanceFailing', /violates PodSecurity/);
    await admin().patch(namespaces, { name: web.namespace }, { metadata: { labels: { [enforce]: null } } });
    await web.reports({ readyReplicas: 1 });
    expect((await web.status())?.report?.blocker).toBeUndefined();
  });

  test('reports old sources in use until the last old Pod has gone, and spares Pods in a stalled roll', async ({
    expect,
  }) => {
    const web = await place();
    for (const name of ['a', 'b', 'c']) await admin().create(secrets, companion(web.namespace, name));
    await web.apply({ secrets: ['a'], replicas: 2 });
    await web.reports({ readyReplicas: 2, inUse: [] });
    const first = { ...web.at, name: 'web-0' };
    const { metadata } = await admin().patch(pods, first, {
      metadata: { finalizers: ['example.com/linger'] },
    });
    for (const name of ['b', 'c']) {
      const stalled = await web.apply({
        secrets: [name],
        replicas: 2,
        container: { image: NEVER_READY_IMAGE },
      });
      await web.reports({
        revision: revisionOf(stalled),
        readyReplicas: 1,
        updatedReplicas: 1,
        inUse: ['Secret/a'],
      });
    }
    expect((await web.pod())?.metadata.resourceVersion).toBe(metadata.resourceVersion);

    const fixed = await web.apply({ secrets: ['c'], replicas: 2 });
    const instances = [{ ready: false }, { ready: true, updated: true }];
    await web.reports({ revision: revisionOf(fixed), instances, inUse: ['Secret/a'] });
    await admin().patch(pods, first, { metadata: { finalizers: null } });
    await web.reports({ readyReplicas: 2, updatedReplicas: 2, inUse: [] });
  });

  test('mounts the roster before any Pod starts, and follows newer epochs without a roll', async ({
    expect,
  }) => {
    const web = await place();
    const at = { ...web.at, name: 'refgate-roster-web' };
    const send = (epoch?: number, replicas = 1) => {
      const members = epoch && {
        [Annotation.members]: rosterRecord.format({ epoch, size: 1, majority: 1, members: [] }),
      };
      return web.apply({ replicas, annotations: { [Annotation.roster]: 'true', ...(members || {}) } });
    };
    const epoch = async () =>
      JSON.parse((await admin().get(configMaps, at))?.data?.['roster.json'] ?? '{}').epoch;
    await send();
    await web.blocked('ProvisioningInstances', /roster/);
    expect(await admin().get(statefulSets, web.at)).toBeUndefined();
    await send(5);
    await web.runs();
    const pod = await web.pod();
    expect(pod?.spec?.volumes).toMatchObject([{ configMap: { name: at.name } }]);
    expect(pod?.spec?.containers[0]?.volumeMounts).toEqual([
      { name: 'refgate-roster', mountPath: '/etc/refgate', readOnly: true },
    ]);

    await send(4, 2);
    await web.reports({ readyReplicas: 2 });
    expect(await epoch()).toBe(5);
    await send(6, 2);
    await eventually(async () => expect(await epoch()).toBe(6));
    await admin().patch(configMaps, at, { data: { 'roster.json': '{"epoch":99}' } });
    await eventually(async () => expect(await epoch()).toBe(6));
    expect((await web.pod())?.metadata.uid).toBe(pod?.metadata.uid);
  });

  test('rolls once for a hashed template, when its hash has arrived', async ({ expect }) => {
    const web = await place();
    const annotations = { [Annotation.rollOnChange]: 'true' };
    await web.apply({ annotations, resolved: { template: 'earlier', configHash: 'stale' } });
    await web.blocked('ReferencedDataNotReady', /not yet hashed/);
    await web.apply({ annotations, resolved: { configHash: 'fresh' } });
    await web.runs();
    expect((await web.pod())?.spec?.containers[0]?.env).toEqual([{ name: 'CONFIG_HASH', value: 'fresh' }]);
    expect((await admin().get(statefulSets, web.at))?.metadata.generation).toBe(1);
  });
});

test('a restart writes nothing, and deployments that no project sent are not run', async () => {
  const { namespace } = await place();
  const own = deployment({ namespace });
  await admin().create(workloadDeployments, { ...own, metadata: { ...own.metadata, labels: {} } });
  await untilQuiet([sandbox().project]);
  await role.stop();
  const sent = await admin().list(workloadDeployments, { labelSelector: Label.project });
  const writes = await countOtherWrites([sandbox().project]);
  role = await startRole();
  await eventually(async () =>
    expect(await role.metric('refgate_reconcile_seconds_count', { queue: 'cell' })).toBeGreaterThanOrEqual(
      sent.length,
    ),
  );
  expect(await writes()).toEqual([]);
  expect(await admin().list(statefulSets, { namespace })).toEqual([]);
});

test('new settings take effect live', async () => {
  const web = await place();
  await web.apply({ spec: { networkInterfaces: [{ network: { name: 'edge' } }] } });
  await web.blocked('Unsupported', /network.name: this cell offers only default/);
  await admin().apply(
    configMaps,
    publishedSettings('a', 2, settingsOf({ cell: { networks: ['default', 'edge'] } })),
  );
  await web.reports({ readyReplicas: 1 });
  expect(sandbox().violations).toEqual([]);
});

test('discovery ignores older epochs, bad configs and newcomers, and outlives the ConfigMaps', async () => {
  await role.stop();
  const scope = childScope(sandbox().scope);
  const publish = (project: string, epoch: number, cell: object) =>
    admin().apply(configMaps, publishedSettings(project, epoch, { ...settingsOf(), cell }));
  const withdraw = (project: string) =>
    admin().delete(configMaps, publishedSettings(project, 0, {}).metadata);
  await publish('a', 5, { name: 'first' });
  const discovery = new Discovery(admin(), scope);
  await discovery.start(settingsOf({ cell: { name: 'from the file' } }));
  expect(discovery.settings?.cell.name).toBe('first');
  const nextAfter = async (...steps: (() => Promise<unknown>)[]) => {
    const next = discovery.changed(scope.signal).then(() => discovery.settings?.cell.name);
    for (const step of steps) await step();
    return next;
  };

  expect(
    await nextAfter(
      () => publish('a', 4, { name: 'older' }),
      () => publish('a', 6, { name: 'bad', runtime: 'unheard-of' }),
      () => publish('b', 99, { name: 'newcomer' }),
      () => publish('a', 7, { name: 'second', keyOfANewerProject: true }),
    ),
  ).toBe('second');
  expect(await nextAfter(() => withdraw('a'))).toBe('newcomer');
  expect(
    await nextAfter(
      () => withdraw('b'),
      () => publish('b', 1, { name: 'replayed' }),
      () => publish('b', 100, { name: 'last' }),
    ),
  ).toBe('last');
  scope.stop();
});
