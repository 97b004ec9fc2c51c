// The gate's one decision, for Pods and Instances alike: `demandOf` says what to await, `judge` whether it is there.

import type { CellSettings } from '../../api/cell-config.ts';
import {
  type Condition,
  ConditionType,
  findCondition,
  Reason,
  TERMINAL_REASONS,
} from '../../api/conditions.ts';
import { capped } from '../../api/lists.ts';
import { errorRecord, expectedRecord, resolvedRecord } from '../../api/records.ts';
import { currentResolution, revisionOf } from '../../api/revision.ts';
import { tokenOf } from '../../api/sources.ts';
import type { WorkloadDeployment } from '../../api/workload-deployment.ts';
import { isOlder } from '../../kube/versions.ts';
import { isTrusted } from '../../references/trusted.ts';
import { isLocal, projectNamespace } from '../deployments.ts';
import { instanceNeeds, type Need } from '../needs.ts';
import type { Replica } from '../replicas/replica.ts';

export type Verdict = Pick<Condition, 'status' | 'reason' | 'message'>;

/** One companion that must be there. */
export interface Awaited {
  readonly token: string;
  readonly keys: readonly string[];
  /** The oldest source version that will do. */
  readonly version?: string;
}

/** A companion as the cell has it. `keys` is needed only where some are awaited. */
export interface Holding {
  readonly version?: string;
  readonly keys?: ReadonlySet<string>;
}

/** Either a reason to hold whatever the cell has, or the companions to check. */
export type Demand = { hold: Verdict; awaited?: undefined } | { hold?: undefined; awaited: Awaited[] };

export interface Subject {
  readonly replica: Pick<Replica, 'kind' | 'metadata' | 'deployment' | 'revision' | 'needs'>;
  /** The deployment with the name that the replica gives, if the cell has one. */
  readonly deployment?: WorkloadDeployment;
  /** The pull secrets of a native Pod's ServiceAccount. */
  readonly inherited?: readonly string[];
}

const MAX_LISTED = 20;

export function demandOf({ replica, deployment, inherited = [] }: Subject, settings: CellSettings): Demand {
  const untrusted = (needs: readonly Need[], namespace: string): Need[] =>
    needs.filter((need) => !isTrusted(need, namespace, settings.trustedSources));
  if (replica.kind === 'Pod' && !replica.deployment) {
    const authored = replica.needs.filter(({ pullOnly, name }) => !(pullOnly && inherited.includes(name)));
    return awaiting(untrusted(authored, replica.metadata.namespace ?? ''));
  }
  if (!replica.deployment) return resolving('no WorkloadDeployment controls it; set its owner reference');
  if (!deployment || deployment.metadata.uid !== replica.deployment.uid)
    return resolving(`its WorkloadDeployment ${replica.deployment.name} is not on this cell`);

  const error = terminalError(deployment);
  if (error) return { hold: { status: 'False', reason: error.reason, message: error.message } };
  const malformed = [errorRecord, expectedRecord, resolvedRecord].find((record) =>
    record.isMalformed(deployment),
  );
  if (malformed)
    return resolving(
      `the annotation ${malformed.key} of WorkloadDeployment ${deployment.metadata.name} is malformed`,
    );
  if (replica.kind === 'Pod' && replica.revision !== revisionOf(deployment))
    return resolving('it was made from another revision than the one that this cell has data for');

  const namespace = projectNamespace(deployment);
  const templateNeeds = untrusted(instanceNeeds(deployment.spec.template.spec), namespace);
  // What a runner Pod has beyond its template, the cell added: the roster, or the work of a mutating webhook.
  const needs = replica.kind === 'Pod' ? templateNeeds : untrusted(replica.needs, namespace);
  if (templateNeeds.length === 0) return awaiting(needs);
  const expected = expectedRecord.read(deployment);
  const resolution = currentResolution(deployment);
  if (!expected || (!resolution && resolvedRecord.read(deployment)))
    return resolving('the project has not yet resolved the references of this template');
  return awaiting(needs, expected, isLocal(settings) ? {} : resolution?.versions);
}

/** `holdings[i]` is what the cell has of `awaited[i]`. */
export function judge(
  awaited: readonly Awaited[],
  holdings: readonly (Holding | undefined)[],
): { verdict: Verdict; present: number } {
  const lacks = awaited.flatMap((companion, index) => lackOf(companion, holdings[index]) ?? []);
  const present = awaited.length - lacks.length;
  if (lacks.length === 0)
    return {
      verdict: { status: 'True', reason: Reason.ready, message: 'all referenced data is present' },
      present,
    };
  const message = `waiting for ${capped(lacks, MAX_LISTED).join(', ')}`;
  return { verdict: { status: 'False', reason: Reason.awaitingPropagation, message }, present };
}

function lackOf({ token, keys, version }: Awaited, holding: Holding | undefined): string | undefined {
  if (!holding) return token;
  if (isOlder(holding.version, version)) return `a newer ${token}`;
  const key = keys.find((wanted) => !holding.keys?.has(wanted));
  return key === undefined ? undefined : `key ${JSON.stringify(key)} of ${token}`;
}

/** A resolver that keeps no `resolved` record may give its verdict in the condition alone. */
function terminalError(deployment: WorkloadDeployment): Pick<Verdict, 'reason' | 'message'> | undefined {
  const condition = findCondition(deployment.status, ConditionType.referencedDataReady);
  const counts = condition?.status === 'False' && TERMINAL_REASONS.includes(condition.reason);
  return errorRecord.read(deployment) ?? (counts && !resolvedRecord.read(deployment) ? condition : undefined);
}

function awaiting(
  needs: readonly Need[],
  expected: readonly string[] = [],
  versions: Readonly<Record<string, string>> = {},
): Demand {
  const required = new Map(
    needs.filter(({ optional }) => !optional).map((need) => [tokenOf(need), need.requiredKeys]),
  );
  const tokens = [...new Set([...expected, ...required.keys()])].sort();
  return {
    awaited: tokens.map((token) => ({ token, keys: required.get(token) ?? [], version: versions[token] })),
  };
}

function resolving(message: string): Demand {
  return { hold: { status: 'Unknown', reason: Reason.resolving, message } };
}
