// `npx tsx scripts/record-reviews.ts` rewrites test/admission/fixtures with what a real API server sends.
import { mkdir, rm, writeFile } from 'node:fs/promises';
import { fastify } from 'fastify';
import { webhookConfiguration } from '../src/admission/registration.ts';
import { registrations } from '../src/api/installation.ts';
import { Annotation } from '../src/api/keys.ts';
import { deployments, pods, serviceAccounts, workloadDeployments, workloads } from '../src/api/resources.ts';
import { issueServing, validFor } from '../src/kube/certificates.ts';
import { LOOPBACK } from '../src/sandbox/ports.ts';
import { Sandbox } from '../src/sandbox/sandbox.ts';
import { deployment, deploymentOf, podSpec } from '../test/admission/objects.ts';
import { allow, freshNamespace, grant } from '../test/support/tenancy.ts';
import { workload } from '../test/support/workload.ts';

const folder = new URL('../test/admission/fixtures/', import.meta.url);
const sandbox = await Sandbox.start({ cells: {}, roles: [], controllers: false, nodes: false });
const { project } = sandbox;
const recorder = fastify({
  https: await issueServing(project.authority, [LOOPBACK], validFor(1)),
  forceCloseConnections: true,
});
let last: unknown;
recorder.post<{ Body: { request: { uid: string } } }>('/', async ({ body }) => {
  last = body;
  return {
    apiVersion: 'admission.k8s.io/v1',
    kind: 'AdmissionReview',
    response: { uid: body.request.uid, allowed: true },
  };
});

async function hear(write: () => Promise<unknown>): Promise<unknown> {
  last = undefined;
  await write();
  if (!last) throw new Error('the API server did not call the recorder');
  return last;
}

try {
  const clientConfig = {
    url: await recorder.listen({ host: LOOPBACK, port: 0 }),
    caBundle: btoa(project.authority.cert),
  };
  const { namespace } = await freshNamespace(project, { name: 'shop' });
  const at = { namespace, name: 'web' };
  await project.admin.patch(
    serviceAccounts,
    { namespace, name: 'default' },
    { imagePullSecrets: [{ name: 'registry' }] },
  );
  await grant(project, { user: 'alice', namespace }, allow('*', '*', '*'));
  const alice = project.as('alice', {
    group: 'shop-team',
    extra: { 'iam.miloapis.com/parent-name': 'acme' },
  });

  // With no match conditions, so that the writes which the shipped ones skip are recorded too.
  const { metadata, webhooks = [] } = webhookConfiguration(sandbox.refgate().config);
  await project.admin.create(registrations, {
    metadata,
    webhooks: webhooks.map((webhook) => ({ ...webhook, clientConfig, matchConditions: [] })),
  });
  const web = workload({
    namespace,
    configMaps: ['settings'],
    volumes: [
      {
        name: 'db',
        secret: { secretName: 'db', items: [{ key: 'password', path: 'password', mode: 0o400 }] },
      },
    ],
  });
  await sandbox.processes.waitFor('apiserver-project', () =>
    hear(() => alice.create(workloads, web, { dryRun: true })),
  );

  const badPath = { name: 'db', secret: { secretName: 'db', items: [{ key: 'password', path: 'a/../b' }] } };
  const containers = [{ name: 'app', image: 'registry.example/app:2' }];
  const strategic = true;
  const writes: Record<string, () => Promise<unknown>> = {
    'workload-bad-path': () =>
      alice.create(workloads, workload({ namespace, volumes: [badPath] }), { dryRun: true }),
    'workload-create': () => alice.create(workloads, web),
    'workload-finalizer': () =>
      alice.patch(workloads, at, { metadata: { finalizers: ['example.com/hold'] } }),
    'workload-scale': () =>
      alice.patch(workloads, at, {
        spec: { placements: [{ name: 'main', cityCodes: ['DFW'], scaleSettings: { minReplicas: 3 } }] },
      }),
    'workload-move': () =>
      alice.patch(workloads, at, {
        spec: { placements: [{ name: 'main', cityCodes: ['IAD'], scaleSettings: { minReplicas: 3 } }] },
      }),
    'workloaddeployment-create': () => alice.create(workloadDeployments, deploymentOf(web)),
    'workloaddeployment-expected': () =>
      alice.patch(workloadDeployments, at, {
        metadata: { annotations: { [Annotation.expected]: '["Secret/other"]' } },
      }),
    'deployment-create': () => alice.create(deployments, deployment(namespace, podSpec(['db']))),
    'deployment-image': () =>
      alice.patch(deployments, at, { spec: { template: { spec: { containers } } } }, { strategic }),
    'deployment-restart': () =>
      alice.patch(deployments, at, {
        spec: {
          template: {
            metadata: { annotations: { 'kubectl.kubernetes.io/restartedAt': '2026-01-01T00:00:00Z' } },
          },
        },
      }),
    'deployment-status-cells': () =>
      alice.patch(
        deployments,
        at,
        { metadata: { annotations: { [Annotation.cells]: 'tier=edge' } } },
        { subresource: 'status' },
      ),
    'pod-create': () => alice.create(pods, { metadata: at, spec: podSpec() }),
    'pod-ephemeral': () =>
      alice.patch(
        pods,
        at,
        { spec: { ephemeralContainers: [{ ...podSpec(['db']).containers[0], name: 'debug' }] } },
        { subresource: 'ephemeralcontainers' },
      ),
  };

  await rm(folder, { recursive: true, force: true });
  await mkdir(folder);
  for (const [name, write] of Object.entries(writes)) {
    await writeFile(new URL(`${name}.json`, folder), `${JSON.stringify(await hear(write))}\n`);
  }
  console.log(`recorded ${Object.keys(writes).length} reviews`);
} finally {
  await recorder.close();
  await sandbox.stop();
}
