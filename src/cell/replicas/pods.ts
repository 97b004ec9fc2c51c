import { type Blocker, type Condition, ConditionType, findCondition, Reason } from '../../api/conditions.ts';
import { Gate, Label } from '../../api/keys.ts';
import { controllerOf, type Pod } from '../../api/objects.ts';
import { pods } from '../../api/resources.ts';
import { revisionOf } from '../../api/revision.ts';
import { podNeeds } from '../needs.ts';
import { basicsOf, type Replica, type ReplicaKind } from './replica.ts';

const STARTING = ['ContainerCreating', 'PodInitializing'];
/** The messages of other reasons come from the container runtime, and can quote the environment. */
const SAFE_TO_QUOTE = /Image|^CreateContainerConfigError$/;

export const podKind: ReplicaKind<Pod> = {
  resource: pods,
  labelSelector: Label.gated,
  selectorOf: ({ metadata }) => `${Label.deploymentUid}=${metadata.uid}`,
  view,
  revisionOf,
  mergesConditions: true,
  withGates: (schedulingGates) => ({ schedulingGates }),
};

function view(pod: Pod): Replica {
  const { labels = {}, creationTimestamp } = pod.metadata;
  const data = findCondition(pod.status, ConditionType.referencedDataReady) as Condition | undefined;
  return {
    ...basicsOf(pods, pod, pod.spec?.schedulingGates, Gate.pod),
    deployment: deploymentOf(pod),
    revision: labels[Label.revision],
    conditions: data ? [data] : [],
    // A Pod can be gated only when it is created.
    heldSince: creationTimestamp,
    needs: podNeeds(pod.spec),
    ready: findCondition(pod.status, ConditionType.ready)?.status === 'True',
    address: pod.status?.podIP,
    failure: failureOf(pod),
    serviceAccount: pod.spec?.serviceAccountName,
    templateHash: labels['controller-revision-hash'],
    setUid: controllerOf(pod)?.uid,
  };
}

/** A debugging copy of a runner Pod may keep its labels, but not its name. */
function deploymentOf(pod: Pod): Replica['deployment'] {
  const { [Label.deploymentUid]: uid, [Label.deploymentName]: name } = pod.metadata.labels ?? {};
  const isOrdinal = pod.metadata.name.replace(/-\d+$/, '') === name;
  return uid && name && isOrdinal && (controllerOf(pod)?.name ?? name) === name ? { name, uid } : undefined;
}

function failureOf({ metadata, status }: Pod): Blocker | undefined {
  const failing = (detail: string): Blocker => ({
    reason: Reason.instanceFailing,
    message: `Pod ${metadata.name} ${detail}`,
  });
  const scheduled = findCondition(status, 'PodScheduled');
  if (scheduled?.reason === 'Unschedulable') return failing(`cannot be scheduled: ${scheduled.message}`);
  if (status?.phase === 'Failed') return failing(`has failed${status.reason ? `: ${status.reason}` : ''}`);
  const containers = [...(status?.initContainerStatuses ?? []), ...(status?.containerStatuses ?? [])];
  for (const { name, state, lastState } of containers) {
    const { reason, message } = state?.waiting ?? {};
    if (!reason || STARTING.includes(reason)) continue;
    const quote = message && SAFE_TO_QUOTE.test(reason) ? `: ${message}` : '';
    const exit = lastState?.terminated ? ` (last exit code ${lastState.terminated.exitCode})` : '';
    return failing(`has container ${name} in ${reason}${exit}${quote}`);
  }
  return undefined;
}
