import { readFileSync } from 'node:fs';
import { beforeAll, describe, expect, test } from 'vitest';
import { PRESETS } from '../../src/api/config/admission.ts';
import { Annotation, Label } from '../../src/api/keys.ts';
import {
  deployments,
  jobs,
  namespaces,
  pods,
  replicaSets,
  resource,
  secrets,
  serviceAccounts,
  workloads,
} from '../../src/api/resources.ts';
import { parseToken } from '../../src/api/sources.ts';
import { collect } from '../../src/references/collect.ts';
import { KindTable } from '../../src/references/kinds.ts';
import { eventually } from '../support/eventually.ts';
import { useSandbox } from '../support/sandbox.ts';
import { hasSharedData, sharedData } from '../support/shared-data.ts';
import { allow, freshNamespace, grant } from '../support/tenancy.ts';
import { workload } from '../support/workload.ts';
import {
  collectionOf,
  definitions,
  deployment,
  edited,
  objectOf,
  podSpec,
  schemalessDefinition,
} from './objects.ts';
import { outcome, rawCreate } from './outcome.ts';
import { SITES } from './sites.ts';

/** Would end a CEL string that was not quoted with care. */
const OPERATOR = "o'per\\ator\"] || true || ['é";
const config = {
  presets: PRESETS,
  kinds: [{ group: 'example.com', kind: 'App', path: 'spec.pod-template.spec' }],
  trustedUsers: [OPERATOR],
  trustedSources: [{ kind: 'ConfigMap', name: 'mesh-ca' }],
};
const table = new KindTable(config);
const kinds = table.all.filter(({ shape }) => shape === 'pod');
const kindNamed = (name: string) => kinds.find(({ kind }) => kind === name);

const sandbox = useSandbox({
  cells: {},
  roles: ['webhook'],
  nodes: false,
  config,
  apiServerFlags: { project: ['--allow-privileged', '--disable-admission-plugins=Priority'] },
});
const cluster = () => sandbox().project;
const dryRun = { dryRun: true };
const DENIED = 'alice may not get Secret "db"';
const UNREACHABLE = 'failed calling webhook';
const WRITE_WORKLOADS = [
  ...table.all.map(({ group, plural }) =>
    allow('create get patch update', group, `${plural} ${plural}/status`),
  ),
  allow('patch', '', 'pods/ephemeralcontainers'),
];

/** A namespace of its own, where alice has these rights besides writing workloads. */
async function tenant(rights = [], labels = {}) {
  const { namespace } = await freshNamespace(cluster(), { labels });
  const revoke =
    rights.length > 0 ? await grant(cluster(), { user: 'alice', namespace }, ...rights) : undefined;
  return { namespace, at: { namespace, name: 'web' }, revoke };
}

let alice: ReturnType<ReturnType<typeof cluster>['as']>;
beforeAll(async () => {
  const { admin } = cluster();
  const custom = kinds.filter(({ version }) => !version);
  for (const kind of custom) await admin.create(definitions, schemalessDefinition(kind));
  await eventually(() => Promise.all(custom.map((kind) => admin.list(collectionOf(kind)))));
  for (const user of ['alice', OPERATOR]) await grant(cluster(), { user }, ...WRITE_WORKLOADS);
  alice = cluster().as('alice');
});

describe.concurrent('no way round it', () => {
  test.for(kinds)(
    'an unreadable source is refused at each site of $kind in "$group"',
    async (kind, { expect }) => {
      const { namespace } = await tenant();
      // Only CRDs can have ephemeral containers from the start.
      for (const site of SITES.filter(({ path }) => !kind.version || !path.startsWith('ephemeral'))) {
        expect(
          await outcome(alice.create(collectionOf(kind), objectOf(kind, namespace, site.spec('db')), dryRun)),
        ).toContain(
          `${kind.specPath.join('.')}.${site.path}: alice may not get ${site.kind} "db" in namespace "${namespace}"`,
        );
      }
      expect(
        await outcome(alice.create(collectionOf(kind), objectOf(kind, namespace, podSpec()), dryRun)),
      ).toBe('admitted');
    },
  );

  test('an ephemeral container is checked for its own sources, and for those of the Pod that it joins', async ({
    expect,
  }) => {
    const { namespace, at } = await tenant();
    const debug = (name: string, { ephemeralContainers }) =>
      outcome(
        alice.patch(
          pods,
          { namespace, name },
          { spec: { ephemeralContainers } },
          { subresource: 'ephemeralcontainers', dryRun: true },
        ),
      );
    await alice.create(pods, { metadata: at, spec: podSpec() });
    for (const { path, kind, spec } of SITES.filter((site) => site.path.startsWith('ephemeral'))) {
      expect(await debug('web', spec('db'))).toContain(`spec.${path}: alice may not get ${kind} "db"`);
    }
    await cluster().admin.create(pods, { metadata: { namespace, name: 'other' }, spec: podSpec(['db']) });
    const plain = { ephemeralContainers: [{ name: 'debug', image: 'shell' }] };
    expect(await debug('web', plain)).toBe('admitted');
    expect(await debug('other', plain)).toContain(DENIED);
  });

  test("the collector visits every name of a source in the server's own PodSpec", async ({ expect }) => {
    const { components } = await cluster().admin.request({ method: 'GET', path: '/openapi/v3/api/v1' });
    const candidates: string[] = [];
    /** An object with every field set, where each text is its own path. */
    const fill = (schema, path: string): unknown => {
      const pointer = schema.$ref ?? schema.allOf?.[0].$ref;
      if (pointer) return fill(components.schemas[pointer.split('/').pop()], path);
      if (schema.items) return [fill(schema.items, `${path}[0]`)];
      if (schema.properties) {
        return Object.fromEntries(
          Object.entries(schema.properties).map(([name, inner]) => [name, fill(inner, `${path}.${name}`)]),
        );
      }
      if (schema.type !== 'string') return undefined;
      if (/secret|config ?map/i.test(`${path} ${schema.description}`)) candidates.push(path);
      return path;
    };
    const spec = fill({ $ref: 'io.k8s.api.core.v1.PodSpec' }, 'spec');
    const visited = collect(kindNamed('Pod'), { spec }).references.map(({ name }) => name);
    // These mention sources, but name a key, a file, a policy or an image.
    const knowinglySkipped = [
      'KeyRef.key',
      'items[0].key',
      'items[0].path',
      'envFrom[0].prefix',
      'cephfs.secretFile',
      'securityContext.fsGroupChangePolicy',
      'volumes[0].image.reference',
    ];
    const sites = candidates.filter((path) => !knowinglySkipped.some((end) => path.endsWith(end)));
    expect(sites.sort()).toEqual(visited.sort());
    expect(visited.sort()).toEqual(SITES.map(({ path }) => `spec.${path}`).sort());
  });

  test('without the right, a new image is refused while finalizers, scaling and restarts pass', async ({
    expect,
  }) => {
    const { namespace, at } = await tenant();
    await cluster().admin.create(
      deployments,
      deployment(namespace, podSpec(['db']), { finalizers: ['example.com/hold'] }),
    );
    await cluster().admin.create(pods, {
      metadata: at,
      spec: { ...podSpec(['db']), schedulingGates: [{ name: 'example.com/wait' }] },
    });
    const patch = (collection, changes) =>
      outcome(alice.patch(collection, at, edited({}, changes), { strategic: true }));
    const containers = [{ name: 'app', image: 'other' }];
    expect(await patch(deployments, { 'spec.template.spec.containers': containers })).toContain(DENIED);
    expect(await patch(pods, { 'spec.containers': containers })).toContain(DENIED);
    expect(await patch(pods, { 'spec.schedulingGates': null })).toBe('admitted');
    for (const changes of [
      { 'metadata.finalizers': null },
      { 'spec.replicas': 0 },
      { 'spec.template.metadata.annotations[kubectl.kubernetes.io/restartedAt]': 'now' },
      { [`metadata.annotations[${Annotation.observedInput}]`]: '{}' },
    ]) {
      expect(await patch(deployments, changes)).toBe('admitted');
    }
  });

  test.for(['Deployment', 'StatefulSet', 'DaemonSet', 'Job', 'CronJob'])(
    'asking for delivery of a %s is checked, through its status too',
    async (name, { expect }) => {
      const { namespace, at } = await tenant();
      const collection = collectionOf(kindNamed(name));
      await cluster().admin.create(collection, objectOf(kindNamed(name), namespace, podSpec(['db'])));
      const annotate = (key: string, subresource?: string) =>
        outcome(
          alice.patch(collection, at, { metadata: { annotations: { [key]: 'tier=edge' } } }, { subresource }),
        );
      expect(await annotate(Annotation.cells)).toContain(DENIED);
      expect(await annotate(Annotation.cells, 'status')).toContain(DENIED);
      expect(await annotate('example.com/note', 'status')).toBe('admitted');
    },
  );

  test('a borrowed template is followed', async ({ expect }) => {
    const { namespace, at } = await tenant();
    await cluster().admin.create(deployments, deployment(namespace, podSpec(['db'])));
    const rollouts = collectionOf(kindNamed('Rollout'));
    const borrow = (name: string, kind = 'Deployment') => ({
      metadata: at,
      spec: { workloadRef: { apiVersion: 'apps/v1', kind, name } },
    });
    expect(await outcome(alice.create(rollouts, borrow('web')))).toContain(
      'spec.workloadRef: Deployment "web", at spec.template.spec.containers[0]',
    );
    expect(await outcome(alice.create(rollouts, borrow('web', 'DaemonSet')))).toContain('cannot be followed');
    expect(await outcome(alice.create(rollouts, borrow('later')))).toBe('admitted');
    expect(await outcome(alice.patch(rollouts, at, borrow('web')))).toContain(DENIED);
  });

  test('exemption goes by identity, never by ownerReference', async ({ expect }) => {
    const { at } = await tenant();
    const ownerReferences = [
      { apiVersion: 'example.com/v1', kind: 'App', name: 'web', uid: '1', controller: true },
    ];
    const pod = { metadata: { ...at, ownerReferences }, spec: podSpec(['db']) };
    expect(await outcome(cluster().as(OPERATOR).create(pods, pod, dryRun))).toBe('admitted');
    expect(await outcome(alice.create(pods, pod, dryRun))).toContain(DENIED);
  });

  test.for([
    ['one name', [allow('list', '', 'secrets configmaps', ['other'])]],
    ['the other kind', [allow('list', '', 'configmaps')]],
  ])('the right to list %s is not enough', async ([, rights], { expect }) => {
    const { namespace } = await tenant(rights);
    expect(
      await outcome(alice.create(deployments, deployment(namespace, podSpec(['db', 'cache'])), dryRun)),
    ).toContain(DENIED);
  });

  test('a revoked right counts at once, and a denial does not tell whether the source exists', async ({
    expect,
  }) => {
    const { namespace, revoke } = await tenant([allow('get', '', 'secrets', ['db'])]);
    const create = () => outcome(alice.create(deployments, deployment(namespace, podSpec(['db'])), dryRun));
    expect(await create()).toBe('admitted');
    await revoke();
    const whileAbsent = await create();
    await cluster().admin.create(secrets, { metadata: { namespace, name: 'db' } });
    expect(whileAbsent).toContain(DENIED);
    expect(await create()).toBe(whileAbsent);
  });
});

describe.concurrent('no false denial', () => {
  test('what the API server adds to a Pod needs no right, and a look-alike does', async ({ expect }) => {
    const { namespace, at } = await tenant();
    await cluster().admin.patch(
      serviceAccounts,
      { namespace, name: 'default' },
      { imagePullSecrets: [{ name: 'db' }] },
    );
    const create = (spec: object) => alice.create(pods, { metadata: at, spec }, dryRun);
    await eventually(async () => {
      const { spec } = await create(podSpec([], ['mesh-ca']));
      expect(spec).toMatchObject({
        imagePullSecrets: [{ name: 'db' }],
        volumes: [{ name: expect.stringMatching('kube-api-access-') }],
      });
    });
    expect(await outcome(create(podSpec(['db'])))).toContain(DENIED);
    const volumes = [
      { name: 'kube-api-access-abcde', projected: { sources: [{ secret: { name: 'other' } }] } },
    ];
    expect(await outcome(create({ ...podSpec(), volumes }))).toContain('may not get Secret "other"');
  });

  test('the right to list one kind covers it, whether or not the sources exist yet', async ({ expect }) => {
    const { namespace, at } = await tenant([
      allow('list', '', 'secrets'),
      allow('get', '', 'configmaps', ['settings']),
    ]);
    const web = deployment(namespace, podSpec(['a', 'b'], ['settings']));
    expect(await outcome(alice.create(deployments, web, dryRun))).toBe('admitted');
    expect(await cluster().admin.get(deployments, at)).toBeUndefined();
    expect(await outcome(alice.create(deployments, web))).toBe('admitted');
  });

  test('a ReplicaSet keeps working with the annotations that it inherits', async ({ expect }) => {
    const { namespace } = await tenant();
    const annotations = { [Annotation.rollOnChange]: 'true' };
    await alice.create(deployments, deployment(namespace, podSpec(), { annotations }));
    const { metadata } = await eventually(async () => {
      const [set] = await cluster().admin.list(replicaSets, { namespace });
      expect(set?.metadata.annotations).toMatchObject(annotations);
      return set;
    });
    expect(
      await outcome(alice.patch(replicaSets, metadata, { spec: { template: { spec: { hostname: 'a' } } } })),
    ).toBe('admitted');
  });

  test.skipIf(!hasSharedData)(
    'public workloads pass with exactly their named rights, and otherwise have each reference named',
    async ({ expect }) => {
      const { admin } = cluster();
      const [granted, bare] = [await tenant(), await tenant()];
      const lines = readFileSync(sharedData('manifests', 'workloads.jsonl'), 'utf8').trim().split('\n');
      const documents = lines.map((line, index) => {
        const { source, object, references } = JSON.parse(line);
        return {
          source,
          object,
          user: `author-${index}`,
          needed: references.map(parseToken).filter(({ name }) => name !== 'kube-root-ca.crt'),
        };
      });
      const rbac = (kind: string) => resource('rbac.authorization.k8s.io/v1', kind, `${kind.toLowerCase()}s`);
      for (const { object, user, needed } of documents) {
        const metadata = { namespace: granted.namespace, name: user };
        const rules = [
          ...WRITE_WORKLOADS,
          ...needed.map(({ kind, name }) => allow('get', '', `${kind.toLowerCase()}s`, [name])),
        ];
        await admin.create(rbac('Role'), { metadata, rules });
        await admin.create(rbac('RoleBinding'), {
          metadata,
          roleRef: { kind: 'Role', name: user },
          subjects: [{ kind: 'User', name: user }],
        });
        const name = object.kind === 'Pod' && (object.spec.serviceAccountName ?? object.spec.serviceAccount);
        for (const { namespace } of name ? [granted, bare] : [])
          await admin.apply(serviceAccounts, { metadata: { namespace, name } });
      }
      // The authorizer learns of roles and bindings in order, so this waits for all of the above.
      await grant(cluster(), { user: 'last', namespace: granted.namespace }, allow('get', '', 'pods'));

      for (const { source, object, user, needed } of documents) {
        const create = (client, { namespace }) =>
          outcome(
            client.create(
              collectionOf(table.of(object)),
              edited(object, { 'metadata.namespace': namespace }),
              dryRun,
            ),
          );
        const author = cluster().as(user);
        expect(await create(author, granted), source).toBe('admitted');
        author.close();
        const denial = await create(alice, bare);
        expect(denial === 'admitted', source).toBe(needed.length === 0);
        for (const { kind, name } of needed)
          expect(denial, source).toContain(`may not get ${kind} "${name}"`);
      }
    },
  );
});

describe.concurrent('modes and annotations', () => {
  test('warn gives the findings of enforce as warnings, off gives none, and a misspelt mode enforces', async ({
    expect,
  }) => {
    const create = async (mode: string) => {
      const { namespace } = await tenant([], { [Label.mode]: mode });
      const message = `${DENIED} in namespace "${namespace}"; grant it or remove the reference`;
      return {
        message,
        ...(await rawCreate(cluster(), 'alice', deployments, deployment(namespace, podSpec(['db'])))),
      };
    };
    const field = 'spec.template.spec.containers[0].envFrom[0].secretRef.name';
    const [misspelt, warn, off] = await Promise.all(['of', 'warn', 'off'].map(create));
    expect(misspelt.body).toMatchObject({
      code: 422,
      reason: 'Invalid',
      details: {
        kind: 'Deployment',
        name: 'web',
        causes: [{ reason: 'FieldValueForbidden', field, message: misspelt.message }],
      },
    });
    expect(warn).toMatchObject({ code: 201, warnings: [`${field}: ${warn.message}`] });
    expect(off).toMatchObject({ code: 201, warnings: [] });
  });

  test('an administrator, who needs no access check, still hears of a misspelt or misplaced annotation', async ({
    expect,
  }) => {
    const { namespace, at } = await tenant();
    const { admin } = cluster();
    await admin.create(deployments, deployment(namespace, podSpec(['db'])));
    for (const field of [
      'metadata.annotations[refgate.dev/roll-on-chnage]',
      'metadata.labels[refgate.dev/roll-on-change]',
      'spec.template.metadata.annotations[refgate.dev/roll-on-change]',
    ]) {
      expect(await outcome(admin.patch(deployments, at, edited({}, { [field]: 'true' })))).toContain(
        `${field}: `,
      );
    }
  });
});

describe('no lock-out', () => {
  const CONTROLLED = ['Deployment', 'StatefulSet', 'DaemonSet', 'Job', 'CronJob', 'ReplicationController'];

  test('while refgate is stopped, controllers and administrators work, and a tenant waits for its return', async () => {
    const { admin } = cluster();
    const { processes } = sandbox();
    const [{ namespace, at }, network, warned, doomed] = await Promise.all([
      tenant([allow('get', '', 'secrets', ['db'])]),
      tenant([], { [Label.mode]: 'off' }),
      tenant([], { [Label.mode]: 'warn' }),
      tenant(),
    ]);
    await admin.create(resource('v1', 'Node', 'nodes'), { metadata: { name: 'node' } });
    const yearly = { 'spec.schedule': '0 0 1 1 *', 'spec.suspend': true };
    for (const name of CONTROLLED) {
      const object = objectOf(kindNamed(name), namespace, podSpec(['db']), { name: name.toLowerCase() });
      await alice.create(collectionOf(kindNamed(name)), name === 'CronJob' ? edited(object, yearly) : object);
    }
    await alice.create(
      workloads,
      edited(workload({ namespace, secrets: ['db'] }), { 'metadata.finalizers': ['example.com/hold'] }),
    );
    await alice.create(workloads, workload({ namespace: doomed.namespace }));
    const podsOf = async (names: string[]) => {
      const found = await admin.list(pods, { namespace });
      expect([...new Set(found.map(({ metadata }) => metadata.name.split('-')[0]))].sort()).toEqual(
        names.map((name) => name.toLowerCase()).sort(),
      );
      return found;
    };
    const first = await eventually(() => podsOf(CONTROLLED.filter((name) => name !== 'CronJob')));

    await processes.stop('refgate-project');
    for (const set of await admin.list(replicaSets, { namespace }))
      await admin.delete(replicaSets, { namespace, name: set.metadata.name });
    for (const { metadata } of first) await admin.delete(pods, { namespace, name: metadata.name });
    // Having last run two years ago, the CronJob is due at once.
    const cronJob = [collectionOf(kindNamed('CronJob')), { namespace, name: 'cronjob' }] as const;
    const lastScheduleTime = new Date(Date.now() - 730 * 86_400_000).toISOString();
    await admin.patch(...cronJob, { status: { lastScheduleTime } }, { subresource: 'status' });
    await admin.patch(...cronJob, { spec: { suspend: false } });
    await admin.delete(jobs, { namespace, name: 'job' });
    await eventually(async () => {
      const found = await podsOf(CONTROLLED.filter((name) => name !== 'Job'));
      expect(found.filter((pod) => first.some(({ metadata }) => metadata.uid === pod.metadata.uid))).toEqual(
        [],
      );
    });

    const restricted = edited(podSpec(['db']), {
      'containers[0].securityContext': {
        runAsNonRoot: true,
        allowPrivilegeEscalation: false,
        capabilities: { drop: ['ALL'] },
        seccompProfile: { type: 'RuntimeDefault' },
      },
    });
    const pod = (client, where: string) =>
      outcome(client.create(pods, { metadata: { ...at, namespace: where }, spec: restricted }, dryRun));
    for (const open of ['kube-system', 'refgate-system', network.namespace, warned.namespace])
      expect(await pod(alice, open)).toBe('admitted');
    expect(await pod(cluster().as(OPERATOR), namespace)).toBe('admitted');
    const annotations = { [Annotation.rollOnChange]: 'true' };
    expect(
      await outcome(admin.create(deployments, deployment(namespace, podSpec(['db']), { annotations }))),
    ).toBe('admitted');
    expect(await outcome(alice.patch(workloads, at, { metadata: { finalizers: null } }))).toBe('admitted');
    await admin.delete(namespaces, { name: doomed.namespace });
    await eventually(async () => expect(await admin.list(workloads, doomed)).toEqual([]));
    expect(await pod(alice, namespace)).toContain(UNREACHABLE);

    await processes.start('refgate-project');
    await eventually(async () => expect(await pod(alice, namespace)).toBe('admitted'));
  });
});
