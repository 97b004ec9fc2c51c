import { keyOf, type StatefulSet } from '../../api/objects.ts';
import { isObserved } from '../../readiness/input.ts';
import type { Replica } from '../replicas/replica.ts';
import { byOrdinal } from '../report.ts';

/**
 * The outdated Pods that an ordered rollout would wait on forever. A gated one can never start, so it goes at
 * once. An unready one might recover, so it goes alone, and only while nothing speaks against the new revision.
 */
export function stuckPods(set: StatefulSet, pods: readonly Replica[], lacksData: boolean): Replica[] {
  // Until then its controller would make the same Pod again.
  if (!isObserved(set)) return [];
  const isOutdated = (pod: Replica): boolean => pod.templateHash !== set.status?.updateRevision;
  const isGated = (pod: Replica): boolean => pod.held || pod.otherGates.length > 0;
  const living = pods.filter(({ metadata }) => !metadata.deletionTimestamp);
  const gated = living.filter((pod) => isOutdated(pod) && isGated(pod));
  const unready = living.filter(({ ready }) => !ready);
  if (gated.length > 0 || lacksData || living.length < pods.length || !unready.every(isOutdated))
    return gated;
  return unready.sort(byOrdinal).slice(0, 1);
}

/** The Pods of a deleted namesake that hold this set's names. The garbage collector can miss them across an outage. */
export function strandedPods(set: StatefulSet, podAt: (key: string) => Replica | undefined): Replica[] {
  return Array.from(
    { length: set.spec?.replicas ?? 0 },
    (_, ordinal) => podAt(`${keyOf(set)}-${ordinal}`) ?? [],
  )
    .flat()
    .filter(
      ({ metadata, deployment, setUid }) =>
        deployment && setUid && setUid !== set.metadata.uid && !metadata.deletionTimestamp,
    );
}
