// Whether a workload that is ready also runs on the data that its sources hold now.
import { Reason } from '../api/conditions.ts';
import { Annotation } from '../api/keys.ts';
import { type KubeObject, optedIn } from '../api/objects.ts';
import { observedInputRecord } from '../api/records.ts';
import { currentResolution } from '../api/revision.ts';
import { tokenOf } from '../api/sources.ts';
import type { WorkloadDeployment } from '../api/workload-deployment.ts';
import { isOlder } from '../kube/versions.ts';
import type { Reference } from '../references/collect.ts';
import { configHashMatches, rolloutOf } from './input.ts';
import { blocked, failed, progressing, type Snapshot, type Verdict } from './verdict.ts';

const OPT_IN = `annotate it ${Annotation.rollOnChange}=true`;

/**
 * Undefined when the current data is proven to be in use. `references` are those that refgate follows,
 * and `snapshot.sources` must have been read after the change in question.
 */
export function inputHindrance(snapshot: Snapshot, references: readonly Reference[]): Verdict | undefined {
  const { object, deployments, sources } = snapshot;
  if (references.length === 0) return undefined;
  if (object.kind === 'Workload') {
    if (!deployments)
      return unproven('its WorkloadDeployments cannot be read; ask for the right to list them');
    return deployments.map((each) => inputHindrance({ object: each, sources }, references)).find(Boolean);
  }
  const replicas = rolloutOf(object)?.desired;
  if (replicas === 0) return unproven('it has no replicas; scale it up');
  const unread = references.map(tokenOf).find((token) => !sources?.has(token));
  if (unread) return unproven(`${unread} cannot be read; ask for the right to get it`);

  const changedSince = (versions: Record<string, string>): string | undefined =>
    references.map(tokenOf).find((token) => {
      const source = sources?.get(token);
      const delivered = source?.found && !isRefused(object, token);
      return delivered ? isOlder(versions[token], source.version) : token in versions;
    });
  const isDeployment = object.kind === 'WorkloadDeployment';
  if (!isDeployment && replicas === undefined)
    return unproven(`refgate does not track the data of a ${object.kind}`);
  if (optedIn(object, Annotation.rollOnChange)) return rollHindrance(object, changedSince);
  if (!isDeployment) return unproven(`nothing records the data that its Pods started on; ${OPT_IN}`);
  const record = observedInputRecord.read(object) ?? currentResolution(object as WorkloadDeployment);
  const changed = changedSince(record?.versions ?? {});
  return changed
    ? unproven(`${changed} has changed since this revision began; run refgate restart, or ${OPT_IN}`)
    : undefined;
}

function rollHindrance(
  object: KubeObject,
  changedSince: (versions: Record<string, string>) => string | undefined,
): Verdict | undefined {
  const observed = observedInputRecord.read(object);
  if (!observed) return progressing('AwaitingInput', 'refgate has not yet recorded its data');
  const changed = changedSince(observed.versions);
  if (changed) return progressing('AwaitingInput', `${changed} has changed, and the roll has not begun`);
  if (
    object.kind === 'WorkloadDeployment' ||
    !observed.stamped ||
    configHashMatches(object, observed.stamped)
  )
    return undefined;
  return blocked('RollReverted', `something removed ${Annotation.configHash} from its template`);
}

/** An optional source that may not be copied is skipped, so its version is in no record. */
function isRefused(object: KubeObject, token: string): boolean {
  const { blocker } =
    (object as WorkloadDeployment).status?.sources?.find((source) => tokenOf(source) === token) ?? {};
  return blocker?.reason === Reason.sourceUnauthorized || blocker?.reason === Reason.sourceTooLarge;
}

function unproven(why: string): Verdict {
  return failed('InputUnproven', `ready, but not provably on the current data: ${why}`);
}
