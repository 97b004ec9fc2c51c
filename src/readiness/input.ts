import { Annotation, CONFIG_HASH_ENV } from '../api/keys.ts';
import type { DaemonSet, Deployment, KubeObject, StatefulSet } from '../api/objects.ts';
import type { Address, Collection, KubeClient } from '../kube/client.ts';

/** A controller's counts under common names. Kubernetes omits those that are zero. */
export interface Rollout {
  /** Whether the status is about the current spec. */
  observed: boolean;
  desired: number;
  updated: number;
  /** Ready, and for `minReadySeconds` where that is set. */
  ready: number;
  /** Pods of earlier revisions, surplus ones, and terminating ones where the status counts them. */
  leftover: number;
}

/** Undefined for a kind other than Deployment, StatefulSet and DaemonSet. */
export function rolloutOf(object: KubeObject): Rollout | undefined {
  if (object.apiVersion !== 'apps/v1') return undefined;
  const observed = isObserved(object);
  if (object.kind === 'DaemonSet') {
    const { status } = object as DaemonSet;
    const updated = status?.updatedNumberScheduled ?? 0;
    return {
      observed,
      desired: status?.desiredNumberScheduled ?? 0,
      updated,
      ready: status?.numberAvailable ?? 0,
      leftover:
        Math.max((status?.currentNumberScheduled ?? 0) - updated, 0) + (status?.numberMisscheduled ?? 0),
    };
  }
  if (object.kind !== 'Deployment' && object.kind !== 'StatefulSet') return undefined;
  const { spec, status } = object as Deployment;
  const desired = spec?.replicas ?? 1;
  const updated = status?.updatedReplicas ?? 0;
  return {
    observed,
    desired,
    updated,
    ready: Math.min(status?.readyReplicas ?? 0, status?.availableReplicas ?? 0),
    leftover:
      Math.max((status?.replicas ?? 0) - Math.min(updated, desired), 0) + (status?.terminatingReplicas ?? 0),
  };
}

export function isObserved({
  metadata,
  status,
}: KubeObject & { status?: { observedGeneration?: number } }): boolean {
  return (status?.observedGeneration ?? 0) >= (metadata.generation ?? 0);
}

/**
 * Whether every replica of a Deployment, StatefulSet or DaemonSet runs the current template and is ready,
 * and no other is left. Replicas that a partition holds back are not rolled out.
 */
export function isRolledOut(object: KubeObject): boolean {
  const rollout = rolloutOf(object);
  if (!rollout?.observed) return false;
  const { desired, updated, ready, leftover } = rollout;
  return updated >= desired && ready >= desired && leftover === 0 && revisionsAgree(object);
}

/** Under OnDelete, Kubernetes may never advance `currentRevision`, so the counts must do. */
function revisionsAgree(object: KubeObject): boolean {
  if (object.kind !== 'StatefulSet') return true;
  const { spec, status } = object as StatefulSet;
  return (
    spec?.replicas === 0 ||
    spec?.updateStrategy?.type === 'OnDelete' ||
    status?.currentRevision === status?.updateRevision
  );
}

/** Whether the Pod template carries a non-empty hash, as a literal `CONFIG_HASH` or in refgate's annotation. */
export function configHashMatches(object: KubeObject, expected: string): boolean {
  if (!expected) return false;
  const { metadata, spec } = (object as Deployment).spec?.template ?? {};
  if (metadata?.annotations?.[Annotation.configHash] === expected) return true;
  return [...(spec?.initContainers ?? []), ...(spec?.containers ?? [])].some(({ env }) =>
    env?.some(({ name, value, valueFrom }) => name === CONFIG_HASH_ENV && value === expected && !valueFrom),
  );
}

/**
 * Whether a workload provably runs on the input that `expectedHash` names, by one uncached read.
 * An absent workload, or one with no replicas, proves nothing. A failed read throws.
 */
export async function isReadyForInput(
  client: Pick<KubeClient, 'get'>,
  resource: Collection<KubeObject>,
  address: Address,
  expectedHash: string,
): Promise<boolean> {
  const object = await client.get(resource, address);
  if (!object || !rolloutOf(object)?.desired) return false;
  return isRolledOut(object) && configHashMatches(object, expectedHash);
}
