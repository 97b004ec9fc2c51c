import { type Blocker, Reason, worstOf } from '../api/conditions.ts';
import { revisionOf } from '../api/revision.ts';
import { tokenOf } from '../api/sources.ts';
import type { CellReport, WorkloadDeployment } from '../api/workload-deployment.ts';
import { dataConditionOf, type Replica } from './replicas/replica.ts';
import { rosterNameOf } from './runner/pod-template.ts';
import type { Standing } from './runtime.ts';

/** A report has up to a thousand instances, and travels in the status of the project's deployment. */
const MAX_INSTANCE_MESSAGE = 400;
const MAX_MESSAGE = 4000;

/** `current` is the `revision` of an up-to-date replica. */
export function reportOf(
  deployment: WorkloadDeployment,
  standing: Standing,
  replicas: readonly Replica[],
  current: string,
): CellReport {
  const ordered = replicas.toSorted(byOrdinal);
  const blockers = ordered.map(blockerOf);
  const instances = ordered.map((replica, index) => ({
    name: replica.metadata.name,
    ready: replica.ready && !replica.metadata.deletionTimestamp,
    updated: replica.revision === current && !replica.held && !replica.metadata.deletionTimestamp,
    address: replica.address,
    blocker: clipped(blockers[index], MAX_INSTANCE_MESSAGE),
  }));
  const outdated = replicas.filter(({ revision }) => revision !== current).flatMap(({ needs }) => needs);
  const inUse = new Set([...outdated, ...standing.outdatedNeeds].map(tokenOf));
  inUse.delete(tokenOf({ kind: 'ConfigMap', name: rosterNameOf(deployment) }));
  return {
    revision: revisionOf(deployment),
    desiredReplicas: standing.desiredReplicas,
    replicas: replicas.length,
    currentReplicas: replicas.filter(({ held }) => !held).length,
    readyReplicas: instances.filter(({ ready }) => ready).length,
    updatedReplicas: instances.filter(({ updated }) => updated).length,
    blockedReplicas: replicas.filter(dataBlockerOf).length,
    instances,
    inUse: [...inUse].sort(),
    blocker: clipped(worstOf([standing.blocker, ...blockers]), MAX_MESSAGE),
  };
}

/** Whether the project could delete a companion on the word of `next` that it has kept so far. */
export function releasesData(previous: CellReport | undefined, next: CellReport): boolean {
  return previous?.revision !== next.revision || previous.inUse.some((token) => !next.inUse.includes(token));
}

/** Siblings' names differ only in their ordinal, so a shorter one comes first. */
export function byOrdinal({ metadata: a }: Replica, { metadata: b }: Replica): number {
  return a.name.length - b.name.length || (a.name < b.name ? -1 : 1);
}

function dataBlockerOf(replica: Replica): Blocker | undefined {
  const condition = dataConditionOf(replica);
  return replica.held && condition?.status !== 'True' ? condition : undefined;
}

function blockerOf(replica: Replica): Blocker | undefined {
  const { metadata, otherGates, failure } = replica;
  if (metadata.deletionTimestamp) return undefined;
  const message = `${metadata.name} waits for the scheduling gates ${otherGates.join(', ')}`;
  return (
    dataBlockerOf(replica) ??
    failure ??
    (otherGates.length > 0 ? { reason: Reason.provisioning, message } : undefined)
  );
}

function clipped(blocker: Blocker | undefined, length: number): Blocker | undefined {
  if (!blocker) return undefined;
  const { reason, message } = blocker;
  // Cutting a surrogate pair would store other text than was sent, and the report would never settle.
  return {
    reason,
    message:
      message.length > length
        ? `${Array.from(message)
            .slice(0, length - 1)
            .join('')}…`
        : message,
  };
}
