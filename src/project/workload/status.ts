import {
  type Blocker,
  ConditionType,
  type Finding,
  findCondition,
  Reason,
  withFindings,
  worstOf,
} from '../../api/conditions.ts';
import type { Roster } from '../../api/records.ts';
import type { Counts, Workload, WorkloadStatus } from '../../api/workload.ts';
import type { WorkloadDeployment } from '../../api/workload-deployment.ts';
import { isObserved } from '../../readiness/input.ts';
import { deploymentFindings, sumCounts } from '../../readiness/rollup.ts';
import { blockersOf } from '../deployment/status.ts';
import { quorumFinding } from './roster.ts';

export interface WorkloadFacts {
  readonly deployments: readonly WorkloadDeployment[];
  readonly roster?: Roster;
  /** Why the deployments are not as the spec says. */
  readonly refusal?: Blocker;
}

export function workloadStatus(
  { metadata, spec, status }: Workload,
  { deployments, roster, refusal }: WorkloadFacts,
  now: Date,
): WorkloadStatus {
  const observedGeneration = metadata.generation;
  const stamp = (findings: (Finding | undefined)[]): Finding[] =>
    findings.flatMap((finding) => (finding ? [{ ...finding, observedGeneration }] : []));

  const placements = spec.placements.map(({ name }) => {
    const own = deployments.filter((deployment) => deployment.spec.placementName === name);
    const counts = countsOf(own, refusal);
    const available: Finding = {
      type: ConditionType.available,
      message: `${counts.readyReplicas} of ${counts.desiredReplicas} instances are ready`,
      ...(own.some(isAvailable)
        ? { status: 'True', reason: 'AvailableDeploymentFound' }
        : { status: 'False', reason: 'NoAvailableDeployments' }),
    };
    const before = status?.placements?.find((placement) => placement.name === name);
    return { name, ...counts, conditions: withFindings(before?.conditions, stamp([available]), now) };
  });

  const counts = countsOf(deployments, refusal);
  const blockers = [refusal, ...deployments.flatMap(blockersOf)];
  const [summary, replicasReady] = deploymentFindings(counts, blockers, observedGeneration) as [
    Finding,
    Finding,
  ];
  const available: Finding = deployments.some(isAvailable)
    ? { ...summary, status: 'True', reason: 'AvailablePlacementFound' }
    : { ...summary, status: 'False', reason: worstOf(blockers) ? summary.reason : 'NoAvailablePlacements' };
  const findings = stamp([
    available,
    replicasReady,
    dataFinding(deployments),
    roster && quorumFinding(roster),
  ]);
  const optional: string[] = [ConditionType.referencedDataReady, ConditionType.quorumReady];
  const kept = status?.conditions?.filter(
    ({ type }) => !optional.includes(type) || findings.some((finding) => finding.type === type),
  );
  return {
    observedGeneration,
    deployments: deployments.length,
    ...counts,
    placements,
    conditions: withFindings(kept, findings, now),
  };
}

function isAvailable({ status }: WorkloadDeployment): boolean {
  return findCondition(status, ConditionType.available)?.status === 'True';
}

/** A status about an earlier spec says nothing of who is up to date. */
function countsOf(
  deployments: readonly WorkloadDeployment[],
  refusal: Blocker | undefined,
): Required<Counts> {
  return sumCounts(
    deployments.map((deployment) =>
      isObserved(deployment) && !refusal ? deployment.status : { ...deployment.status, updatedReplicas: 0 },
    ),
  );
}

function dataFinding(deployments: readonly WorkloadDeployment[]): Finding | undefined {
  const type = ConditionType.referencedDataReady;
  const conditions = deployments.flatMap(({ status }) => findCondition(status, type) ?? []);
  const worst = worstOf(conditions.filter(({ status }) => status !== 'True'));
  if (worst) return { type, status: 'False', ...worst };
  return conditions[0] && { type, status: 'True', reason: Reason.ready, message: conditions[0].message };
}
