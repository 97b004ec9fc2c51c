// `npm start`: applies examples/ to the sandbox, shows what becomes of each, and stays up.
import { readFile } from 'node:fs/promises';
import { relative } from 'node:path';
import { loadAll } from 'js-yaml';
import { ConditionType, findCondition, Reason } from '../src/api/conditions.ts';
import { Label } from '../src/api/keys.ts';
import { configMaps, namespaces, secrets, workloads } from '../src/api/resources.ts';
import type { WorkloadStatus } from '../src/api/workload.ts';
import { withSandbox } from '../src/cli/sandbox.ts';
import { type Manifest, resourceOf } from '../src/install/manifest.ts';
import type { KubeClient } from '../src/kube/client.ts';
import { hasCode, messageOf } from '../src/kube/errors.ts';
import type { Sandbox } from '../src/sandbox/sandbox.ts';

const NAMESPACE = 'shop';

async function apply(client: KubeClient, file: string): Promise<void> {
  const text = await readFile(new URL(`../examples/${file}`, import.meta.url), 'utf8');
  for (const manifest of loadAll(text) as Manifest[])
    await client.apply(resourceOf(manifest), manifest, { fieldManager: 'kubectl' });
}

async function showDenial(client: KubeClient, file: string): Promise<void> {
  try {
    await apply(client, file);
  } catch (error) {
    if (!hasCode(error, 422)) throw error;
    console.log(`   denied: ${error.message.replace(/^.*? denied the request: /, '')}`);
    return;
  }
  throw new Error(`${file} was admitted`);
}

/** Waits for the Workload to be Available with every replica, or else held for the given reason. */
function showStatus({ processes, project }: Sandbox, name: string, heldFor?: string): Promise<void> {
  return processes.waitFor('refgate-project', async () => {
    const status: WorkloadStatus =
      (await project.admin.get(workloads, { namespace: NAMESPACE, name }))?.status ?? {};
    const { status: available, reason, message } = findCondition(status, ConditionType.available) ?? {};
    const running = available === 'True' && status.readyReplicas === status.desiredReplicas;
    if (heldFor ? reason !== heldFor : !running) throw new Error(`${name} is still ${reason}`);
    console.log(
      running
        ? `   Available: ${status.readyReplicas} of ${status.desiredReplicas} ready`
        : `   held: ${reason}: ${message}`,
    );
  });
}

async function showCells({ project, clusters }: Sandbox): Promise<void> {
  const home = await project.admin.get(namespaces, { name: NAMESPACE });
  const companions = { namespace: `ns-${home?.metadata.uid}`, labelSelector: Label.companion };
  for (const { name, admin } of clusters.slice(1)) {
    const held: string[] = [];
    for (const collection of [configMaps, secrets])
      for (const { metadata } of await admin.list(collection, companions))
        held.push(`${collection.kind}/${metadata.name}`);
    console.log(`   ${name} holds ${held.join(', ') || 'nothing'}`);
  }
}

async function tour(sandbox: Sandbox): Promise<void> {
  const { admin, kubeconfig } = sandbox.project;
  const alice = sandbox.project.as('alice');
  await apply(admin, 'shop.yaml');
  await sandbox.processes.waitFor('apiserver-project', () => alice.list(workloads, { namespace: NAMESPACE }));

  console.log('\n1. alice references a Secret that she may not read (examples/denied-secret.yaml)');
  await showDenial(alice, 'denied-secret.yaml');

  console.log('\n2. alice gives a file a path outside its volume (examples/denied-path.yaml)');
  await showDenial(alice, 'denied-path.yaml');

  console.log('\n3. alice places a Workload in DFW, with data that she may read (examples/web.yaml)');
  await apply(alice, 'web.yaml');
  console.log('   admitted');
  await showStatus(sandbox, 'web');
  await showCells(sandbox);

  console.log('\n4. alice places one in DFW and IAD before its Secret exists (examples/worker.yaml)');
  await apply(alice, 'worker.yaml');
  await showStatus(sandbox, 'worker', Reason.sourceNotFound);

  console.log('\n5. The Secret is created (examples/queue-secret.yaml)');
  await apply(admin, 'queue-secret.yaml');
  await showStatus(sandbox, 'worker');
  await showCells(sandbox);

  const near = (path: string): string => relative('.', path);
  console.log(`
The sandbox stays up until Ctrl-C. In another terminal, from this folder:

  export KUBECONFIG=${near(kubeconfig)}
  kubectl get workloads -n shop
  npx refgate explain workload/worker -n shop
  kubectl get pods,secrets -A --kubeconfig ${near(sandbox.cluster('dfw').kubeconfig)}

sandbox ready`);
}

console.log('Starting a project cluster and the cells dfw and iad on loopback…');
await withSandbox(process.argv[2] ?? '.sandbox', tour).catch((error) => {
  console.error(`refgate: ${messageOf(error)}`);
  process.exitCode = 1;
});
