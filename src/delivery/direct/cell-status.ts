import type { Cell } from '../../api/cell.ts';
import {
  type Blocker,
  ConditionType,
  findCondition,
  Reason,
  timestamp,
  withFindings,
} from '../../api/conditions.ts';
import type { Health } from '../probe.ts';

/** The heartbeat beats every few seconds. Its copy in the Cell's status need not. */
const HEARTBEAT_COPY_MS = 30_000;
const MAX_REMAINING = 1000;

/** Why a cell's word cannot be taken, if so. */
export function cellBlocker(name: string, { failure, beating }: Health): Blocker | undefined {
  if (failure)
    return {
      reason: Reason.cellUnreachable,
      message: `cell "${name}" is unreachable; see kubectl describe cell ${name}`,
    };
  if (!beating)
    return {
      reason: Reason.cellSilent,
      message: `cell "${name}" sends no heartbeat; check that refgate runs there`,
    };
  return undefined;
}

export function cellStatus(
  cell: Cell,
  health: Health,
  facts: { clusterId?: string; configProblem?: Blocker; remaining?: string[] },
  now: Date,
): NonNullable<Cell['status']> {
  const { status = {}, metadata } = cell;
  const observedGeneration = metadata.generation;
  const before = findCondition(status, ConditionType.reachable);
  // An outage words itself differently from one try to the next, which is not worth a write.
  const ongoing =
    before?.status === 'False' &&
    before.observedGeneration === observedGeneration &&
    isTransport(before.message) &&
    isTransport(health.failure);
  const reachable = health.failure
    ? {
        status: 'False' as const,
        reason: Reason.cellUnreachable,
        message: ongoing ? before.message : health.failure,
      }
    : { status: 'True' as const, reason: 'Connected', message: 'the API server answers' };
  const blocker = (health.failure ? undefined : facts.configProblem) ?? cellBlocker(metadata.name, health);
  const ready = blocker
    ? { status: 'False' as const, ...blocker }
    : { status: 'True' as const, reason: Reason.ready, message: 'refgate runs there' };
  const copied = status.lastHeartbeatTime;
  const stale =
    health.heardAt && (!copied || health.heardAt.getTime() - Date.parse(copied) > HEARTBEAT_COPY_MS);
  return {
    conditions: withFindings(
      status.conditions,
      [
        { type: ConditionType.reachable, ...reachable, observedGeneration },
        { type: ConditionType.ready, ...ready, observedGeneration },
      ],
      now,
    ),
    clusterID: facts.clusterId ?? status.clusterID,
    lastHeartbeatTime: stale ? timestamp(health.heardAt as Date) : copied,
    version: health.version ?? status.version,
    remaining: facts.remaining?.slice(0, MAX_REMAINING),
  };
}

function isTransport(message = ''): boolean {
  return /^cannot reach | did not answer within /.test(message);
}
