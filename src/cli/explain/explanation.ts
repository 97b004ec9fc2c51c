import type { Part, Verdict } from '../../readiness/verdict.ts';
import type { Notice } from '../cluster/events.ts';

export interface Subject {
  /** Such as `Workload/web`. */
  name: string;
  namespace?: string;
  /** What to do about the first thing in the way. */
  remedy?: string;
}

/** A source of a workload. `unknown` means that the user may not read it. */
export interface SourceUse {
  name: string;
  state: 'ready' | 'blocked' | 'skipped' | 'unknown';
  reason?: string;
  message?: string;
  /** The cells that hold it, and those that should. */
  cells: string[];
  awaitedBy: string[];
}

export interface WorkloadExplanation extends Subject, Verdict {
  sources: SourceUse[];
  events: Notice[];
}

export interface SourceExplanation extends Subject, Verdict {
  /** The workloads that use it. Each one's `parts` are the cells that it takes the source to. */
  users: Part[];
}

export type Explanation = WorkloadExplanation | SourceExplanation;
