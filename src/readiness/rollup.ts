import { type Blocker, ConditionType, type Finding, Reason, worstOf } from '../api/conditions.ts';
import type { Counts, ScaleSettings } from '../api/workload.ts';
import type { CellReport, WorkloadDeployment } from '../api/workload-deployment.ts';

/** Within its bounds, the count is the autoscaler's to choose. */
export function replicasFor({ minReplicas, maxReplicas = minReplicas }: ScaleSettings, current = 0): number {
  return Math.max(minReplicas, Math.min(current, maxReplicas));
}

export function desiredIn(spec: WorkloadDeployment['spec'], report: CellReport | undefined): number {
  return replicasFor(spec.scaleSettings, report?.desiredReplicas);
}

export function sumCounts(parts: Iterable<Counts | undefined>): Required<Counts> {
  const sum = {
    desiredReplicas: 0,
    replicas: 0,
    currentReplicas: 0,
    readyReplicas: 0,
    updatedReplicas: 0,
    blockedReplicas: 0,
  };
  for (const part of parts) {
    for (const field of Object.keys(sum) as (keyof Counts)[]) sum[field] += part?.[field] ?? 0;
  }
  return sum;
}

/**
 * `Available` and `ReplicasReady` of a WorkloadDeployment, on a cell and in the project alike.
 * One ready instance makes it available, unless its spec cannot be run; `ReplicasReady` then holds the blocker.
 */
export function deploymentFindings(
  counts: Required<Counts>,
  blockers: Iterable<Blocker | undefined>,
  observedGeneration: number | undefined,
): Finding[] {
  const { readyReplicas, desiredReplicas, blockedReplicas } = counts;
  const message = `${readyReplicas} of ${desiredReplicas} instances are ready`;
  const worst = worstOf(blockers);
  const blocker = worst ?? { reason: Reason.provisioning, message };
  const refused = blocker.reason === Reason.unsupported || blocker.reason === Reason.nameConflict;
  const waitsForData = blocker.reason === Reason.awaitingPropagation || blocker.reason === Reason.resolving;
  const available: Omit<Finding, 'type'> =
    readyReplicas > 0 && !refused
      ? { status: 'True', reason: 'StableInstanceFound', message }
      : {
          status: 'False',
          reason: waitsForData ? Reason.dataNotReady : blocker.reason,
          message: blocker.message,
        };
  const replicasReady: Omit<Finding, 'type'> =
    readyReplicas >= desiredReplicas && desiredReplicas > 0 && !refused
      ? { status: 'True', reason: 'ReplicasAvailable', message }
      : {
          status: 'False',
          reason: blockedReplicas > 0 ? Reason.awaitingPropagation : blocker.reason,
          message: blocker.message,
        };
  return [
    { type: ConditionType.available, ...available, observedGeneration },
    { type: ConditionType.replicasReady, ...replicasReady, observedGeneration },
  ];
}
