import { vi } from 'vitest';

/** Retries until `check` stops throwing, and returns its value. Fails with its last error. */
export function eventually<T>(check: () => T | Promise<T>, timeout = 60_000): Promise<T> {
  return vi.waitFor(check, { timeout, interval: 40 });
}
