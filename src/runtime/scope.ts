import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Logger } from 'pino';
import type { Registry } from 'prom-client';

/** What every long-running part is given. It stops when `signal` aborts. */
export interface Scope {
  readonly log: Logger;
  readonly registry: Registry;
  readonly signal: AbortSignal;
  readonly watchSeconds: number;
}

/** A scope that ends with its parent, or earlier on `stop`. `bindings` are added to its log lines. */
export function childScope(parent: Scope, bindings?: Record<string, string>): Scope & { stop(): void } {
  const controller = new AbortController();
  const { signal } = controller;
  setMaxListeners(0, signal);
  const stop = (): void => controller.abort();
  if (parent.signal.aborted) stop();
  else parent.signal.addEventListener('abort', stop, { once: true, signal });
  return { ...parent, log: bindings ? parent.log.child(bindings) : parent.log, signal, stop };
}

/** Waits, but no longer than the signal lasts. Never rejects. */
export function pause(ms: number, signal: AbortSignal): Promise<void> {
  return sleep(ms, undefined, { signal }).catch(() => {});
}

export function stopped(signal: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    if (signal.aborted) resolve();
    else signal.addEventListener('abort', () => resolve(), { once: true });
  });
}

/** Doubles from `firstMs` up to `capMs`, with jitter so that clients do not retry in step. */
export function backoffMs(failures: number, firstMs: number, capMs: number): number {
  return Math.min(firstMs * 2 ** (failures - 1), capMs) * (0.5 + Math.random() / 2);
}
