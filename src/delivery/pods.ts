import type { KubeObject } from '../api/objects.ts';
import { pods } from '../api/resources.ts';
import { type SourceId, tokenOf } from '../api/sources.ts';
import type { KubeClient } from '../kube/client.ts';
import { collect } from '../references/collect.ts';
import { Multimap } from '../runtime/multimap.ts';

export const UNFINISHED = 'status.phase!=Succeeded,status.phase!=Failed';
export const NOT_STARTED = 'status.phase=Pending';

/** How long after it ends a listing still answers for other copies. */
const REUSE_MS = 50;

/** The Pods in some phases that reference a source, terminating ones included, read past any cache. */
export async function podsUsing(client: KubeClient, source: SourceId, phases: string): Promise<KubeObject[]> {
  return [...(await podsBySource(client, source.namespace, phases)).get(tokenOf(source))];
}

/** Like `podsUsing`, but calls that come together share a listing, so that a mass withdrawal does not list for each copy. */
export class PodCensus {
  readonly #client: KubeClient;
  readonly #listings = new Map<string, Promise<Multimap<string, KubeObject>>>();

  constructor(client: KubeClient) {
    this.#client = client;
  }

  async using(source: SourceId, phases: string): Promise<KubeObject[]> {
    const key = `${source.namespace} ${phases}`;
    const listing =
      this.#listings.get(key) ??
      podsBySource(this.#client, source.namespace, phases).finally(() =>
        setTimeout(() => this.#listings.delete(key), REUSE_MS).unref(),
      );
    this.#listings.set(key, listing);
    return [...(await listing).get(tokenOf(source))];
  }
}

/** Token → the metadata of the Pods that reference it. */
async function podsBySource(
  client: KubeClient,
  namespace: string,
  fieldSelector: string,
): Promise<Multimap<string, KubeObject>> {
  const found = new Multimap<string, KubeObject>();
  for await (const { items } of client.pages(pods, { namespace, fieldSelector })) {
    for (const pod of items) {
      for (const reference of collect({ shape: 'pod', specPath: ['spec'] }, pod).references)
        found.add(tokenOf(reference), { metadata: pod.metadata });
    }
  }
  return found;
}
