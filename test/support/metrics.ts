import { Transport } from '../../src/kube/transport.ts';
import type { Cluster } from '../../src/sandbox/cluster.ts';

export interface Sample {
  labels: Record<string, string>;
  value: number;
}

const WRITE_VERBS = ['POST', 'PUT', 'PATCH', 'APPLY', 'DELETE', 'DELETECOLLECTION'];

/** The samples of one metric in Prometheus' text format. */
export function samplesOf(text: string, metric: string): Sample[] {
  return [...text.matchAll(new RegExp(`^${metric}(?:\\{(.*)\\})? (\\S+)$`, 'gm'))].map(
    ([, labels = '', value]) => ({
      labels: Object.fromEntries(
        [...labels.matchAll(/(\w+)="((?:[^"\\]|\\.)*)"/g)].map(([, name, label]) => [name, label]),
      ),
      value: Number(value),
    }),
  );
}

export async function apiServerSamples({ credentials }: Cluster, metric: string): Promise<Sample[]> {
  const transport = new Transport(credentials, 1);
  try {
    const { text } = await transport.send({
      method: 'GET',
      path: '/metrics',
      accept: 'text/plain',
      timeoutMs: 30_000,
    });
    return samplesOf(text, metric);
  } finally {
    transport.close();
  }
}

/**
 * Starts counting write requests, refused ones included. The returned function gives the counts so far,
 * such as `{ secrets: 1, 'pods/status': 2 }`. Dry runs and reviews store nothing, and are left out.
 */
export async function countWrites(cluster: Cluster): Promise<() => Promise<Record<string, number>>> {
  const totals = async () => {
    const counts: Record<string, number> = {};
    for (const { labels, value } of await apiServerSamples(cluster, 'apiserver_request_total')) {
      const { verb = '', resource = '', subresource, dry_run } = labels;
      if (!WRITE_VERBS.includes(verb) || dry_run || resource.endsWith('reviews') || subresource === 'token')
        continue;
      const key = subresource ? `${resource}/${subresource}` : resource;
      counts[key] = (counts[key] ?? 0) + value;
    }
    return counts;
  };
  const before = await totals();
  return async () => {
    const since = Object.entries(await totals()).map(
      ([key, count]) => [key, count - (before[key] ?? 0)] as const,
    );
    return Object.fromEntries(since.filter(([, count]) => count > 0));
  };
}
