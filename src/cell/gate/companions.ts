import { Annotation, Label } from '../../api/keys.ts';
import { type KubeObject, keyOf } from '../../api/objects.ts';
import { sourceResources } from '../../api/resources.ts';
import {
  keysOf,
  parseToken,
  SOURCE_KINDS,
  type SourceKind,
  type SourceObject,
  tokenOf,
} from '../../api/sources.ts';
import type { KubeClient } from '../../kube/client.ts';
import { Informer } from '../../runtime/informer.ts';
import { type CellContext, isLocal } from '../deployments.ts';
import type { Awaited, Holding } from './decision.ts';

interface Companion extends KubeObject {
  version?: string;
}

/** What data the cell has. It watches metadata, and reads a body only to learn the names of its keys. */
export class Companions {
  readonly #client: KubeClient;
  readonly #caches: Record<SourceKind, Informer<SourceObject, Companion>>;
  /** By cached object, so that a change forgets the keys. */
  readonly #keys = new WeakMap<Companion, Promise<Set<string> | undefined>>();

  constructor({ client, scope, settings }: CellContext) {
    const watch = (kind: SourceKind): Informer<SourceObject, Companion> =>
      new Informer(client, sourceResources[kind], scope, {
        metadataOnly: true,
        labelSelector: isLocal(settings) ? undefined : `${Label.companion}=true`,
        transform: ({ metadata: { namespace, name, resourceVersion, annotations } }): Companion => ({
          metadata: { namespace, name, resourceVersion },
          version: annotations?.[Annotation.sourceVersion],
        }),
      });
    this.#client = client;
    this.#caches = { ConfigMap: watch('ConfigMap'), Secret: watch('Secret') };
  }

  async start(): Promise<void> {
    await Promise.all(SOURCE_KINDS.map((kind) => this.#caches[kind].start()));
  }

  onChange(listener: (namespace: string, token: string) => void): void {
    for (const kind of SOURCE_KINDS) {
      this.#caches[kind].onChange(({ metadata: { namespace = '', name } }) =>
        listener(namespace, tokenOf({ kind, name })),
      );
    }
  }

  async holding(namespace: string, { token, keys: wanted }: Awaited): Promise<Holding | undefined> {
    const { kind, name } = parseToken(token);
    const companion = this.#caches[kind].get(keyOf({ metadata: { namespace, name } }));
    if (!companion || wanted.length === 0) return companion;
    const reading = this.#keys.get(companion) ?? this.#readKeys(kind, companion);
    this.#keys.set(companion, reading);
    const keys = await reading;
    return keys && { version: companion.version, keys };
  }

  async #readKeys(kind: SourceKind, companion: Companion): Promise<Set<string> | undefined> {
    try {
      const body = await this.#client.get(sourceResources[kind], companion.metadata);
      return body && new Set(keysOf(body));
    } catch (error) {
      this.#keys.delete(companion);
      throw error;
    }
  }
}
