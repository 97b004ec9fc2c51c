import type { Secret } from '../../api/objects.ts';

/** Marks the Secrets that `cell add` made, which are the only ones that the commands change or delete. */
export const MADE_BY_CELL_ADD = { 'app.kubernetes.io/managed-by': 'refgate-cell-add' };

export function isMadeByCellAdd({ metadata }: Secret): boolean {
  return Object.entries(MADE_BY_CELL_ADD).every(([key, value]) => metadata.labels?.[key] === value);
}
