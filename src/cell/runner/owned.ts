import { fingerprint } from '../../api/canonical.ts';
import { Label } from '../../api/keys.ts';
import { type KubeObject, keyOf } from '../../api/objects.ts';
import type { ApiResource } from '../../api/resources.ts';
import type { Address, KubeClient } from '../../kube/client.ts';
import { Informer } from '../../runtime/informer.ts';
import type { CellContext } from '../deployments.ts';

/** Two fingerprints: of the content that the runner asked for, and of what the server made of it. */
const STAMP = 'runner.refgate.dev/written';

/**
 * One kind of object that the runner keeps. Defaults and mutating webhooks make a stored object differ from
 * the wanted one, so the two are never compared. The stamp shows instead whether either has changed since the
 * last write. It costs a second write, but only where the server changed the content.
 */
export class Owned<T extends KubeObject> {
  readonly resource: ApiResource<T>;
  readonly cache: Informer<T>;
  readonly #client: KubeClient;
  readonly #content: (object: T) => unknown;

  constructor({ client, scope }: CellContext, resource: ApiResource<T>, content: (object: T) => unknown) {
    this.resource = resource;
    this.cache = new Informer(client, resource, scope, { labelSelector: Label.deploymentUid });
    this.#client = client;
    this.#content = content;
  }

  /** Whatever has this name, which need not be ours. */
  async find(at: Address): Promise<T | undefined> {
    return this.cache.get(keyOf({ metadata: at })) ?? this.#client.get(this.resource, at);
  }

  /** Whether nobody has edited it since the runner wrote it. */
  isIntact(live: T): boolean {
    return live.metadata.annotations?.[STAMP]?.endsWith(`.${fingerprint(this.#content(live))}`) ?? false;
  }

  /** Makes `live`, which must be ours, into `wanted`. `force` is for a field that is no part of the content. */
  async write(wanted: T, live: T | undefined, force = false): Promise<T> {
    const asked = fingerprint(this.#content(wanted));
    const stampOf = (stored: T): string => `${asked}.${fingerprint(this.#content(stored))}`;
    const { labels = {} } = wanted.metadata;
    const upToDate = live?.metadata.annotations?.[STAMP] === (live && stampOf(live));
    const labelled = Object.entries(labels).every(([key, value]) => live?.metadata.labels?.[key] === value);
    if (live && upToDate && labelled && !force) return live;

    const stamp = stampOf(live && upToDate ? live : wanted);
    const metadata = {
      ...wanted.metadata,
      ...live?.metadata,
      labels: { ...live?.metadata.labels, ...labels },
      annotations: { ...live?.metadata.annotations, [STAMP]: stamp },
    };
    let stored = await this.#client[live ? 'replace' : 'create'](this.resource, { ...wanted, metadata });
    this.cache.observe(stored);
    if (stampOf(stored) !== stamp) {
      const patch = { metadata: { uid: stored.metadata.uid, annotations: { [STAMP]: stampOf(stored) } } };
      stored = await this.#client.patch(this.resource, stored.metadata, patch);
      this.cache.observe(stored);
    }
    return stored;
  }

  /** Removes the object of this name that was made for the deployment with this UID, if there is one. */
  async remove(at: Address, isOurs: (live: T) => boolean): Promise<void> {
    const live = this.cache.get(keyOf({ metadata: at }));
    if (live && isOurs(live)) await this.#client.delete(this.resource, { ...at, uid: live.metadata.uid });
  }
}
