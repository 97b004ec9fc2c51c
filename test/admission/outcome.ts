import { pathOf } from '../../src/kube/client.ts';
import { ApiError } from '../../src/kube/errors.ts';
import { Transport } from '../../src/kube/transport.ts';
import type { Cluster } from '../../src/sandbox/cluster.ts';

/** `admitted`, or the API server's message. */
export function outcome(write: Promise<unknown>): Promise<string> {
  return write.then(
    () => 'admitted',
    (error) => (error instanceof ApiError ? error.message : Promise.reject(error)),
  );
}

/** A dry-run create, with the whole answer: its code, its body and its warnings. */
export async function rawCreate({ credentials }: Cluster, user: string, collection, object) {
  const identity = await credentials.identity();
  const impersonating = { ...identity, headers: { 'impersonate-user': user } };
  const transport = new Transport({ ...credentials, identity: async () => impersonating }, 1);
  try {
    const path = `${pathOf(collection, { namespace: object.metadata.namespace })}?dryRun=All`;
    const { code, text, headers } = await transport.send({
      method: 'POST',
      path,
      body: JSON.stringify(object),
      timeoutMs: 60_000,
    });
    const warnings = [headers.warning ?? []].flat().map((header) => JSON.parse(header.replace('299 - ', '')));
    return { code, body: JSON.parse(text), warnings };
  } finally {
    transport.close();
  }
}
