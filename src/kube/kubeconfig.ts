import { existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, dirname, join, resolve } from 'node:path';
import type { KubeConfig } from '@kubernetes/client-node/dist/config.js';
import { CORE_SCHEMA, loadAll, mergeTag } from 'js-yaml';
import { CredentialsError } from './errors.ts';

interface RawKubeconfig {
  clusters?: { cluster?: Record<string, unknown> }[];
  users?: { name?: string; user?: Record<string, unknown> }[];
}

/** The fields that make a client run a program or read a local file. */
const HOST_ACCESS = [
  'exec',
  'auth-provider',
  'tokenFile',
  'token-file',
  'client-certificate',
  'client-key',
  'certificate-authority',
];

/** client-node is slow to import, and most commands never need it. */
async function emptyKubeconfig(): Promise<KubeConfig> {
  const { KubeConfig } = await import('@kubernetes/client-node/dist/config.js');
  return new KubeConfig();
}

/** Finds and merges kubeconfigs as kubectl does: the first file to name something wins. */
export async function findKubeconfig(kubeconfig?: string, context?: string): Promise<KubeConfig> {
  const candidates = (process.env.KUBECONFIG || join(homedir(), '.kube', 'config')).split(delimiter);
  const files = kubeconfig ? [kubeconfig] : candidates.filter((file) => existsSync(file));
  if (files.length === 0 && !process.env.KUBERNETES_SERVICE_HOST) {
    throw new CredentialsError('no kubeconfig found; pass --kubeconfig or set KUBECONFIG');
  }
  const merged = await emptyKubeconfig();
  if (files.length === 0) merged.loadFromCluster();
  for (const file of files) {
    if (!existsSync(file)) throw new CredentialsError(`kubeconfig ${file} does not exist; check the path`);
    const one = await load(readFileSync(file, 'utf8'), `kubeconfig ${file}`, dirname(resolve(file)));
    merged.clusters.push(...one.clusters);
    merged.users.push(...one.users);
    merged.contexts.push(...one.contexts);
    merged.currentContext ||= one.currentContext;
  }
  if (context) merged.setCurrentContext(context);
  return merged;
}

/** Reads a kubeconfig that came from a Secret, whose writer need not be trusted with this host. */
export async function parseKubeconfig(text: string, allowHostAccess: boolean): Promise<KubeConfig> {
  const { clusters = [], users = [] } = parseRaw(text, 'the kubeconfig');
  const sections = [...clusters.map((entry) => entry?.cluster), ...users.map((entry) => entry?.user)];
  const field = HOST_ACCESS.find((name) => sections.some((section) => section?.[name]));
  if (field && !allowHostAccess) {
    throw new CredentialsError(
      `the kubeconfig uses "${field}", which runs a command or names a file; embed the credential or set delivery.allowKubeconfigHostAccess`,
    );
  }
  return load(text, 'the kubeconfig', process.cwd());
}

function parseRaw(text: string, origin: string): RawKubeconfig {
  try {
    const raw: RawKubeconfig = loadAll(text, { schema: CORE_SCHEMA.withTags(mergeTag), json: true })[0] ?? {};
    return { ...raw, clusters: [...(raw.clusters ?? [])], users: [...(raw.users ?? [])] };
  } catch {
    throw new CredentialsError(`${origin} is not valid YAML; repair or replace it`);
  }
}

async function load(text: string, origin: string, folder: string): Promise<KubeConfig> {
  const raw = parseRaw(text, origin);
  const config = await emptyKubeconfig();
  try {
    // client-node gets what we parsed and inspected, so that two parsers cannot disagree about it.
    config.loadFromString(JSON.stringify(raw));
  } catch {
    throw new CredentialsError(
      `${origin} has a cluster, user or context that is incomplete; repair or replace it`,
    );
  }
  config.makePathsAbsolute(folder);
  // client-node ignores `tokenFile`, but follows a rotating file that is given to it as a provider.
  config.users = config.users.map((user) => {
    const tokenFile = raw.users?.find(({ name }) => name === user.name)?.user?.tokenFile;
    if (typeof tokenFile !== 'string') return user;
    return {
      ...user,
      token: undefined,
      authProvider: { name: 'tokenFile', config: { tokenFile: resolve(folder, tokenFile) } },
    };
  });
  return config;
}
