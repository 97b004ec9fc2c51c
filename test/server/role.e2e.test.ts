import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Registry } from 'prom-client';
import { Agent, request } from 'undici';
import { expect, onTestFinished, test } from 'vitest';
import { WebhookPath } from '../../src/admission/registration.ts';
import { configOf } from '../../src/api/config/config.ts';
import { REGISTRATION_NAME, registrations } from '../../src/api/installation.ts';
import { Label } from '../../src/api/keys.ts';
import { workloads } from '../../src/api/resources.ts';
import { issueServing, validFor } from '../../src/kube/certificates.ts';
import { parseCredentials } from '../../src/kube/credentials.ts';
import { childScope } from '../../src/runtime/scope.ts';
import { freePort, LOOPBACK } from '../../src/sandbox/ports.ts';
import { webhookRole } from '../../src/server/role.ts';
import { definitions, reviewOf, schemalessDefinition } from '../admission/objects.ts';
import { outcome } from '../admission/outcome.ts';
import { eventually } from '../support/eventually.ts';
import { API_SERVER_ONLY, useSandbox } from '../support/sandbox.ts';
import { allow, grant } from '../support/tenancy.ts';
import { workload } from '../support/workload.ts';

const sandbox = useSandbox({ ...API_SERVER_ONLY, bareClusters: ['other'] });
const admin = () => sandbox().project.admin;
const registration = { name: REGISTRATION_NAME };
const web = workload({ namespace: 'default', secrets: ['db'] });
const NO_TOKEN = 'the caller lacks the token';

async function tempFolder() {
  const folder = await mkdtemp(join(tmpdir(), 'refgate-'));
  onTestFinished(() => rm(folder, { recursive: true }));
  return folder;
}

/** Runs the role in this process, under the shipped ServiceAccount. `ask` calls it as a user would, not as the API server. */
async function startRole(settings = {}) {
  const { authority } = sandbox().project;
  const [port, certDir, pair] = await Promise.all([
    freePort(),
    tempFolder(),
    issueServing(authority, [LOOPBACK], validFor(1)),
  ]);
  await writeFile(join(certDir, 'tls.crt'), pair.cert);
  await writeFile(join(certDir, 'tls.key'), pair.key);
  const config = configOf({
    ...settings,
    webhookServer: { host: LOOPBACK, port, drainSeconds: 0, tls: { certDir } },
  });
  const scope = childScope({ ...sandbox().scope, registry: new Registry() });
  const role = webhookRole({
    config,
    scope,
    replica: 'test',
    credentials: await parseCredentials(await sandbox().refgate().kubeconfig()),
  });
  const running = role.run();
  const dispatcher = new Agent({ connect: { ca: authority.cert } });
  onTestFinished(async () => {
    scope.stop();
    await Promise.all([running, dispatcher.destroy()]);
  });
  await eventually(() => expect(role.ready()).toBe(true));
  const ask = async (review: object, path: string = WebhookPath.workload, signal?: AbortSignal) => {
    const options = {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify(review),
      dispatcher,
      signal,
    };
    const { response } = await (await request(`https://${LOOPBACK}:${port}${path}`, options)).body.json();
    return response.allowed ? 'admitted' : response.status.message;
  };
  return { port, ask };
}

async function register(port: number) {
  await sandbox().refgate().register(port);
  onTestFinished(() => admin().delete(registrations, registration));
  const { webhooks } = await admin().get(registrations, registration);
  const caBundle = btoa(sandbox().project.authority.cert);
  await admin().patch(
    registrations,
    registration,
    { webhooks: webhooks.map(({ name }) => ({ name, clientConfig: { caBundle } })) },
    { strategic: true },
  );
}

/** Waits for a path with a token, other than the one given. */
function registeredPath(former?: string) {
  return eventually(async () => {
    const { webhooks } = await admin().get(registrations, registration);
    const { pathname } = new URL(webhooks[0].clientConfig.url);
    expect(pathname).toMatch(new RegExp(`^${WebhookPath.workload}/[0-9a-f]{32}$`));
    expect(pathname).not.toBe(former);
    return pathname;
  });
}

test("only a caller that knows the registered path learns anything of a user's rights", async () => {
  await grant(sandbox().project, { user: 'reader', namespace: 'default' }, allow('get', '', 'secrets'));
  const { port, ask } = await startRole();
  const about = (path?: string) =>
    Promise.all(['reader', 'nobody'].map((username) => ask(reviewOf(web, { username }), path)));
  const answered = ['admitted', expect.stringContaining('nobody may not get')];
  expect(await about()).toEqual(answered);

  await register(port);
  const path = await registeredPath();
  expect(await about(path)).toEqual(answered);
  for (const guess of [`${WebhookPath.workload}/${'0'.repeat(32)}`, WebhookPath.workload]) {
    const [first, second] = await eventually(async () => {
      const answers = await about(guess);
      expect(answers[0]).toContain(NO_TOKEN);
      return answers;
    });
    expect(second).toBe(first);
  }
  const broken = workload({ namespace: 'default', container: { name: 'Bad' } });
  expect(await ask(reviewOf(broken))).toContain('containers[0].name: "Bad" is not valid');
});

test('no write fails when the manifests are applied again or a replica starts, and the old token lapses', async () => {
  const { port, ask } = await startRole();
  await register(port);
  const first = await registeredPath();
  const bad = workload({ namespace: 'default', cities: [] });
  await eventually(async () =>
    expect(await outcome(admin().create(workloads, bad, { dryRun: true }))).toContain('add a city'),
  );

  const outcomes = new Set<string>();
  let writing = true;
  const stream = (async () => {
    while (writing) outcomes.add(await outcome(admin().create(workloads, web, { dryRun: true })));
  })();
  try {
    await sandbox().refgate().register(port);
    const second = await registeredPath(first);
    await startRole();
    await registeredPath(second);
    await eventually(async () => expect(await ask(reviewOf(web), first)).toContain(NO_TOKEN));
  } finally {
    writing = false;
    await stream;
  }
  expect([...outcomes]).toEqual(['admitted']);
});

test('a call that ends without an answer may have shown its URL to a tenant, so the token is replaced', async () => {
  const { port, ask } = await startRole();
  await register(port);
  const path = await registeredPath();
  await ask(reviewOf(web), path);
  sandbox().processes.freeze('apiserver-project');
  try {
    await expect(ask(reviewOf(web), `${path}?timeout=3s`, AbortSignal.timeout(500))).rejects.toThrow();
    expect(await ask(reviewOf(web), `${path}?timeout=1s`)).toContain('this is temporary');
  } finally {
    sandbox().processes.thaw('apiserver-project');
  }
  await registeredPath(path);
});

test('with several projects, each request is reviewed in its own, and one that names none or an unknown one is denied', async () => {
  const kubeconfigDir = await tempFolder();
  const other = sandbox().cluster('other');
  await writeFile(join(kubeconfigDir, 'acme.kubeconfig'), await sandbox().refgate().kubeconfig());
  await writeFile(
    join(kubeconfigDir, 'other.kubeconfig'),
    await other.userKubeconfig('refgate', ['system:masters']),
  );
  await grant(other, { user: 'bob', namespace: 'default' }, allow('get', '', 'secrets'));
  const { ask } = await startRole({ discovery: { mode: 'milo', kubeconfigDir } });
  const within = (project?: string) =>
    ask(
      reviewOf(web, { username: 'bob', extra: project ? { 'iam.miloapis.com/parent-name': [project] } : {} }),
    );

  await eventually(async () => expect(await within('other')).toBe('admitted'));
  await eventually(async () => expect(await within('acme')).toContain('bob may not get Secret "db"'));
  expect(await within()).toContain('names no project');
  expect(await within('unknown')).toContain('project "unknown" is not served');
  await rm(join(kubeconfigDir, 'other.kubeconfig'));
  await eventually(async () => expect(await within('other')).toContain('is not served'));
});

test("with karmada, cities are those of the hub's Clusters", async () => {
  const hub = sandbox().cluster('other');
  const clusters = {
    apiVersion: 'cluster.karmada.io/v1alpha1',
    group: 'cluster.karmada.io',
    kind: 'Cluster',
    plural: 'clusters',
  };
  await hub.admin.create(definitions, schemalessDefinition(clusters, 'Cluster', 'v1alpha1'));
  await eventually(() =>
    hub.admin.create(clusters, { metadata: { name: 'member', labels: { [Label.city]: 'AMS' } } }),
  );
  const { ask } = await startRole({ delivery: { backend: 'karmada', hubKubeconfig: hub.kubeconfig } });
  const place = (city: string) => ask(reviewOf(workload({ namespace: 'default', cities: [city] })));
  expect(await place('AMS')).toBe('admitted');
  expect(await place('DFW')).toContain('use AMS');
});
