import { pino } from 'pino';
import { Registry } from 'prom-client';
import { type KubeObject, keyOf } from '../../api/objects.ts';
import { SOURCE_KINDS } from '../../api/sources.ts';
import type { Address, Collection, KubeClient, Selection } from '../../kube/client.ts';
import { hasCode } from '../../kube/errors.ts';
import { Informer } from '../../runtime/informer.ts';
import { childScope, pause } from '../../runtime/scope.ts';
import { onceReader, parentsOf, type Reader } from './reader.ts';

const POLL_MS = 500;
const ROUND_MS = 20;

/** Answers from watches that it opens on first use. What the user may read but not watch, it polls. */
export class WatchingReader implements Reader {
  readonly #client: KubeClient;
  readonly #wide: boolean;
  readonly #scope = childScope({
    log: pino({ enabled: false }),
    registry: new Registry(),
    signal: new AbortController().signal,
    watchSeconds: 30,
  });
  readonly #watches = new Map<
    string,
    { informer: Informer<KubeObject>; opened: Promise<void>; stop(): void }
  >();
  #poll: { reader: Reader; until: number } | undefined;
  #changed = false;
  #wake = (): void => {};

  /** `wide` watches whole namespaces, which costs less than a watch for each of many objects. */
  constructor(client: KubeClient, { wide }: { wide: boolean }) {
    this.#client = client;
    this.#wide = wide;
  }

  /** Why the answers may be out of date. */
  get outage(): unknown {
    const failures = [...this.#watches.values()].map(({ informer }) => informer.failure);
    return failures.find((failure) => failure !== undefined && !hasCode(failure, 403, 404));
  }

  async get<T extends KubeObject>(collection: Collection<T>, address: Address): Promise<T | undefined> {
    const { namespace, name } = address;
    const wide = this.#wide && !SOURCE_KINDS.some((kind) => kind === collection.kind);
    const fieldSelector = wide ? undefined : `metadata.name=${name.replace(/[\\,=]/g, '\\$&')}`;
    const informer = await this.#watch(collection, { namespace, fieldSelector });
    return informer ? informer.get(keyOf({ metadata: address })) : this.#polled().get(collection, address);
  }

  async list<T extends KubeObject>(
    collection: Collection<T>,
    selection: Selection,
    parent?: string,
  ): Promise<T[]> {
    const wide = this.#wide && parent !== undefined;
    const informer = await this.#watch(
      collection,
      wide ? { ...selection, labelSelector: undefined } : selection,
    );
    if (!informer) return this.#polled().list(collection, selection, parent);
    return parent === undefined ? [...informer.values()] : informer.byIndex('parent', parent);
  }

  /** Resolves once anything has changed since the last call, or after `ms` at most. */
  async change(ms: number): Promise<void> {
    if (!this.#changed) {
      await new Promise<void>((resolve) => {
        const timer = setTimeout(resolve, ms);
        this.#wake = () => {
          clearTimeout(timer);
          resolve();
        };
      });
    }
    this.#changed = false;
  }

  close(): void {
    this.#scope.stop();
  }

  /** Undefined when the server refuses the watch. */
  async #watch<T extends KubeObject>(
    collection: Collection<T>,
    selection: Selection,
  ): Promise<Informer<T> | undefined> {
    const key = JSON.stringify([collection.plural, selection]);
    let watch = this.#watches.get(key);
    if (!watch) {
      const scope = childScope(this.#scope);
      const informer = new Informer<KubeObject>(this.#client, collection, scope, {
        ...selection,
        indexes: { parent: parentsOf },
      });
      informer.onChange(() => {
        this.#changed = true;
        this.#wake();
      });
      watch = { informer, opened: firstAnswer(informer, scope.signal), stop: scope.stop };
      this.#watches.set(key, watch);
    }
    const { informer, opened, stop } = watch;
    await opened;
    if (hasCode(informer.failure, 403, 404)) {
      stop();
      return undefined;
    }
    if (!informer.synced) throw informer.failure;
    return informer as unknown as Informer<T>;
  }

  #polled(): Reader {
    if (!this.#poll || this.#poll.until < performance.now())
      this.#poll = { reader: onceReader(this.#client), until: performance.now() + POLL_MS };
    return this.#poll.reader;
  }
}

/** An informer retries for ever, but a command must report what keeps it from starting. */
async function firstAnswer(informer: Informer<KubeObject>, signal: AbortSignal): Promise<void> {
  const synced = informer.start();
  while (!informer.synced && informer.failure === undefined && !signal.aborted)
    await Promise.race([synced, pause(ROUND_MS, signal)]);
}
