import {
  type Blocker,
  ConditionType,
  type Finding,
  findCondition,
  Reason,
  withFindings,
} from '../../api/conditions.ts';
import { revisionOf } from '../../api/revision.ts';
import { tokenOf } from '../../api/sources.ts';
import type { Counts } from '../../api/workload.ts';
import type { CellStanding, DeploymentStatus, WorkloadDeployment } from '../../api/workload-deployment.ts';
import type { Standing } from '../../delivery/fleet.ts';
import { deploymentFindings, desiredIn, sumCounts } from '../../readiness/rollup.ts';
import type { Resolution } from '../../resolver/resolution.ts';

export interface DeploymentFacts {
  readonly resolution: Resolution;
  readonly standings: readonly Standing[];
  /** From `dataBlocker`. */
  readonly blocker: Blocker | undefined;
}

/** The fields of the status that the project writes. */
export function deploymentStatus(
  deployment: WorkloadDeployment,
  facts: DeploymentFacts,
  now: Date,
): DeploymentStatus {
  const { metadata, spec, status } = deployment;
  const observedGeneration = metadata.generation;
  const cells = facts.standings.map((standing) => remembered(standing, status?.cells));
  const revision = revisionOf(deployment);
  const counts = sumCounts(
    cells.length > 0
      ? cells.map((cell) => countsIn(cell, spec, revision))
      : [{ desiredReplicas: desiredIn(spec, undefined) }],
  );
  const data = dataFinding(facts, cells, spec.cityCode);
  const others = status?.conditions?.filter(({ type }) => data || type !== ConditionType.referencedDataReady);
  const conditions = withFindings(others, data ? [{ ...data, observedGeneration }] : [], now);
  const blockers = blockersOf({ ...deployment, status: { conditions, cells } });
  const sources = facts.resolution.outcomes.map(
    ({ reference: { kind, name }, blocker, skipped, reference }) => ({
      kind,
      name,
      optional: skipped ?? reference.optional,
      blocker,
    }),
  );
  return {
    observedGeneration,
    ...counts,
    conditions: withFindings(conditions, deploymentFindings(counts, blockers, observedGeneration), now),
    sources: sources.length > 0 ? sources : undefined,
    cells,
  };
}

/** All that holds a deployment up, by its status. */
export function blockersOf(deployment: WorkloadDeployment): (Blocker | undefined)[] {
  const { spec, status } = deployment;
  const data = findCondition(status, ConditionType.referencedDataReady);
  const revision = revisionOf(deployment);
  return [
    data?.status === 'True' ? undefined : data,
    status?.cells?.length === 0 ? noCell(spec.cityCode) : undefined,
    ...(status?.cells ?? []).flatMap(({ name, blocker, report }) => {
      const own = report?.revision === revision ? report.blocker : undefined;
      return [blocker, own && { reason: own.reason, message: `cell "${name}": ${own.message}` }];
    }),
  ];
}

/** Whether every placed cell is live and says that it runs the current revision in full, and nothing else. */
export function isRolledOutEverywhere(
  deployment: WorkloadDeployment,
  standings: readonly Standing[],
): boolean {
  const revision = revisionOf(deployment);
  return standings.every((standing) => {
    const report = standing.live ? standing.report : undefined;
    const desired = desiredIn(deployment.spec, report);
    return (
      report?.revision === revision &&
      [report.replicas, report.readyReplicas, report.updatedReplicas].every((count) => count === desired)
    );
  });
}

/** What a cell last said stands until it says something else, across outages and restarts. */
function remembered(standing: Standing, before: readonly CellStanding[] | undefined): CellStanding {
  const last = before?.find(({ name }) => name === standing.name);
  if (standing.live === undefined) return last ?? { name: standing.name, live: false };
  return standing.live || standing.report ? standing : { ...last, ...standing, report: last?.report };
}

function countsIn(
  { live, report }: CellStanding,
  spec: WorkloadDeployment['spec'],
  revision: string,
): Counts {
  return {
    ...report,
    desiredReplicas: desiredIn(spec, report),
    readyReplicas: live ? report?.readyReplicas : 0,
    updatedReplicas: report?.revision === revision ? report.updatedReplicas : 0,
  };
}

function noCell(city: string): Blocker {
  return {
    reason: Reason.noCell,
    message: `no cell that this namespace may use is in city ${JSON.stringify(city)}; add one or move the placement`,
  };
}

function dataFinding(
  { resolution: { outcomes }, blocker }: DeploymentFacts,
  cells: readonly CellStanding[],
  city: string,
): Finding | undefined {
  if (outcomes.length === 0) return undefined;
  const type = ConditionType.referencedDataReady;
  if (blocker) return { type, status: 'False', ...blocker };
  if (cells.length === 0) return { type, status: 'False', ...noCell(city) };
  const behind = cells.find(
    ({ missing, live, report, blocker }) =>
      missing ?? (!live && !report && blocker?.reason !== Reason.cellSilent),
  );
  if (behind) {
    const message = `cell "${behind.name}" has yet to receive ${behind.missing?.join(', ') ?? 'the data'}`;
    return { type, status: 'False', reason: Reason.awaitingPropagation, message };
  }
  const skipped = outcomes
    .filter((outcome) => outcome.skipped)
    .map(({ reference, blocker }) => `${tokenOf(reference)} (${blocker?.reason})`);
  const message =
    skipped.length > 0
      ? `the data is in place; skipped as optional: ${skipped.join(', ')}`
      : 'the data is in place';
  return { type, status: 'True', reason: Reason.ready, message };
}
