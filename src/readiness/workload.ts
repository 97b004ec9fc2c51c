// Workloads and WorkloadDeployments, judged from the project's objects alone.
import { sameJson } from '../api/canonical.ts';
import { type Blocker, ConditionType, findCondition, Reason, worstOf } from '../api/conditions.ts';
import { revisionOf } from '../api/revision.ts';
import { tokenOf } from '../api/sources.ts';
import type { Counts, Workload } from '../api/workload.ts';
import type { CellStanding, InstanceReport, WorkloadDeployment } from '../api/workload-deployment.ts';
import { isObserved } from './input.ts';
import { desiredIn, sumCounts } from './rollup.ts';
import {
  hasSettled,
  type Part,
  type Progress,
  progressing,
  ready,
  type Snapshot,
  type State,
  unobserved,
  type Verdict,
} from './verdict.ts';

/** Reasons that pass with no one's help. */
const PASSING: readonly string[] = [
  Reason.provisioning,
  Reason.dataNotReady,
  Reason.awaitingPropagation,
  Reason.resolving,
];
/** A missing source or key is not among these: the next `apply` often brings it. */
const FINAL: readonly string[] = [
  Reason.unsupported,
  Reason.nameConflict,
  Reason.sourceUnauthorized,
  Reason.sourceTooLarge,
  Reason.companionConflict,
];
/** A repair outside the object moves no generation, so its status gets this long to catch up. */
const CATCH_UP_MS = 2000;

export function judgeWorkload(snapshot: Snapshot<Workload>): Verdict {
  const { object: workload, deployments } = snapshot;
  const verdicts = (deployments ?? []).map((object) => judgeWorkloadDeployment({ ...snapshot, object }));
  const parts = verdicts.flatMap((verdict) => verdict.parts ?? []);
  const counts = sumCounts([workload.status]);
  const details = {
    parts,
    progress: progressOf(counts),
    warnings: [...new Set(verdicts.flatMap(({ warnings }) => warnings ?? []))],
  };
  const stale = deployments?.some(({ spec }) => !sameJson(spec.template, workload.spec.template));
  if (!isObserved(workload)) return { ...unobserved(), ...details };
  const own = blockerOf(workload);
  if (!own && !stale && isComplete(counts) && isCovered(workload, deployments) && verdicts.every(isReady))
    return { ...rolledOut(parts), ...details };
  // An outdated WorkloadDeployment's fault may be the very one that the new template mends.
  if (stale || verdicts.some(({ reason }) => reason === unobserved().reason))
    return { ...underway(counts), ...details };
  const blocker = worstOf([...verdicts.filter((verdict) => !isReady(verdict)), own]);
  return { ...(hindered(blocker, snapshot) ?? underway(counts)), ...details };
}

export function judgeWorkloadDeployment(snapshot: Snapshot<WorkloadDeployment>): Verdict {
  const { object: deployment } = snapshot;
  const { status } = deployment;
  const parts = cellsOf(deployment).map((cell) => judgeCell(cell, snapshot));
  const counts = sumCounts([status]);
  const warnings = status?.sources?.flatMap(({ kind, name, optional, blocker }) =>
    optional && blocker ? [`skipped the optional ${tokenOf({ kind, name })}: ${blocker.reason}`] : [],
  );
  const details = { parts, progress: progressOf(counts), warnings };
  if (!isObserved(deployment)) return { ...unobserved(), ...details };
  const blocker = worstOf([blockerOf(deployment), ...parts.filter((part) => !isReady(part))]);
  if (!blocker && isComplete(counts)) return { ...rolledOut(parts), ...details };
  return { ...(hindered(blocker, snapshot) ?? underway(counts)), ...details };
}

/** On a cell, a WorkloadDeployment has that cell's report and no list of cells. */
export function cellsOf({ spec, status }: WorkloadDeployment): CellStanding[] {
  return (
    status?.cells ?? (status?.report ? [{ name: spec.cityCode, live: true, report: status.report }] : [])
  );
}

function judgeCell(
  { name, live, missing, blocker, report }: CellStanding,
  snapshot: Snapshot<WorkloadDeployment>,
): Part {
  const current = report?.revision === revisionOf(snapshot.object);
  const counts = {
    ...sumCounts([report]),
    desiredReplicas: desiredIn(snapshot.object.spec, report),
  };
  if (!current) counts.updatedReplicas = 0;
  const worst = worstOf([
    blocker,
    current ? report?.blocker : undefined,
    live ? undefined : { reason: Reason.cellSilent, message: `nothing has been heard from cell ${name}` },
    missing?.length
      ? { reason: Reason.awaitingPropagation, message: `cell ${name} lacks ${missing.join(', ')}` }
      : undefined,
  ]);
  const verdict = hindered(worst, snapshot) ?? (isComplete(counts) ? rolledOut([]) : underway(counts));
  const parts = report?.instances.map((instance) => judgeInstance(instance, current, snapshot));
  return { name: `Cell/${name}`, ...verdict, progress: progressOf(counts), parts };
}

function judgeInstance(
  { name, blocker, ...instance }: InstanceReport,
  current: boolean,
  snapshot: Snapshot,
): Part {
  let verdict = ready('Ready', 'running and ready');
  if (!instance.ready) verdict = hindered(blocker, snapshot) ?? progressing('Starting', 'starting');
  else if (!(current && instance.updated)) verdict = progressing('Outdated', 'ready, on an earlier revision');
  return { name: `Pod/${name}`, ...verdict };
}

function blockerOf({ status }: Workload | WorkloadDeployment): Blocker | undefined {
  const types = [ConditionType.referencedDataReady, ConditionType.replicasReady, ConditionType.available];
  return worstOf(
    types.map((type) => findCondition(status, type)).filter((condition) => condition?.status !== 'True'),
  );
}

/** Whether each placement and city has its WorkloadDeployment, and no other is left. */
function isCovered({ spec }: Workload, deployments: readonly WorkloadDeployment[] | undefined): boolean {
  if (!deployments) return true;
  const wanted = spec.placements.flatMap(({ name, cityCodes, scaleSettings }) =>
    cityCodes.map((city) => `${name}/${city}/${scaleSettings.minReplicas}`),
  );
  const held = deployments.map(
    ({ spec }) => `${spec.placementName}/${spec.cityCode}/${spec.scaleSettings.minReplicas}`,
  );
  return sameJson([...new Set(wanted)].sort(), held.sort());
}

function hindered(blocker: Blocker | undefined, snapshot: Snapshot): Verdict | undefined {
  if (!blocker) return undefined;
  let state: State = PASSING.includes(blocker.reason) ? 'progressing' : 'blocked';
  if (FINAL.includes(blocker.reason) && hasSettled(snapshot, CATCH_UP_MS)) state = 'failed';
  return { state, ...blocker };
}

function isComplete({
  desiredReplicas,
  replicas,
  readyReplicas,
  updatedReplicas,
}: Required<Counts>): boolean {
  return (
    desiredReplicas > 0 &&
    [replicas, readyReplicas, updatedReplicas].every((count) => count === desiredReplicas)
  );
}

function underway({ desiredReplicas, readyReplicas, updatedReplicas }: Required<Counts>): Verdict {
  const [count, word] =
    updatedReplicas < readyReplicas ? [updatedReplicas, 'updated'] : [readyReplicas, 'ready'];
  return progressing(Reason.provisioning, `${count} of ${desiredReplicas} instances are ${word}`);
}

function rolledOut(cells: readonly Part[]): Verdict {
  const count = new Set(cells.map(({ name }) => name)).size;
  return ready('RolledOut', `every instance is updated and ready${count > 1 ? ` in ${count} cells` : ''}`);
}

function progressOf({ desiredReplicas, readyReplicas, updatedReplicas }: Required<Counts>): Progress {
  return { desired: desiredReplicas, ready: readyReplicas, updated: updatedReplicas };
}

const isReady = ({ state }: Verdict): boolean => state === 'ready';
