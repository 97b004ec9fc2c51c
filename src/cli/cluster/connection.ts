import { setFlagsFromString } from 'node:v8';
import type { ApiResource } from '../../api/resources.ts';
import { type ClientOptions, KubeClient } from '../../kube/client.ts';
import { type CredentialsChoice, loadCredentials } from '../../kube/credentials.ts';
import { hasCode } from '../../kube/errors.ts';
import type { KindTable, WorkloadKind } from '../../references/kinds.ts';
import { servedResource } from '../../references/served.ts';

/** kubectl's flags. */
export interface ClusterFlags extends CredentialsChoice {
  namespace?: string;
  allNamespaces?: boolean;
}

export interface Connection {
  client: KubeClient;
  /** That of `-n`, else the context's. */
  namespace: string;
  /** The namespace to list in: undefined with `-A`. */
  scope: string | undefined;
}

export async function withCluster<T>(
  flags: ClusterFlags,
  work: (connection: Connection) => Promise<T>,
  options?: ClientOptions,
): Promise<T> {
  // V8 would spend 100 ms optimizing undici's WebAssembly parser, and Node waits for that before it exits.
  setFlagsFromString('--no-wasm-tier-up --no-wasm-dynamic-tiering');
  const credentials = await loadCredentials(flags);
  const client = new KubeClient(credentials, options);
  const namespace = flags.namespace || credentials.namespace || 'default';
  try {
    return await work({ client, namespace, scope: flags.allNamespaces ? undefined : namespace });
  } finally {
    client.close();
  }
}

/** Undefined when the user may not read it, or its kind is not installed. */
export async function ifReadable<T>(read: Promise<T>): Promise<T | undefined> {
  try {
    return await read;
  } catch (error) {
    if (hasCode(error, 403, 404)) return undefined;
    throw error;
  }
}

/** Where the API serves each kind of the table. A configured kind that is not installed is left out. */
export async function servedKinds(
  client: KubeClient,
  table: KindTable,
): Promise<{ kind: WorkloadKind; resource: ApiResource }[]> {
  const served = await Promise.all(
    table.all.map(async (kind) => {
      const resource = await servedResource(client, kind);
      return resource ? [{ kind, resource }] : [];
    }),
  );
  return served.flat();
}
