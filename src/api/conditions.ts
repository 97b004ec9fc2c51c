import type { Static } from 'typebox';
import type { BlockerSchema, ConditionSchema } from './schema.ts';

export type Condition = Static<typeof ConditionSchema>;
export type Blocker = Static<typeof BlockerSchema>;
/** A condition before it has a history. */
export type Finding = Omit<Condition, 'lastTransitionTime'>;

export const ConditionType = {
  available: 'Available',
  ready: 'Ready',
  replicasReady: 'ReplicasReady',
  referencedDataReady: 'ReferencedDataReady',
  quorumReady: 'QuorumReady',
  reachable: 'Reachable',
} as const;

export const Reason = {
  ready: 'Ready',
  provisioning: 'ProvisioningInstances',
  instanceFailing: 'InstanceFailing',
  dataNotReady: 'ReferencedDataNotReady',
  awaitingPropagation: 'AwaitingPropagation',
  resolving: 'Resolving',
  cellUnreachable: 'CellUnreachable',
  cellSilent: 'CellSilent',
  noCell: 'NoMatchingCell',
  namespaceNotAccepted: 'NamespaceNotAccepted',
  deliveryFailed: 'DeliveryFailed',
  sourceNotFound: 'SourceNotFound',
  sourceKeyNotFound: 'SourceKeyNotFound',
  sourceUnauthorized: 'SourceUnauthorized',
  sourceTooLarge: 'SourceTooLarge',
  companionConflict: 'CompanionConflict',
  nameConflict: 'NameConflict',
  unsupported: 'Unsupported',
} as const;

/** Data faults that last until someone acts. They travel to the cell in the error annotation. */
export const TERMINAL_REASONS: readonly string[] = [
  Reason.companionConflict,
  Reason.sourceTooLarge,
  Reason.sourceKeyNotFound,
  Reason.sourceUnauthorized,
  Reason.sourceNotFound,
];

/** Lowest first. A reason that is not listed ranks below them all. */
const SEVERITY: readonly string[] = [
  Reason.provisioning,
  Reason.instanceFailing,
  Reason.dataNotReady,
  Reason.awaitingPropagation,
  Reason.resolving,
  Reason.deliveryFailed,
  Reason.cellSilent,
  Reason.cellUnreachable,
  Reason.namespaceNotAccepted,
  Reason.noCell,
  ...TERMINAL_REASONS,
  Reason.nameConflict,
  Reason.unsupported,
];

/** The first of the most severe blockers. */
export function worstOf(blockers: Iterable<Blocker | undefined>): Blocker | undefined {
  let worst: Blocker | undefined;
  for (const blocker of blockers) {
    if (blocker && (!worst || SEVERITY.indexOf(blocker.reason) > SEVERITY.indexOf(worst.reason)))
      worst = blocker;
  }
  return worst && { reason: worst.reason, message: worst.message };
}

export function findCondition<C extends { type: string }>(
  holder: { conditions?: readonly C[] } | undefined,
  type: string,
): C | undefined {
  return holder?.conditions?.find((condition) => condition.type === type);
}

/** RFC 3339 in whole seconds, as Kubernetes writes times. */
export function timestamp(time: Date): string {
  return `${time.toISOString().slice(0, 19)}Z`;
}

/** Sets the findings and keeps every other condition. A transition time moves only with the status. */
export function withFindings(
  conditions: readonly Condition[] | undefined,
  findings: readonly Finding[],
  now: Date,
): Condition[] {
  const byType = new Map(conditions?.map((condition) => [condition.type, condition]));
  for (const finding of findings) {
    const before = byType.get(finding.type);
    const lastTransitionTime = before?.status === finding.status ? before.lastTransitionTime : timestamp(now);
    byType.set(finding.type, { ...finding, lastTransitionTime });
  }
  return [...byType.values()];
}
