import { type Blocker, Reason } from '../api/conditions.ts';
import { Annotation, Label } from '../api/keys.ts';

const PULL = "correct the image's name and tag, or its pull secret";
const LOGS = "read the container's log with kubectl logs --previous";

const REMEDIES = new Map<string, string>(
  Object.entries({
    [Reason.sourceNotFound]: 'create it in this namespace, or mark the reference optional',
    [Reason.sourceKeyNotFound]: 'add the key, or correct the reference',
    [Reason.sourceUnauthorized]: `use another source: tokens and those labelled ${Label.export}=false never leave the project`,
    [Reason.sourceTooLarge]:
      "split or shrink the source, or raise referencedData's limits in refgate's config",
    [Reason.companionConflict]:
      "rename the source, or have the cell's owner remove the object of the same name",
    [Reason.nameConflict]: 'rename the workload or its placement, or remove the object that has the name',
    [Reason.unsupported]: 'remove the field, or run the cell with an external runtime',
    [Reason.noCell]: 'add a cell for that city with refgate cell add, or change the placement',
    [Reason.cellUnreachable]: "restore the cell's API server, or renew its credential with refgate cell add",
    [Reason.cellSilent]: 'check that refgate runs on the cell',
    [Reason.namespaceNotAccepted]: `have the cell's owner label the namespace ${Label.accept}=true`,
    [Reason.deliveryFailed]: "refgate keeps trying; check its rights and the namespace's quota on the cell",
    [Reason.instanceFailing]: 'correct the template; a new revision replaces the failing instance',
    Paused: 'run kubectl rollout resume',
    Partitioned: 'lower spec.updateStrategy.rollingUpdate.partition to 0',
    OnDelete: 'delete the old Pods, or set spec.updateStrategy.type to RollingUpdate',
    StuckOnOldPod: 'delete that Pod',
    Suspended: 'set spec.suspend to false',
    ProgressDeadlineExceeded: 'correct the template, or run kubectl rollout undo',
    RollReverted: `have your GitOps tool ignore ${Annotation.configHash}`,
    SchedulingGated: 'check the controller that owns the gate',
    Unschedulable: 'add capacity, or loosen its requests and affinities',
    ErrImagePull: PULL,
    ImagePullBackOff: PULL,
    InvalidImageName: PULL,
    CreateContainerConfigError: 'create what the message names, or correct the container',
    CrashLoopBackOff: LOGS,
    BackoffLimitExceeded: "read its Pods' logs, then create the Job again",
    OOMKilled: "raise the container's memory limit",
  }),
);

/** refgate words its own messages as `cause; remedy`, and joins several with full stops. */
const SELF_EXPLAINED: readonly string[] = [...Object.values(Reason), 'InputUnproven'];
const REMEDY = /; ([^;]+?)(?=\. [A-Z]|$)/g;

/** What is wrong, without the remedy. */
export function causeOf({ reason, message }: Blocker): string {
  return SELF_EXPLAINED.includes(reason) ? message.replace(REMEDY, '') : message;
}

/** What to do about it: the message's own advice, or else the reason's. */
export function remedyFor({ reason, message }: Blocker): string | undefined {
  const [own] = SELF_EXPLAINED.includes(reason) ? message.matchAll(REMEDY) : [];
  return own?.[1] ?? REMEDIES.get(reason);
}
