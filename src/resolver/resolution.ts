import { type Blocker, Reason, worstOf } from '../api/conditions.ts';
import { capped } from '../api/lists.ts';
import type { Reference } from '../references/collect.ts';
import type { Present, Reading } from './reading.ts';

export interface Limits {
  readonly perObjectLimitBytes: number;
  readonly aggregateLimitBytes: number;
}

/** How one reference resolved. */
export interface Outcome {
  readonly reference: Reference;
  /** The source, if this consumer may have it. */
  readonly source?: Present;
  readonly blocker?: Blocker;
  /** The source is optional, and the consumer starts without it. */
  readonly skipped?: boolean;
}

export interface Resolution {
  readonly outcomes: readonly Outcome[];
  /** The worst reason why the consumer cannot start, with the message of every source that has it. */
  readonly blocker?: Blocker;
  /** False while some source could not be read, so that nothing is known about it. */
  readonly settled: boolean;
}

const MAX_LISTED = 5;

/** Judges each reference on its own. `limits` is undefined where nothing is copied, which also lifts export bans. */
export function judge(
  references: readonly Reference[],
  readingOf: (reference: Reference) => Reading | undefined,
  limits: Limits | undefined,
): Resolution {
  let budget = limits?.aggregateLimitBytes ?? Number.POSITIVE_INFINITY;
  const outcomes = references.map((reference) => {
    const outcome = judgeOne(reference, readingOf(reference), limits, budget);
    budget -= outcome.source?.size ?? 0;
    return outcome;
  });
  const blockers = outcomes.flatMap(({ blocker, skipped }) => (blocker && !skipped ? [blocker] : []));
  const worst = worstOf(blockers);
  const messages = blockers.filter(({ reason }) => reason === worst?.reason).map(({ message }) => message);
  return {
    outcomes,
    blocker: worst && { reason: worst.reason, message: capped(messages, MAX_LISTED).join('. ') },
    settled: blockers.every(({ reason }) => reason !== Reason.resolving),
  };
}

function judgeOne(
  reference: Reference,
  reading: Reading | undefined,
  limits: Limits | undefined,
  budget: number,
): Outcome {
  const blocked = (reason: string, detail: string, skipped = reference.optional): Outcome => ({
    reference,
    skipped,
    blocker: { reason, message: `${reference.kind} "${reference.name}" ${detail}` },
  });
  if (!reading) return blocked(Reason.resolving, 'has not been read yet', false);
  if (reading.state === 'failed')
    return blocked(
      Reason.resolving,
      `cannot be read just now (${reading.error}); refgate keeps trying`,
      false,
    );
  if (reading.state !== 'present') {
    return reading.state === 'absent'
      ? blocked(Reason.sourceNotFound, 'does not exist; create it or correct the name')
      : blocked(
          Reason.sourceUnauthorized,
          "may not be read by refgate; grant refgate's ServiceAccount get on it",
        );
  }
  if (limits && reading.ban) return blocked(Reason.sourceUnauthorized, reading.ban);
  if (limits && reading.size > limits.perObjectLimitBytes) {
    return blocked(
      Reason.sourceTooLarge,
      `is over the limit of ${limits.perObjectLimitBytes} bytes; shrink it or raise referencedData.perObjectLimitBytes`,
    );
  }
  if (reading.size > budget) {
    return blocked(
      Reason.sourceTooLarge,
      `takes the workload's data over ${limits?.aggregateLimitBytes} bytes; reference less or raise referencedData.aggregateLimitBytes`,
      false,
    );
  }
  const { data = {}, binaryData = {} } = reading.content;
  const missing = reference.requiredKeys.filter(
    (key) => !Object.hasOwn(data, key) && !Object.hasOwn(binaryData, key),
  );
  if (missing.length === 0) return { reference, source: reading };
  const keys = capped(missing, MAX_LISTED, (key) => JSON.stringify(key)).join(', ');
  return {
    ...blocked(Reason.sourceKeyNotFound, `has no key ${keys}; add it or correct the reference`, false),
    source: reading,
  };
}
