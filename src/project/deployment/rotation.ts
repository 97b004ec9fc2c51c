import { Annotation } from '../../api/keys.ts';
import { keyOf, optedIn } from '../../api/objects.ts';
import { type ObservedInput, observedInputRecord } from '../../api/records.ts';
import { statefulSets, workloadDeployments } from '../../api/resources.ts';
import { currentResolution } from '../../api/revision.ts';
import { type SourceName, tokenOf } from '../../api/sources.ts';
import type { WorkloadDeployment } from '../../api/workload-deployment.ts';
import { hasLanded, type Order } from '../../delivery/fleet.ts';
import { isReadyForInput } from '../../readiness/input.ts';
import type { Resolution } from '../../resolver/resolution.ts';
import type { Collaborators } from '../collaborators.ts';
import { compareInput, inputOf } from '../rotation/input.ts';
import { consumerOf } from './records.ts';
import { isRolledOutEverywhere } from './status.ts';

export interface Stamp {
  /** What its instances get as `CONFIG_HASH`. A change rolls them. */
  readonly configHash?: string;
  readonly observed?: ObservedInput;
  readonly rolls?: boolean;
}

/**
 * Decides a deployment's hash. A new template rolls anyway, so it takes the latest hash for free.
 * Otherwise the hash moves only when consumed data has changed, has landed, and it is this deployment's turn.
 */
export async function stampFor(
  { hashKeys, pacer, fleet }: Collaborators,
  deployment: WorkloadDeployment,
  resolution: Resolution,
  order: Order,
  wake: () => void,
): Promise<Stamp> {
  const id = keyOf(deployment);
  const resolved = currentResolution(deployment);
  const follows = optedIn(deployment, Annotation.rollOnChange);
  if (!follows) pacer.forget(id);
  if (!follows && !optedIn(deployment, Annotation.protectSources))
    return { configHash: resolved?.configHash };

  const input = inputOf(await hashKeys.current(), deployment, resolution);
  if (!resolved)
    return { configHash: input.observed.hash, observed: input.complete ? input.observed : undefined };

  const known = observedInputRecord.read(deployment);
  // Protection itself raises the sources' versions. The record shows that their data is still the same.
  if (!follows)
    return {
      configHash: resolved.configHash,
      observed: known?.hash === input.observed.hash ? input.observed : undefined,
    };

  const serving = (deployment.status?.readyReplicas ?? 0) > 0;
  pacer.track(
    id,
    known?.stamped !== undefined && !isRolledOutEverywhere(deployment, fleet.standings(order)),
    serving,
  );
  const comparison = compareInput(known, input);
  if (!comparison.changed) {
    pacer.cancel(id);
    return { configHash: resolved.configHash, observed: comparison.observed };
  }
  const landed = hasLanded(fleet.standings({ ...order, latest: true }));
  const { hash } = input.observed;
  if (!pacer.mayRoll(id, { hash, landed, serving, wake }))
    return { configHash: resolved.configHash, observed: known };
  return { configHash: hash, observed: { ...input.observed, stamped: hash }, rolls: true };
}

/** Whether a deployment provably no longer needs a source, by reads that pass every cache. */
export async function hasMovedOn(
  { view, fleet }: Collaborators,
  { metadata }: WorkloadDeployment,
  source: SourceName,
): Promise<boolean> {
  const deployment = await view.client.get(workloadDeployments, metadata);
  if (!deployment) return true;
  const { id, namespace, destination, references, retained } = consumerOf(deployment);
  if ([...references, ...retained].some((used) => tokenOf(used) === tokenOf(source))) return false;
  if (
    !isRolledOutEverywhere(deployment, fleet.standings({ consumer: id, namespace, destination, sources: [] }))
  )
    return false;
  // With no hash, or no StatefulSet that could carry one, the cells' reports are all the proof there is.
  const hash = currentResolution(deployment)?.configHash;
  if (!hash || view.config.cell.runtime === 'external') return true;
  const proofs = fleet
    .runners(deployment)
    .map(({ client, address }) => isReadyForInput(client, statefulSets, address, hash));
  return (await Promise.all(proofs)).every(Boolean);
}
