import { type KubeObject, keyOf } from '../api/objects.ts';
import type { Collection, KubeClient, Selection, WatchEvent } from '../kube/client.ts';
import { hasCode, messageOf } from '../kube/errors.ts';
import { isOlder } from '../kube/versions.ts';
import { runtimeMetrics, watchesOf } from './metrics.ts';
import { Multimap } from './multimap.ts';
import { backoffMs, childScope, pause, type Scope } from './scope.ts';

export interface InformerOptions<T, S> extends Selection {
  /** What to keep of an object. Undefined keeps nothing, as if it did not exist. */
  transform?(object: T): S | undefined;
  indexes?: Record<string, (object: S) => Iterable<string>>;
}

/** `current` is undefined after a deletion, and `previous` before a creation. `object` is the newer of the two. */
export type ChangeListener<S> = (object: S, change: { current?: S; previous?: S }) => void;

const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';
/** How long past its own timeout a server may keep a watch open before we call it silent. */
const GRACE_SECONDS = 3;

/** A cache of one collection that follows the server through any outage. Treat its objects as frozen. */
export class Informer<T extends KubeObject, S extends KubeObject = T> {
  readonly #client: KubeClient;
  readonly #collection: Collection<T>;
  readonly #options: InformerOptions<T, S>;
  readonly #scope: Scope;
  readonly #objects = new Map<string, S>();
  readonly #indexed = new Multimap<string, string>();
  readonly #listeners: ChangeListener<S>[] = [];
  readonly #pulse: { name: string; heardAt: number };
  /** The cache holds every change up to here. Undefined when it must list again. */
  #version: string | undefined;
  #synced = false;
  #failure: unknown;

  constructor(
    client: KubeClient,
    collection: Collection<T>,
    scope: Scope,
    options: InformerOptions<T, S> = {},
  ) {
    this.#client = client;
    this.#collection = collection;
    this.#options = options;
    this.#scope = scope;
    this.#pulse = { name: collection.plural, heardAt: performance.now() };
  }

  /** Whether the first list has been read whole. */
  get synced(): boolean {
    return this.#synced;
  }

  /** Why the last list or watch failed, until the server is heard again. */
  get failure(): unknown {
    return this.#failure;
  }

  /** Listeners also hear of each object in the first list. */
  onChange(listener: ChangeListener<S>): void {
    this.#listeners.push(listener);
  }

  /** Runs until the scope ends. Resolves once synced, or when the scope ends first. */
  start(): Promise<void> {
    return new Promise((resolve) => void this.#run(resolve).finally(resolve));
  }

  /** By `keyOf`. */
  get(key: string): S | undefined {
    return this.#objects.get(key);
  }

  values(): IterableIterator<S> {
    return this.#objects.values();
  }

  byIndex(index: string, value: string): S[] {
    return [...this.#indexed.get(`${index}=${value}`)].map((key) => this.#objects.get(key) as S);
  }

  /** Takes in the answer to a write, so that the next reconcile need not wait for the watch. */
  observe(object: T): void {
    // The watch may be ahead, and may even have delivered the object's deletion.
    if (this.#version !== undefined && isOlder(this.#version, object.metadata.resourceVersion))
      this.#accept(object, false);
  }

  async #run(onSynced: () => void): Promise<void> {
    const { signal, log, registry } = this.#scope;
    const { plural: resource } = this.#collection;
    const { watchFailures } = runtimeMetrics(registry);
    watchesOf(registry).add(this.#pulse);
    let failures = 0;
    while (!signal.aborted) {
      const startedAt = performance.now();
      try {
        if (this.#version === undefined) await this.#list();
        onSynced();
        await this.#watch(this.#version as string);
      } catch (error) {
        if (signal.aborted) break;
        // 504 is the answer to a version from the future, as after a restore of etcd.
        if (hasCode(error, 410, 504)) this.#version = undefined;
        if (!hasCode(error, 410)) this.#failure = error;
        watchFailures.inc({ resource });
        log[failures === 0 && !hasCode(error, 410) ? 'warn' : 'debug'](
          { resource, error: messageOf(error) },
          'watch failed',
        );
      }
      const lasted = performance.now() - startedAt >= 1000 && this.#failure === undefined;
      failures = lasted ? 0 : failures + 1;
      if (!lasted) await pause(backoffMs(failures, 100, 5000), signal);
    }
    watchesOf(registry).delete(this.#pulse);
  }

  async #list(): Promise<void> {
    const listed = new Map<string, S>();
    let version = '';
    for await (const { items, metadata } of this.#client.pages(this.#collection, this.#options)) {
      version = metadata.resourceVersion;
      for (const item of items) {
        const kept = this.#keep(item);
        if (kept) listed.set(keyOf(item), kept);
      }
    }
    this.#version = version;
    for (const key of this.#objects.keys()) if (!listed.has(key)) this.#store(key, undefined);
    for (const [key, object] of listed) {
      if (this.#objects.get(key)?.metadata.resourceVersion !== object.metadata.resourceVersion)
        this.#store(key, object);
    }
    this.#synced = true;
    this.#heard();
  }

  async #watch(resourceVersion: string): Promise<void> {
    const timeoutSeconds = Math.round(this.#scope.watchSeconds * (1 + Math.random()));
    const { signal, stop } = childScope(this.#scope);
    const deadline = setTimeout(stop, (timeoutSeconds + GRACE_SECONDS) * 1000);
    const onEvent = ({ type, object }: WatchEvent<T>): void => {
      this.#heard();
      this.#version = object.metadata.resourceVersion;
      if (type !== 'BOOKMARK') this.#accept(object, type === 'DELETED');
    };
    try {
      await this.#client.watch(
        this.#collection,
        { ...this.#options, resourceVersion, timeoutSeconds, signal },
        onEvent,
      );
      this.#heard();
    } catch (error) {
      throw signal.aborted ? new Error(`the watch of ${this.#collection.plural} fell silent`) : error;
    } finally {
      clearTimeout(deadline);
      stop();
    }
  }

  #heard(): void {
    this.#pulse.heardAt = performance.now();
    this.#failure = undefined;
  }

  #accept(object: T, deleted: boolean): void {
    const key = keyOf(object);
    const held = this.#objects.get(key)?.metadata.resourceVersion;
    const { resourceVersion } = object.metadata;
    if (isOlder(resourceVersion, held) || (resourceVersion === held && !deleted)) return;
    this.#store(key, deleted ? undefined : this.#keep(object));
  }

  /** Even metadata is not safe to hold whole: the last-applied annotation of a Secret has its data. */
  #keep(object: T): S | undefined {
    const { managedFields: _, ...metadata } = object.metadata;
    if (metadata.annotations?.[LAST_APPLIED] !== undefined) {
      const { [LAST_APPLIED]: _applied, ...annotations } = metadata.annotations;
      metadata.annotations = annotations;
    }
    const lean = {
      ...object,
      apiVersion: this.#collection.apiVersion,
      kind: this.#collection.kind,
      metadata,
    };
    return this.#options.transform ? this.#options.transform(lean) : (lean as KubeObject as S);
  }

  #store(key: string, current: S | undefined): void {
    const previous = this.#objects.get(key);
    const object = current ?? previous;
    if (!object) return;
    if (current) this.#objects.set(key, current);
    else this.#objects.delete(key);
    for (const [index, valuesOf] of Object.entries(this.#options.indexes ?? {})) {
      if (previous) for (const value of valuesOf(previous)) this.#indexed.delete(`${index}=${value}`, key);
      if (current) for (const value of valuesOf(current)) this.#indexed.add(`${index}=${value}`, key);
    }
    for (const listener of this.#listeners) {
      try {
        listener(object, { current, previous });
      } catch (error) {
        // One object that a listener cannot handle must not keep the others from it.
        this.#scope.log.error({ resource: this.#collection.plural, key, err: error }, 'a listener failed');
      }
    }
  }
}
