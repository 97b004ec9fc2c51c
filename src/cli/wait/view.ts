import type { Standing } from './standing.ts';

/** Shows a wait as it goes. An object appears in `finished` once, and never again. */
export interface View {
  show(update: { finished: readonly Standing[]; pending: readonly Standing[]; elapsedMs: number }): void;
  close(): void;
}
