import { Reason, worstOf } from '../../api/conditions.ts';
import { Annotation } from '../../api/keys.ts';
import { tokenOf } from '../../api/sources.ts';
import type { Standing } from '../../delivery/fleet.ts';
import type { Resolution } from '../../resolver/resolution.ts';
import type { Happening } from '../../runtime/events.ts';

/** How a delivery of data alone stands, as an Event. Undefined while it is simply under way. */
export function deliveryOutcome(
  { blocker, outcomes }: Resolution,
  standings: readonly Standing[],
): Happening | undefined {
  const noCell = {
    reason: Reason.noCell,
    message: `no cell that this namespace may use matches ${Annotation.cells}; correct the selector or label a Cell`,
  };
  const worst = worstOf([
    blocker,
    standings.length === 0 ? noCell : undefined,
    ...standings.map((standing) => (standing.live === undefined ? undefined : standing.blocker)),
  ]);
  if (worst) return { type: 'Warning', ...worst };
  if (standings.some((standing) => standing.live === undefined || standing.missing)) return undefined;
  const tokens = (skipped: boolean): string =>
    outcomes
      .filter((outcome) => Boolean(outcome.skipped) === skipped)
      .map(({ reference }) => tokenOf(reference))
      .join(', ');
  const delivered = `delivered ${tokens(false) || 'nothing'} to ${standings.map(({ name }) => name).join(', ')}`;
  return {
    type: 'Normal',
    reason: 'Delivered',
    message: tokens(true) ? `${delivered}; skipped as optional: ${tokens(true)}` : delivered,
  };
}
