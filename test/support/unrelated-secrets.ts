import { randomBytes } from 'node:crypto';
import pLimit from 'p-limit';
import { secrets } from '../../src/api/resources.ts';
import type { Cluster } from '../../src/sandbox/cluster.ts';

/** 15,000 Secrets of 6 KB, as `kubectl apply` leaves them: with the data repeated in the metadata. */
export async function createUnrelatedSecrets({ admin }: Cluster, namespace: string): Promise<void> {
  await pLimit(16).map(Array(15_000).keys(), async (index) => {
    const data = { value: randomBytes(6000).toString('base64') };
    const annotations = { 'kubectl.kubernetes.io/last-applied-configuration': JSON.stringify({ data }) };
    await admin.create(secrets, { metadata: { namespace, name: `unrelated-${index}`, annotations }, data });
  });
}
