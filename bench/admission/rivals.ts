// Starts the webhooks that refgate is measured against, each as a process of the sandbox.
import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { namespaces } from '../../src/api/resources.ts';
import { issueServing, validFor } from '../../src/kube/certificates.ts';
import { freePort, LOOPBACK } from '../../src/sandbox/ports.ts';
import type { Sandbox } from '../../src/sandbox/sandbox.ts';
import {
  definitions,
  deployment,
  podSpec,
  reviewOf,
  schemalessDefinition,
} from '../../test/admission/objects.ts';
import { load } from './load.ts';

const PEPR = 'pepr@1.1.4';
const PEPR_MODULE = `
const { a, Capability, PeprModule } = require('pepr');
const capability = new Capability({ name: 'bench', description: 'Admits every Deployment.' });
capability.When(a.Deployment).IsCreated().Validate((request) => request.Approve());
const pepr = { uuid: 'bench', onError: 'reject', alwaysIgnore: { namespaces: [] } };
new PeprModule({ description: '', pepr }, [capability], { deferStart: true })
  .start({ host: '${LOOPBACK}', port: Number(process.env.PORT) });
`;

/** Resolves with the server's origin once `path` admits. Its certificate is signed by the cluster's CA. */
async function start(
  sandbox: Sandbox,
  name: string,
  args: string[],
  path: string,
  env: Record<string, string>,
): Promise<string> {
  const { project } = sandbox;
  const { cert, key } = await issueServing(project.authority, [LOOPBACK], validFor(1));
  const port = await freePort();
  const origin = `https://${LOOPBACK}:${port}`;
  await sandbox.processes.run(name, {
    command: process.execPath,
    args,
    env: {
      ...env,
      PORT: String(port),
      SSL_CERT_PATH: await project.writeFile(`${name}.crt`, cert),
      SSL_KEY_PATH: await project.writeFile(`${name}.key`, key),
    },
    probe: () =>
      load({ url: origin + path, ca: project.authority.cert }, reviewOf(deployment('default', podSpec())), {
        requests: 1,
        connections: 1,
      }),
  });
  return origin;
}

/** They review under refgate's own ServiceAccount, so that the API server treats both alike. */
export async function startBaselines(sandbox: Sandbox): Promise<string> {
  const KUBECONFIG = await sandbox.project.writeFile(
    'baselines.kubeconfig',
    await sandbox.refgate().kubeconfig(),
  );
  const script = fileURLToPath(new URL('baselines.ts', import.meta.url));
  return start(sandbox, 'baselines', ['--import', 'tsx', script], '/bare', { KUBECONFIG });
}

/** Installs Pepr into a cache, since only this benchmark needs it, and resolves with its webhook's URL. */
export async function startPepr(sandbox: Sandbox): Promise<string> {
  const folder = join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'refgate', PEPR);
  const script = join(folder, 'module.cjs');
  if (!existsSync(script)) {
    await mkdir(folder, { recursive: true });
    await promisify(execFile)('npm', [
      'install',
      '--prefix',
      folder,
      '--ignore-scripts',
      '--legacy-peer-deps',
      PEPR,
    ]);
  }
  await writeFile(script, PEPR_MODULE);
  // Pepr serves nothing until it has found its store.
  const { admin, kubeconfig } = sandbox.project;
  const stores = { apiVersion: 'pepr.dev/v1', group: 'pepr.dev', kind: 'PeprStore', plural: 'peprstores' };
  await admin.create(namespaces, { metadata: { name: 'pepr-system' } });
  await admin.create(definitions, schemalessDefinition(stores));
  await sandbox.processes.waitFor('apiserver-project', () => admin.list(stores));
  const path = '/validate/bench';
  return (
    (await start(sandbox, 'pepr', [script], path, { KUBECONFIG: kubeconfig, PEPR_API_PATH: 'bench' })) + path
  );
}
