import { Multimap } from '../../runtime/multimap.ts';
import type { Scope } from '../../runtime/scope.ts';
import { gateMetrics } from '../metrics.ts';

interface Wait {
  namespace: string;
  tokens: readonly string[];
  present: number;
  /** When its condition was last written. */
  toldAt: number;
}

/** Who waits for which companion, so that an arrival wakes only those. It also keeps the gauges. */
export class WaitingRoom {
  readonly #metrics: ReturnType<typeof gateMetrics>;
  readonly #signal: AbortSignal;
  readonly #waits = new Map<string, Wait>();
  readonly #byCompanion = new Multimap<string, string>();

  constructor({ registry, signal }: Scope) {
    this.#metrics = gateMetrics(registry);
    this.#signal = signal;
    signal.addEventListener('abort', () => this.#empty(), { once: true });
  }

  waitingFor(namespace: string, token: string): Iterable<string> {
    return this.#byCompanion.get(`${namespace}/${token}`);
  }

  enter(key: string, namespace: string, tokens: readonly string[]): void {
    const toldAt = this.#waits.get(key)?.toldAt ?? Number.NEGATIVE_INFINITY;
    this.leave(key);
    if (this.#signal.aborted) return;
    this.#waits.set(key, { namespace, tokens, present: 0, toldAt });
    for (const token of tokens) this.#byCompanion.add(`${namespace}/${token}`, key);
    this.#metrics.expected.inc({ namespace }, tokens.length);
    this.#metrics.present.inc({ namespace }, 0);
  }

  found(key: string, present: number): void {
    const wait = this.#waits.get(key);
    if (!wait) return;
    this.#metrics.present.inc({ namespace: wait.namespace }, present - wait.present);
    wait.present = present;
  }

  told(key: string): void {
    const wait = this.#waits.get(key);
    if (wait) wait.toldAt = performance.now();
  }

  msSinceTold(key: string): number {
    return performance.now() - (this.#waits.get(key)?.toldAt ?? Number.NEGATIVE_INFINITY);
  }

  leave(key: string): void {
    const wait = this.#waits.get(key);
    if (!wait) return;
    const { namespace, tokens, present } = wait;
    this.#waits.delete(key);
    for (const token of tokens) this.#byCompanion.delete(`${namespace}/${token}`, key);
    this.#metrics.expected.dec({ namespace }, tokens.length);
    this.#metrics.present.dec({ namespace }, present);
  }

  #empty(): void {
    for (const key of this.#waits.keys()) this.leave(key);
  }
}
