import pLimit from 'p-limit';
import { sourceResources } from '../../api/resources.ts';
import {
  keysOf,
  SOURCE_KINDS,
  type SourceId,
  type SourceKind,
  type SourceObject,
  sourceKey,
} from '../../api/sources.ts';
import type { KubeClient } from '../../kube/client.ts';
import type { SourceState } from '../../readiness/verdict.ts';
import { groupBy } from '../grouping.ts';
import { ifReadable } from './connection.ts';

/** A source to look up. Its body is fetched only if some key is required. */
export interface Wanted extends SourceId {
  requiredKeys: readonly string[];
}

/** Past these many sources, paging through a namespace or the cluster costs less than reading each. */
const LIST_NAMESPACE_FROM = 20;
const LIST_CLUSTER_FROM = 500;

/** Drops a source's values. */
export function stateOf(source: SourceObject | undefined): SourceState {
  return source
    ? { found: true, version: source.metadata.resourceVersion ?? '', keys: keysOf(source) }
    : { found: false };
}

/** The state of each source, by `sourceKey`. Those that the user may not read are left out. */
export async function takeInventory(
  client: KubeClient,
  wanted: Iterable<Wanted>,
): Promise<Map<string, SourceState>> {
  const distinct = new Map<string, Wanted>();
  for (const source of wanted) {
    if (!distinct.get(sourceKey(source))?.requiredKeys.length) distinct.set(sourceKey(source), source);
  }
  const states = new Map<string, SourceState>();
  const limit = pLimit(16);
  const note = (source: Wanted, object: SourceObject | undefined): void => {
    const state = stateOf(object);
    states.set(sourceKey(source), state.found && !needsBody(source) ? { ...state, keys: undefined } : state);
  };

  const list = async (kind: SourceKind, sources: Wanted[], namespace?: string): Promise<true> => {
    const selection = { namespace, metadataOnly: !sources.some(needsBody) };
    for await (const { items } of client.pages(sourceResources[kind], selection)) {
      for (const item of items) {
        const source = distinct.get(
          sourceKey({ kind, name: item.metadata.name, namespace: item.metadata.namespace ?? '' }),
        );
        if (source) note(source, item);
      }
    }
    for (const source of sources) if (!states.has(sourceKey(source))) note(source, undefined);
    return true;
  };
  const read = async (source: Wanted): Promise<void> =>
    note(
      source,
      await client.get(sourceResources[source.kind], source, { metadataOnly: !needsBody(source) }),
    );

  const lookUp = async (kind: SourceKind): Promise<void> => {
    const all = [...distinct.values()].filter((source) => source.kind === kind);
    const byNamespace = groupBy(all, ({ namespace }) => namespace);
    if (byNamespace.size > 1 && all.length >= LIST_CLUSTER_FROM && (await ifReadable(list(kind, all))))
      return;
    await Promise.all(
      [...byNamespace].map(async ([namespace, sources]) => {
        if (
          sources.length >= LIST_NAMESPACE_FROM &&
          (await limit(() => ifReadable(list(kind, sources, namespace))))
        )
          return;
        await limit.map(sources, (source) => ifReadable(read(source)));
      }),
    );
  };
  await Promise.all(SOURCE_KINDS.map(lookUp));
  return states;
}

const needsBody = ({ requiredKeys }: Wanted): boolean => requiredKeys.length > 0;
