import { findCondition } from '../api/conditions.ts';
import type { Job, KubeObject } from '../api/objects.ts';
import { podParts } from './pod.ts';
import {
  blocked,
  failed,
  obstacleAmong,
  progressing,
  ready,
  type Snapshot,
  type Verdict,
} from './verdict.ts';

/** A Job is ready once it is complete. */
export function judgeJob(snapshot: Snapshot<Job>): Verdict {
  const { spec, status } = snapshot.object;
  const { active = 0, succeeded = 0, failed: failures = 0 } = status ?? {};
  const parts = podParts(snapshot);
  const details = {
    parts,
    progress: { desired: spec?.completions ?? 1, ready: succeeded, updated: active + succeeded },
  };
  const counts = `${active} active, ${succeeded} succeeded, ${failures} failed`;
  // FailureTarget is final, and comes before the Pods have finished terminating.
  const failure = ['Failed', 'FailureTarget']
    .map((type) => findCondition(status, type))
    .find((condition) => condition?.status === 'True');
  if (failure) return { ...failed(failure.reason ?? 'JobFailed', failure.message ?? counts), ...details };
  if (findCondition(status, 'Complete')?.status === 'True')
    return { ...ready('Complete', counts), ...details };
  if (spec?.suspend) return { ...blocked('Suspended', 'the Job is suspended'), ...details };
  const underway = status?.startTime
    ? progressing('Running', counts)
    : progressing('Pending', 'not yet started');
  return { ...(obstacleAmong(parts) ?? underway), ...details };
}

/** Whether it is a Job that will make no more Pods. */
export function isFinished(object: KubeObject): boolean {
  const status = object.apiVersion === 'batch/v1' ? (object as Job).status : undefined;
  return ['Complete', 'Failed'].some((type) => findCondition(status, type)?.status === 'True');
}
