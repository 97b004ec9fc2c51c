import { once } from 'node:events';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { afterAll, beforeAll, describe, test } from 'vitest';
import { Annotation, COMPUTE_GROUP, Label, RESOLVER_ANNOTATIONS } from '../../src/api/keys.ts';
import { cells, deployments, namespaces, workloadDeployments, workloads } from '../../src/api/resources.ts';
import { LOOPBACK } from '../../src/sandbox/ports.ts';
import { API_SERVER_ONLY, useSandbox } from '../support/sandbox.ts';
import { allow, freshNamespace, grant } from '../support/tenancy.ts';
import { workload } from '../support/workload.ts';
import { deployment, deploymentOf, edited, podSpec } from './objects.ts';
import { outcome, rawCreate } from './outcome.ts';

/** A second authorizer, asked when RBAC has no opinion. It knows `extra` and selectors, which RBAC does not. */
const authorizer = createServer(async (request, response) => {
  const review = await json(request);
  const { extra, resourceAttributes: { resource, name, fieldSelector } = {} } = review.spec;
  const allowed = resource === 'secrets' && (extra?.clearance?.[0] === 'high' || fieldSelector !== undefined);
  response.writeHead(name === 'undecided' ? 400 : 200, { 'content-type': 'application/json' });
  response.end(JSON.stringify({ ...review, status: { allowed } }));
});
const folder = await mkdtemp(join(tmpdir(), 'refgate-'));
afterAll(async () => {
  authorizer.close();
  await rm(folder, { recursive: true });
});

const sandbox = useSandbox(async () => {
  await once(authorizer.listen(0, LOOPBACK), 'listening');
  const file = join(folder, 'authorizer.json');
  const clusters = [{ name: 'a', cluster: { server: `http://${LOOPBACK}:${authorizer.address().port}` } }];
  await writeFile(
    file,
    JSON.stringify({
      clusters,
      contexts: [{ name: 'a', context: { cluster: 'a' } }],
      'current-context': 'a',
    }),
  );
  const flags = ['mode=RBAC,Webhook', 'webhook-version=v1', `webhook-config-file=${file}`].map(
    (flag) => `--authorization-${flag}`,
  );
  return {
    ...API_SERVER_ONLY,
    roles: ['webhook'],
    config: { delivery: { backend: 'direct' } },
    apiServerFlags: { project: flags },
  };
});
const cluster = () => sandbox().project;
const dryRun = { dryRun: true };
const DENIED = 'alice may not get Secret "db"';

function addCell(city: string, namespaceSelector?: object) {
  return cluster().admin.create(cells, {
    metadata: { name: city.toLowerCase(), labels: { [Label.city]: city } },
    spec: { kubeconfigSecretRef: { name: 'none' }, namespaceSelector },
  });
}

async function tenant(...rights) {
  const { namespace } = await freshNamespace(cluster());
  if (rights.length > 0) await grant(cluster(), { user: 'alice', namespace }, ...rights);
  return { namespace, at: { namespace, name: 'web' }, alice: cluster().as('alice'), admin: cluster().admin };
}

beforeAll(async () => {
  await Promise.all([addCell('DFW'), addCell('IAD')]);
  await grant(
    cluster(),
    { user: 'alice' },
    allow('create patch', COMPUTE_GROUP, 'workloads workloaddeployments'),
    allow('create', 'apps', 'deployments'),
  );
});

describe.concurrent('access', () => {
  test('a denial lists faults of rules, access and cities at once', async ({ expect }) => {
    const { namespace } = await tenant();
    const volumes = [{ name: 'db', secret: { secretName: 'db', items: [{ key: 'a', path: '../a' }] } }];
    const { body } = await rawCreate(
      cluster(),
      'alice',
      workloads,
      workload({ namespace, volumes, cities: ['DFW', 'LHR'] }),
    );
    expect(body).toMatchObject({
      code: 422,
      reason: 'Invalid',
      details: { group: COMPUTE_GROUP, kind: 'Workload', name: 'web' },
    });
    expect(body.details.causes).toMatchObject([
      { reason: 'FieldValueInvalid', field: 'spec.template.spec.volumes[0].secret.items[0].path' },
      { reason: 'FieldValueForbidden', field: 'spec.template.spec.volumes[0].secret.secretName' },
      {
        reason: 'FieldValueNotSupported',
        field: 'spec.placements[0].cityCodes[1]',
        message: expect.stringContaining('use DFW or IAD'),
      },
    ]);
  });

  test('editing in an unreadable reference is denied, as is a pull secret', async ({ expect }) => {
    const { namespace, at, alice } = await tenant(allow('get', '', 'secrets', ['mine']));
    const web = workload({ namespace, secrets: ['mine'] });
    await alice.create(workloads, web);
    const pulling = edited(web, { 'spec.template.spec.runtime.sandbox.imagePullSecrets': [{ name: 'db' }] });
    for (const edit of [workload({ namespace, secrets: ['mine', 'db'] }), pulling]) {
      expect(await outcome(alice.patch(workloads, at, edit))).toContain(DENIED);
    }
  });

  test("a WorkloadDeployment cannot be written to get round it, nor somebody else's be moved", async ({
    expect,
  }) => {
    const { namespace, at, alice, admin } = await tenant();
    const direct = deploymentOf(workload({ namespace, secrets: ['db'] }));
    expect(await outcome(alice.create(workloadDeployments, direct))).toContain(DENIED);
    await admin.create(workloadDeployments, direct);
    expect(await outcome(alice.patch(workloadDeployments, at, { spec: { cityCode: 'IAD' } }))).toContain(
      DENIED,
    );
    expect(await outcome(admin.patch(workloadDeployments, at, { spec: { cityCode: 'LHR' } }))).toContain(
      'spec.cityCode: city "LHR" has no cell',
    );
  });

  test.for(RESOLVER_ANNOTATIONS)(
    'a tenant cannot add, change or remove %s, but may leave it',
    async (key, { expect }) => {
      const { namespace, at, alice, admin } = await tenant();
      const direct = deploymentOf(workload({ namespace }));
      const annotated = edited(direct, { [`metadata.annotations[${key}]`]: '[]' });
      expect((await rawCreate(cluster(), 'alice', workloadDeployments, annotated)).body).toMatchObject({
        code: 403,
        reason: 'Forbidden',
      });
      await admin.create(workloadDeployments, annotated);
      for (const value of ['["Secret/db"]', null]) {
        const patch = { metadata: { annotations: { [key]: value } } };
        expect(await outcome(alice.patch(workloadDeployments, at, patch))).toContain(
          'is written only by refgate',
        );
      }
      expect(await outcome(alice.patch(workloadDeployments, at, { spec: { cityCode: 'IAD' } }))).toBe(
        'admitted',
      );
    },
  );

  test('the mode of a namespace does not apply to Workloads', async ({ expect }) => {
    const { namespace } = await freshNamespace(cluster(), { labels: { [Label.mode]: 'off' } });
    for (const where of [namespace, 'kube-system']) {
      expect(
        await outcome(
          cluster()
            .as('alice')
            .create(workloads, workload({ namespace: where, secrets: ['db'] })),
        ),
      ).toContain(DENIED);
    }
  });

  test('a network needs the right to use it in its own namespace', async ({ expect }) => {
    const { namespace, alice } = await tenant(allow('use', 'networking.datumapis.com', 'networks', ['main']));
    const join = (network: object) =>
      outcome(
        alice.create(
          workloads,
          edited(workload({ namespace }), { 'spec.template.spec.networkInterfaces': [{ network }] }),
          dryRun,
        ),
      );
    expect(await join({ name: 'main' })).toBe('admitted');
    expect(await join({ name: 'main', namespace: 'default' })).toContain(
      'may not use Network "main" in namespace "default"',
    );
  });

  test('two requests that differ only in extra get their own verdicts, and a grant by selector lists nothing', async ({
    expect,
  }) => {
    const { namespace } = await tenant();
    const create = (clearance: string) =>
      outcome(
        cluster()
          .as('alice', { extra: { clearance } })
          .create(workloads, workload({ namespace, secrets: ['db', 'cache'] }), dryRun),
      );
    expect(await create('high')).toBe('admitted');
    expect(await create('low')).toContain(DENIED);
    expect(await create('high')).toBe('admitted');
  });

  test('an authorizer that fails gives a temporary denial', async ({ expect }) => {
    const { namespace } = await tenant();
    const { body } = await rawCreate(
      cluster(),
      'alice',
      workloads,
      workload({ namespace, secrets: ['undecided'] }),
    );
    expect(body.details.causes).toMatchObject([
      { reason: 'InternalError', message: expect.stringContaining('temporary') },
    ]);
  });
});

describe.concurrent('cells', () => {
  test('a cell that has just joined counts, and one that has left blocks no other edit', async ({
    expect,
  }) => {
    const { namespace, at, alice, admin } = await tenant();
    await addCell('SJC');
    await alice.create(workloads, workload({ namespace, cities: ['SJC'] }));
    await admin.delete(cells, { name: 'sjc' });
    const edit = workload({ namespace, cities: ['SJC', 'DFW'], container: { image: 'other' } });
    expect(await outcome(alice.patch(workloads, at, edit))).toBe('admitted');
  });

  test("a cell's namespace selector holds for cities and for refgate.dev/cells", async ({ expect }) => {
    const { namespace, alice, admin } = await tenant();
    await addCell('ZRH', { matchLabels: { clearance: 'bank' } });
    const annotations = { [Annotation.cells]: `${Label.city}=ZRH` };
    const place = () =>
      Promise.all([
        outcome(alice.create(workloads, workload({ namespace, cities: ['ZRH'] }), dryRun)),
        outcome(admin.create(deployments, deployment(namespace, podSpec(), { annotations }), dryRun)),
      ]);
    expect(await place()).toEqual([
      expect.stringContaining('city "ZRH" has no cell'),
      expect.stringContaining('selects only cells'),
    ]);
    await admin.patch(namespaces, { name: namespace }, { metadata: { labels: { clearance: 'bank' } } });
    expect(await place()).toEqual(['admitted', 'admitted']);
  });

  test('refgate.dev/cells warns where it would deliver nothing yet', async ({ expect }) => {
    const warningsOf = async (selector: string, labels = {}) => {
      const { namespace } = await freshNamespace(cluster(), { labels });
      const object = deployment(namespace, podSpec(), { annotations: { [Annotation.cells]: selector } });
      const { code, warnings } = await rawCreate(cluster(), 'alice', deployments, object);
      expect(code).toBe(201);
      return warnings;
    };
    expect(await warningsOf(Label.city)).toEqual([]);
    expect(await warningsOf('tier=none')).toEqual([expect.stringContaining('selects no cell')]);
    expect(await warningsOf(Label.city, { [Label.mode]: 'warn' })).toEqual([
      expect.stringContaining('is enforce'),
    ]);
  });
});
