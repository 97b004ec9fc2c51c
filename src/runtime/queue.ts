import { hasCode, messageOf } from '../kube/errors.ts';
import { runtimeMetrics } from './metrics.ts';
import { backoffMs, type Scope } from './scope.ts';

/** From `deferred` on, a key yields to the work of its queue's peers. */
export const Priority = { urgent: 0, normal: 1, deferred: 2, low: 3 } as const;
export type Priority = (typeof Priority)[keyof typeof Priority];

export interface Requeue {
  requeueAfterMs: number;
}

/** Brings one key to its wanted state. It reads that state afresh, and throws to be tried again. */
export type Reconcile = (key: string) => Promise<Requeue | undefined>;

export interface QueueOptions {
  /** A metric label, so it must come from a fixed set. */
  name: string;
  concurrency: number;
  /** The longest back-off after a failure. */
  maxBackoffMs?: number;
  /** Queues that load one server. Each joins the set. While any has pressing work, keys that yield wait. */
  peers?: Set<WorkQueue>;
}

/** Once pressing work has gone on for this long, keys that yield run beside it, one at a time. */
const MAX_HOLD_MS = 5000;
const HOLD_CHECK_MS = 10;

/** Runs a key once however often it was added, never beside itself, and backs off when it fails. */
export class WorkQueue {
  readonly #options: QueueOptions;
  readonly #scope: Scope;
  readonly #reconcile: Reconcile;
  readonly #metrics: ReturnType<typeof runtimeMetrics>;
  readonly #lanes = [new Set<string>(), new Set<string>(), new Set<string>(), new Set<string>()] as const;
  /** Each running key, with the priority at which it was added again meanwhile. */
  readonly #running = new Map<string, Priority | undefined>();
  readonly #timers = new Map<string, { timer: NodeJS.Timeout; dueAt: number }>();
  readonly #failures = new Map<string, number>();
  #started = false;
  #scheduled = false;
  #reportedDepth = 0;
  /** How many of the running keys yield. */
  #yielding = 0;
  #heldSince: number | undefined;
  #holdCheck: NodeJS.Timeout | undefined;

  constructor(options: QueueOptions, scope: Scope, reconcile: Reconcile) {
    this.#options = options;
    this.#scope = scope;
    this.#reconcile = reconcile;
    this.#metrics = runtimeMetrics(scope.registry);
    options.peers?.add(this);
    scope.signal.addEventListener('abort', () => this.#drop(), { once: true });
  }

  /** Keys wait until then, so that nothing acts on a cache that has not synced. */
  start(): void {
    this.#started = true;
    this.#schedule();
  }

  /** Whether a key waits in a lane or runs. One that waits on a timer does not count. */
  has(key: string): boolean {
    return this.#running.has(key) || this.#lanes.some((lane) => lane.has(key));
  }

  /** How many keys wait or run. */
  get size(): number {
    return this.#running.size + this.#waiting;
  }

  add(key: string, priority: Priority = Priority.normal): void {
    if (this.#scope.signal.aborted) return;
    if (this.#running.has(key)) {
      this.#running.set(key, Math.min(priority, this.#running.get(key) ?? priority) as Priority);
      return;
    }
    const waiting = this.#lanes.findIndex((lane) => lane.has(key));
    if (waiting !== -1 && waiting <= priority) return;
    this.#lanes[waiting]?.delete(key);
    this.#lanes[priority].add(key);
    this.#schedule();
  }

  /** Of two times for one key, the earlier holds. */
  addAfter(key: string, delayMs: number, priority: Priority = Priority.normal): void {
    const dueAt = performance.now() + delayMs;
    const pending = this.#timers.get(key);
    if (this.#scope.signal.aborted || (pending && pending.dueAt <= dueAt)) return;
    clearTimeout(pending?.timer);
    const timer = setTimeout(() => {
      this.#timers.delete(key);
      this.add(key, priority);
    }, delayMs);
    this.#timers.set(key, { timer, dueAt });
  }

  get #waiting(): number {
    return this.#lanes.reduce((sum, lane) => sum + lane.size, 0);
  }

  get #pressed(): boolean {
    return this.#running.size > this.#yielding || this.#lanes[0].size + this.#lanes[1].size > 0;
  }

  /** Work starts on the next turn of the event loop, so events that arrive together are seen together. */
  #schedule(): void {
    if (this.#scheduled) return;
    this.#scheduled = true;
    setImmediate(() => {
      this.#scheduled = false;
      if (this.#started) this.#fill();
      this.#metrics.queueDepth.inc({ queue: this.#options.name }, this.#waiting - this.#reportedDepth);
      this.#reportedDepth = this.#waiting;
    });
  }

  #fill(): void {
    for (const [priority, lane] of this.#lanes.entries()) {
      // Urgent keys have workers in reserve, so they need not wait for slow ones to finish.
      const limit = this.#options.concurrency * (priority === Priority.urgent ? 2 : 1);
      for (const key of lane) {
        if (this.#running.size >= limit || (priority >= Priority.deferred && this.#mustYield())) return;
        lane.delete(key);
        this.#running.set(key, undefined);
        void this.#work(key, priority as Priority);
      }
    }
  }

  #mustYield(): boolean {
    const crowded = [...(this.#options.peers ?? [])].some((peer) => peer.#pressed);
    this.#heldSince = crowded ? (this.#heldSince ?? performance.now()) : undefined;
    if (this.#heldSince === undefined) return false;
    clearTimeout(this.#holdCheck);
    this.#holdCheck = setTimeout(() => this.#schedule(), HOLD_CHECK_MS);
    return this.#yielding > 0 || performance.now() - this.#heldSince < MAX_HOLD_MS;
  }

  async #work(key: string, priority: Priority): Promise<void> {
    const { name: queue, maxBackoffMs = 15_000 } = this.#options;
    const done = this.#metrics.reconcileSeconds.startTimer({ queue });
    const yields = Number(priority >= Priority.deferred);
    this.#yielding += yields;
    try {
      const requeue = await this.#reconcile(key);
      this.#failures.delete(key);
      if (requeue) this.addAfter(key, requeue.requeueAfterMs);
    } catch (error) {
      if (this.#scope.signal.aborted) return;
      const failures = (this.#failures.get(key) ?? 0) + 1;
      this.#failures.set(key, failures);
      this.#metrics.queueRetries.inc({ queue });
      // Losing a race to another writer or a deletion is routine, unless it goes on.
      const routine = hasCode(error, 404, 409) && failures < 8;
      this.#scope.log[routine ? 'debug' : 'warn'](
        { queue, key, failures, error: messageOf(error) },
        'will retry',
      );
      this.addAfter(key, backoffMs(failures, 20, maxBackoffMs), failures < 3 ? priority : Priority.low);
    } finally {
      done();
      this.#yielding -= yields;
      const again = this.#running.get(key);
      this.#running.delete(key);
      if (again !== undefined) this.add(key, again);
      this.#schedule();
    }
  }

  #drop(): void {
    for (const lane of this.#lanes) lane.clear();
    for (const { timer } of this.#timers.values()) clearTimeout(timer);
    this.#schedule();
  }
}
