import { ConditionType, findCondition, Reason } from '../api/conditions.ts';
import { Gate } from '../api/keys.ts';
import type { Pod } from '../api/objects.ts';
import { tokenOf } from '../api/sources.ts';
import { collect, type Reference } from '../references/collect.ts';
import { sourceBlocker } from './sources.ts';
import { blocked, failed, type Part, progressing, ready, type Snapshot, type Verdict } from './verdict.ts';

type ContainerStatus = NonNullable<NonNullable<Pod['status']>['containerStatuses']>[number];

const STARTING = ['ContainerCreating', 'PodInitializing'];
/** The kubelet words these itself. Other messages can quote a container's log or environment. */
const QUOTABLE = [
  'ErrImagePull',
  'ImagePullBackOff',
  'ErrImageNeverPull',
  'InvalidImageName',
  'CreateContainerConfigError',
];

export function judgePod({ object: pod, sources }: Snapshot<Pod>): Verdict {
  const { phase, reason } = pod.status ?? {};
  if (phase === 'Succeeded') return ready('Succeeded', 'ran to completion');
  if (phase === 'Failed')
    return failed(reason ?? 'PodFailed', containerFault(pod)?.message ?? 'it has failed');
  if (findCondition(pod.status, 'Ready')?.status === 'True') return ready('Ready', 'running and ready');
  const fault = schedulingFault(pod) ?? containerFault(pod);
  if (fault?.state === 'failed') return fault;
  // A missing volume source shows in no status, so the sources themselves are the best witness.
  for (const reference of awaitedReferences(pod)) {
    const blocker = sourceBlocker(reference, sources?.get(tokenOf(reference)));
    if (blocker) return blocked(blocker.reason, `${blocker.message} (${reference.paths[0]})`);
  }
  if (fault) return fault;
  if (phase === 'Running') return progressing('NotReady', 'running, but not yet ready');
  if (!pod.spec?.nodeName) return progressing('Pending', 'waiting to be scheduled');
  return findCondition(pod.status, 'Initialized')?.status === 'False'
    ? progressing('Initializing', 'running its init containers')
    : progressing('ContainerCreating', 'starting its containers');
}

/** The references that could be what keeps a Pod from starting. A missing pull secret alone does not. */
export function awaitedReferences(pod: Pod): Reference[] {
  if ((pod.status?.phase ?? 'Pending') !== 'Pending') return [];
  const { references } = collect({ shape: 'pod', specPath: ['spec'], version: 'v1' }, pod);
  return references.filter(({ optional, pullOnly }) => !optional && !pullOnly);
}

/** A controller's live Pods. It replaces those that have failed, so they are not its failure. */
export function podParts({ pods = [], sources }: Snapshot): Part[] {
  return pods
    .filter((pod) => !pod.metadata.deletionTimestamp)
    .map((pod): Part => {
      const verdict = judgePod({ object: pod, sources });
      const state = pod.status?.phase === 'Failed' ? 'progressing' : verdict.state;
      return { name: `Pod/${pod.metadata.name}`, ...verdict, state };
    })
    .sort((a, b) => a.name.localeCompare(b.name, 'en', { numeric: true }));
}

function schedulingFault({ spec, status }: Pod): Verdict | undefined {
  const gates = spec?.schedulingGates?.map(({ name }) => name) ?? [];
  const data = findCondition(status, ConditionType.referencedDataReady);
  if (gates.includes(Gate.pod) && data && data.status !== 'True')
    return blocked(data.reason ?? Reason.dataNotReady, data.message ?? 'its data has not arrived');
  if (gates.length > 0) return blocked('SchedulingGated', `held by the scheduling gate ${gates.join(', ')}`);
  const scheduled = findCondition(status, 'PodScheduled');
  if (scheduled?.status !== 'False' || scheduled.reason === 'SchedulingGated') return undefined;
  return blocked(scheduled.reason ?? 'Unschedulable', scheduled.message ?? 'no node fits');
}

function containerFault({ status }: Pod): Verdict | undefined {
  const containers = [...(status?.initContainerStatuses ?? []), ...(status?.containerStatuses ?? [])];
  return containers.map(faultOf).find(Boolean);
}

function faultOf({
  name,
  state: { waiting, terminated } = {},
  lastState,
}: ContainerStatus): Verdict | undefined {
  const container = `container ${JSON.stringify(name)}`;
  if (terminated?.exitCode)
    return blocked(terminated.reason ?? 'Error', `${container} exited with code ${terminated.exitCode}`);
  const reason = waiting?.reason;
  if (!reason || STARTING.includes(reason)) return undefined;
  const last = lastState?.terminated;
  let message = `${container} cannot start`;
  if (waiting.message && QUOTABLE.includes(reason)) message += `: ${waiting.message}`;
  else if (last) message = `${container} last exited with code ${last.exitCode} (${last.reason ?? 'Error'})`;
  return (reason === 'InvalidImageName' ? failed : blocked)(reason, message);
}
