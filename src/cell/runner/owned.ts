import { fingerprint } from '../../api/canonical.ts';
import { Label } from '../../api/keys.ts';
import { controllerOf, type KubeObject, keyOf } from '../../api/objects.ts';
import { type ApiResource, workloadDeployments } from '../../api/resources.ts';
import type { KubeClient } from '../../kube/client.ts';
import { Informer } from '../../runtime/informer.ts';
import type { CellContext } from '../deployments.ts';

/** Two fingerprints: of the content that the runner asked for, and of what the server made of it. */
const STAMP = 'runner.refgate.dev/written';

/** A name, and what has it now. */
export interface Slot<T> {
  readonly live?: T;
  /** An object that is in the way. `live` is then absent. */
  readonly foreign?: T;
}

/**
 * One kind of object that the runner keeps. Defaults and mutating webhooks make a stored object differ from
 * the wanted one, so the two are never compared. The stamp shows instead whether either has changed since the
 * last write. It costs a second write, but only where the server changed the content.
 */
export class Owned<T extends KubeObject> {
  readonly cache: Informer<T>;
  readonly #client: KubeClient;
  readonly #resource: ApiResource<T>;
  readonly #content: (object: T) => unknown;

  constructor({ client, scope }: CellContext, resource: ApiResource<T>, content: (object: T) => unknown) {
    this.cache = new Informer(client, resource, scope, { labelSelector: Label.deploymentUid });
    this.#client = client;
    this.#resource = resource;
    this.#content = content;
  }

  /** The owner's object of this name, from the cache. */
  get(owner: KubeObject, name: string): T | undefined {
    return slotOf(owner, this.cache.get(keyOf({ metadata: { ...owner.metadata, name } }))).live;
  }

  /**
   * Asks the server about a name that is not cached, since a foreign object lacks the runner's label.
   * What a deleted namesake left is deleted here, because the garbage collector can miss it across an outage.
   */
  async find(owner: KubeObject, name: string): Promise<Slot<T>> {
    const at = { namespace: owner.metadata.namespace, name };
    const cached = this.cache.get(keyOf({ metadata: at }));
    if (cached && isPredecessors(cached, owner) && !cached.metadata.deletionTimestamp)
      await this.#client.delete(this.#resource, cached.metadata);
    return slotOf(owner, cached ?? (await this.#client.get(this.#resource, at)));
  }

  /** Whether nobody has edited it since the runner wrote it. */
  isIntact(live: T): boolean {
    return live.metadata.annotations?.[STAMP]?.endsWith(`.${fingerprint(this.#content(live))}`) ?? false;
  }

  /** Makes `live` into `wanted`. `force` is for a field that is no part of the content. */
  async write(wanted: T, live: T | undefined, force = false): Promise<void> {
    const asked = fingerprint(this.#content(wanted));
    const stampOf = (stored: T): string => `${asked}.${fingerprint(this.#content(stored))}`;
    const { labels = {} } = wanted.metadata;
    const upToDate = live !== undefined && live.metadata.annotations?.[STAMP] === stampOf(live);
    const labelled = Object.entries(labels).every(([key, value]) => live?.metadata.labels?.[key] === value);
    if (upToDate && labelled && !force) return;

    const stamp = stampOf(upToDate ? live : wanted);
    const metadata = {
      ...wanted.metadata,
      ...live?.metadata,
      labels: { ...live?.metadata.labels, ...labels },
      annotations: { ...live?.metadata.annotations, [STAMP]: stamp },
    };
    const stored = await this.#client[live ? 'replace' : 'create'](this.#resource, { ...wanted, metadata });
    this.cache.observe(stored);
    if (stampOf(stored) === stamp) return;
    const patch = { metadata: { uid: stored.metadata.uid, annotations: { [STAMP]: stampOf(stored) } } };
    this.cache.observe(await this.#client.patch(this.#resource, stored.metadata, patch));
  }

  async remove(owner: KubeObject, name: string): Promise<void> {
    const { namespace, uid } = this.get(owner, name)?.metadata ?? {};
    if (uid) await this.#client.delete(this.#resource, { namespace, name, uid });
  }
}

function slotOf<T extends KubeObject>(owner: KubeObject, found: T | undefined): Slot<T> {
  return found && controllerOf(found)?.uid !== owner.metadata.uid ? { foreign: found } : { live: found };
}

/** Whether the object belongs to an earlier deployment of the same name. */
export function isPredecessors(object: KubeObject, { metadata }: KubeObject): boolean {
  const owner = controllerOf(object);
  return (
    owner?.kind === workloadDeployments.kind && owner.name === metadata.name && owner.uid !== metadata.uid
  );
}
