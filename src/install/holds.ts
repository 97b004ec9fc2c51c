// What refgate leaves on other objects that would keep them waiting for it forever.

import { Annotation, Finalizer, Gate } from '../api/keys.ts';
import { controllerOf, type KubeObject, valueAt } from '../api/objects.ts';
import { instances, jobs, workloadDeployments } from '../api/resources.ts';
import { isFinished } from '../readiness/job.ts';

/** Where a kind keeps its scheduling gates. */
export interface GateSite {
  readonly path: readonly string[];
  readonly gate: string;
}

export interface Release {
  /** A merge patch, which holds only for the object as it was read. */
  readonly patch: object;
  readonly removes: string[];
}

const FINALIZERS: readonly string[] = Object.values(Finalizer);

export const INSTANCE_GATES: GateSite = {
  path: ['spec', 'controller', 'schedulingGates'],
  gate: Gate.instance,
};

export function podGates(specPath: readonly string[]): GateSite {
  return { path: [...specPath, 'schedulingGates'], gate: Gate.pod };
}

/** The change that frees an object of refgate, or undefined if it needs none. */
export function releaseOf(object: KubeObject, site?: GateSite): Release | undefined {
  const { resourceVersion, finalizers = [] } = object.metadata;
  const ours = finalizers.filter((finalizer) => FINALIZERS.includes(finalizer));
  const gates =
    site && gatesMatter(object) ? ((valueAt(object, site.path) ?? []) as { name?: string }[]) : [];
  const gated = site && gates.some(({ name }) => name === site.gate);
  if (ours.length === 0 && !gated) return undefined;
  const metadata = {
    resourceVersion,
    ...(ours.length > 0 && { finalizers: finalizers.filter((finalizer) => !ours.includes(finalizer)) }),
    ...(ours.includes(Finalizer.inUse) && { annotations: { [Annotation.heldBy]: null } }),
  };
  const removes = ours.map((finalizer) => `finalizer ${finalizer}`);
  if (!gated) return { patch: { metadata }, removes };
  const kept: object = gates.filter(({ name }) => name !== site.gate);
  return {
    patch: { metadata, ...site.path.reduceRight((value, key) => ({ [key]: value }), kept) },
    removes: [
      ...removes,
      `gate ${site.gate}${isReplica(object) ? '' : ' in the template, which replaces its Pods'}`,
    ],
  };
}

function isReplica({ kind }: KubeObject): boolean {
  return kind === 'Pod' || kind === instances.kind;
}

/** Whether a gate here would hold a Pod, now or later. */
function gatesMatter(object: KubeObject): boolean {
  if (object.kind === jobs.kind) return !isFinished(object);
  // A Deployment's ReplicaSet, say, is replaced once the Deployment's own template is free.
  const owner = controllerOf(object);
  return isReplica(object) || !owner || owner.kind === workloadDeployments.kind;
}
