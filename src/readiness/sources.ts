import { type Blocker, Reason } from '../api/conditions.ts';
import { tokenOf } from '../api/sources.ts';
import type { Reference } from '../references/collect.ts';
import type { SourceState } from './verdict.ts';

/** Why a workload cannot start on a source as it stands. An unknown state proves no fault. */
export function sourceBlocker(reference: Reference, state: SourceState | undefined): Blocker | undefined {
  if (!state || reference.optional) return undefined;
  const token = tokenOf(reference);
  if (!state.found) return { reason: Reason.sourceNotFound, message: `${token} does not exist` };
  const { keys } = state;
  const missing = keys ? reference.requiredKeys.filter((key) => !keys.includes(key)) : [];
  if (missing.length === 0) return undefined;
  return {
    reason: Reason.sourceKeyNotFound,
    message: `${token} has no key ${missing.map((key) => JSON.stringify(key)).join(', ')}`,
  };
}
