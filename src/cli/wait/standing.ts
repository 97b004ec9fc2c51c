import type { Config } from '../../api/config/config.ts';
import { inputHindrance } from '../../readiness/currency.ts';
import { judgeReadiness } from '../../readiness/judge.ts';
import { failed, type Snapshot, type Verdict } from '../../readiness/verdict.ts';
import { type Notice, warningsAbout } from '../cluster/events.ts';
import type { Reader } from '../cluster/reader.ts';
import { followedReferences } from '../cluster/references.ts';
import { snapshotOf, sourceStates, withCauses } from '../cluster/snapshot.ts';
import type { Target } from '../cluster/targets.ts';

/** Where one awaited object stands. */
export interface Standing {
  target: Target;
  verdict: Verdict;
  events: Notice[];
}

/** Shows a wait as it goes. An object appears in `finished` once, and never again. */
export type View = (update: {
  finished: readonly Standing[];
  pending: readonly Standing[];
  elapsedMs: number;
}) => void;

export interface Quest {
  /** Whether the object must also run on its sources' current data. */
  input: boolean;
  config: Config;
  startedAt: number;
}

/** An event from just before the wait is most likely about the change that is awaited. */
const EVENT_LOOKBACK_MS = 60_000;

export async function standingOf(target: Target, reader: Reader, quest: Quest): Promise<Standing> {
  const object = await reader.get(target.resource, target);
  if (!object) return { target, verdict: failed('Deleted', 'it was deleted'), events: [] };
  const judge = (snapshot: Snapshot): Verdict =>
    judgeReadiness({ ...snapshot, watchedMs: Date.now() - quest.startedAt }) as Verdict;
  const snapshot = await snapshotOf(object, reader);
  const verdict = judge(snapshot);
  if (verdict.state !== 'ready') {
    const detailed = await withCauses(snapshot, reader);
    const events = await warningsAbout(detailed, reader, quest.startedAt - EVENT_LOOKBACK_MS);
    return { target, verdict: judge(detailed), events };
  }
  if (!quest.input) return { target, verdict, events: [] };
  const references = followedReferences(object, quest.config);
  const sources = await sourceStates(references, target.namespace, reader);
  return {
    target,
    verdict: { ...verdict, ...inputHindrance({ ...snapshot, sources }, references) },
    events: [],
  };
}
