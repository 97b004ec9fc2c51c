import { Reason } from '../../api/conditions.ts';
import type { Namespace } from '../../api/objects.ts';
import { referencedByRecord } from '../../api/records.ts';
import { sourceResources } from '../../api/resources.ts';
import type { SourceId, SourceKind, SourceObject } from '../../api/sources.ts';
import { isOlder } from '../../kube/versions.ts';
import type { Claim, Companion, Destination } from '../../resolver/ports.ts';
import { exportBan } from '../../resolver/reading.ts';
import { Multimap } from '../../runtime/multimap.ts';
import { Priority } from '../../runtime/queue.ts';
import type { Order } from '../fleet.ts';
import { NOT_STARTED, PodCensus, UNFINISHED } from '../pods.ts';
import { type Copy, digestOf, planCopy, recogniseCopy, versionOf } from './companion-copy.ts';
import type { Demand } from './demand.ts';
import { Mirror, type Remote, type Step } from './mirror.ts';
import { mappedName, type RemoteNamespaces } from './remote-namespaces.ts';

/** What the mirrors of one cell or hub share. */
export interface Site {
  readonly remote: Remote;
  readonly demand: Demand;
  readonly namespaces: RemoteNamespaces;
  /** False for a hub. */
  readonly runsPods: boolean;
  /** Whether a consumer in this project namespace, bound for this destination, is placed here. */
  serves(destination: Destination, namespace: Namespace): boolean;
  /** Whether the WorkloadDeployment at this key is still here, though it is to go. */
  isLeaving(key: string): boolean;
  /** Tells a consumer that its standing may have changed. */
  notify(consumer: string): void;
}

/** Claims come and go in bursts, and a copy that is otherwise right can wait for the burst to end. */
const CLAIM_DELAY_MS = 100;
const LINGER_RECHECK_MS = 3000;
const STARTING_RECHECK_MS = 250;
/** How long Pods that are about to start may put off the removal of a copy that nobody claims. */
const STARTING_GRACE_MS = 15_000;

/** The ConfigMap or Secret companions on one cell or hub. Keys are `<namespace there>/<name>`. */
export class CompanionMirror {
  readonly mirror: Mirror<SourceObject, Copy>;
  readonly #kind: SourceKind;
  readonly #site: Site;
  readonly #pods: PodCensus;
  /** The consumers that wait for each copy to change. The others need not hear of it. */
  readonly #waiting = new Multimap<string, string>();
  /** When each copy that waits for such Pods lost its last claim. */
  readonly #unclaimedAt = new Map<string, number>();

  constructor(kind: SourceKind, site: Site) {
    this.#kind = kind;
    this.#site = site;
    this.#pods = new PodCensus(site.remote.client);
    this.mirror = new Mirror(site.remote, {
      resource: sourceResources[kind],
      conflict: Reason.companionConflict,
      recognise: (object) => recogniseCopy(site.remote.projectId, object),
      plan: (key, existing) => this.#plan(key, existing),
      prepare: (namespace) => site.namespaces.prepare(namespace),
      changed: (key, cause) => {
        this.#wake(key);
        if (cause === 'problem')
          for (const consumer of this.#lookUp(key).claims.keys()) site.notify(consumer);
      },
    });
  }

  /** Queues the copies that a companion has, or may need, here. */
  sync(companion: Companion): void {
    const { cache, queue } = this.mirror;
    const origin = this.#site.demand.view.namespace(companion.namespace);
    for (const namespace of origin ? [mappedName(origin), companion.namespace] : []) {
      const key = `${namespace}/${companion.name}`;
      const copy = cache.get(key);
      if (!copy) {
        const possible = namespace !== companion.namespace || this.#site.namespaces.accepts(namespace);
        if (possible) queue.add(key, Priority.normal);
      } else if (
        companion.withdrawn ||
        (companion.latest && copy.digest !== digestOf(companion.latest.content))
      ) {
        queue.add(key, Priority.urgent);
      } else {
        queue.addAfter(key, CLAIM_DELAY_MS, Priority.low);
      }
    }
  }

  /** Whether an order still waits for this copy. If so, its consumer hears when the copy changes. */
  lacks(key: string, source: SourceId, { consumer, latest }: Order): boolean {
    const copy = this.mirror.cache.get(key);
    const companion = this.#site.demand.companion(source);
    const behind = latest && companion?.latest && copy?.digest !== digestOf(companion.latest.content);
    if (copy && !behind && !isOlder(versionOf(copy), companion?.claims.get(consumer)?.minVersion))
      return false;
    this.#waiting.add(key, consumer);
    return true;
  }

  /** Whether a copy that nobody claims is still here. If so, the consumer hears when it changes. */
  remains(key: string, consumer: string): boolean {
    const present = this.mirror.cache.get(key) !== undefined;
    if (present) this.#waiting.add(key, consumer);
    // A create may be under way, which the cache does not show yet.
    return (present || this.mirror.queue.has(key)) && !this.#isClaimed(key);
  }

  #wake(key: string): void {
    for (const consumer of this.#waiting.get(key)) {
      this.#waiting.delete(key, consumer);
      this.#site.notify(consumer);
    }
  }

  /** The source behind a key, and which destinations may put a copy there. */
  #locate(key: string): { source: SourceId; applies(destination: Destination): boolean } {
    const { namespaces, demand, serves } = this.#site;
    const [namespace = '', name = ''] = key.split('/');
    const mapped = namespaces.origin(namespace);
    const origin = mapped ?? (namespaces.accepts(namespace) ? demand.view.namespace(namespace) : undefined);
    return {
      source: { kind: this.#kind, namespace: origin?.metadata.name ?? namespace, name },
      applies: (destination) =>
        origin !== undefined &&
        'city' in destination === (mapped !== undefined) &&
        serves(destination, origin),
    };
  }

  #isClaimed(key: string): boolean {
    const { source, applies } = this.#locate(key);
    for (const { destination } of this.#site.demand.companion(source)?.claims.values() ?? [])
      if (applies(destination)) return true;
    return false;
  }

  #lookUp(key: string): { companion: Companion; claims: Map<string, Claim> } {
    const { source, applies } = this.#locate(key);
    const companion = this.#site.demand.companion(source) ?? this.#unclaimed(source);
    return {
      companion,
      claims: new Map([...companion.claims].filter(([, { destination }]) => applies(destination))),
    };
  }

  /** Nobody reads an unclaimed source, but its metadata still tells whether a lingering copy must go. */
  #unclaimed(source: SourceId): Companion {
    const outline = this.#site.demand.view.source(source);
    return {
      ...source,
      claims: new Map(),
      latest: undefined,
      withdrawn: !outline || exportBan(outline) !== undefined,
    };
  }

  async #plan(key: string, existing: Copy | undefined): Promise<Step<SourceObject>> {
    if (existing && (await this.#feedsStartingPod(key, existing)))
      return { keep: true, requeueAfterMs: STARTING_RECHECK_MS };
    this.#unclaimedAt.delete(key);
    const lingering = existing ? await this.#lingering(key, existing) : [];
    const { companion, claims } = this.#lookUp(key);
    if (claims.size === 0 && !existing) this.#wake(key);
    const { projectId } = this.#site.remote;
    const step = planCopy({
      projectId,
      namespace: key.slice(0, key.indexOf('/')),
      companion,
      claims,
      lingering,
      existing,
    });
    return claims.size === 0 && lingering.length > 0 ? { ...step, requeueAfterMs: LINGER_RECHECK_MS } : step;
  }

  /**
   * A Pod that is past the gate must not find its data gone. More can pass until their deployment
   * has left, and a node may try to start one until the Pod itself has gone.
   */
  async #feedsStartingPod(key: string, existing: Copy): Promise<boolean> {
    const { runsPods, namespaces, isLeaving } = this.#site;
    const [namespace = '', name = ''] = key.split('/');
    if (
      !runsPods ||
      !namespaces.origin(namespace) ||
      this.#isClaimed(key) ||
      this.#lookUp(key).companion.withdrawn
    )
      return false;
    const since = this.#unclaimedAt.get(key) ?? performance.now();
    this.#unclaimedAt.set(key, since);
    if (performance.now() - since > STARTING_GRACE_MS) return false;
    const users = referencedByRecord.read(existing) ?? [];
    if (users.some((user) => isLeaving(namespace + user.slice(user.indexOf('/'))))) return true;
    return (await this.#pods.using({ kind: this.#kind, namespace, name }, NOT_STARTED)).length > 0;
  }

  /**
   * Native workloads that dropped the reference but are still placed here, while a Pod uses the copy.
   * That only keeps a copy as it is, so a cell cannot draw new data by running a Pod.
   */
  async #lingering(key: string, existing: Copy): Promise<string[]> {
    const { demand, namespaces } = this.#site;
    if (!namespaces.accepts(existing.metadata.namespace ?? '')) return [];
    const { source, applies } = this.#locate(key);
    const former = (referencedByRecord.read(existing) ?? []).filter((consumer) => {
      const destination = demand.placements.get(consumer);
      return destination && applies(destination) && !demand.companion(source)?.claims.has(consumer);
    });
    return former.length > 0 && (await this.#pods.using(source, UNFINISHED)).length > 0 ? former : [];
  }
}
