// Deployments, StatefulSets and DaemonSets. Their own status says whether they are ready; Pods say why not.
import { findCondition } from '../api/conditions.ts';
import {
  controllerOf,
  type DaemonSet,
  type Deployment,
  type Pod,
  type ReplicaSet,
  type StatefulSet,
} from '../api/objects.ts';
import { isRolledOut, type Rollout, rolloutOf } from './input.ts';
import { podParts } from './pod.ts';
import {
  blocked,
  failed,
  obstacleAmong,
  progressing,
  ready,
  type Snapshot,
  unobserved,
  type Verdict,
} from './verdict.ts';

const REVISION = 'deployment.kubernetes.io/revision';

export function judgeDeployment(snapshot: Snapshot<Deployment>): Verdict {
  const { metadata, spec, status } = snapshot.object;
  const current = snapshot.replicaSets?.find(
    (replicaSet) => replicaSet.metadata.annotations?.[REVISION] === metadata.annotations?.[REVISION],
  );
  const isCurrent = (pod: Pod): boolean => !!current && controllerOf(pod)?.uid === current.metadata.uid;
  return judgeRollout(snapshot, isCurrent, ({ desired, updated }, podFault) => {
    if (spec?.paused && updated < desired)
      return blocked('Paused', `paused with ${updated} of ${desired} replicas updated`);
    if (missedDeadline(snapshot.object, current)) {
      const cause = podFault ? `; ${podFault.message}` : '';
      return failed('ProgressDeadlineExceeded', `no progress in ${spec?.progressDeadlineSeconds} s${cause}`);
    }
    const failure = findCondition(status, 'ReplicaFailure');
    if (failure?.status !== 'True') return undefined;
    return blocked(failure.reason ?? 'ReplicaFailure', failure.message ?? 'its Pods cannot be created');
  });
}

/** The condition can outlive the ReplicaSet that it is about, as after a rollback. */
function missedDeadline({ status }: Deployment, current: ReplicaSet | undefined): boolean {
  const { reason, message = '' } = findCondition(status, 'Progressing') ?? {};
  if (reason !== 'ProgressDeadlineExceeded') return false;
  const named = /^ReplicaSet "(.+)"/.exec(message)?.[1];
  return !named || !current || named === current.metadata.name;
}

export function judgeStatefulSet(snapshot: Snapshot<StatefulSet>): Verdict {
  const { spec, status } = snapshot.object;
  const isCurrent = (pod: Pod): boolean =>
    pod.metadata.labels?.['controller-revision-hash'] === status?.updateRevision;
  return judgeRollout(snapshot, isCurrent, (rollout) => {
    const { desired, updated } = rollout;
    const partition = spec?.updateStrategy?.rollingUpdate?.partition ?? 0;
    if (partition > 0 && updated < desired && updated >= desired - partition && rollout.ready >= desired)
      return blocked('Partitioned', `the partition holds ${desired - updated} of ${desired} replicas back`);
    const old = podParts({ ...snapshot, pods: snapshot.pods?.filter((pod) => !isCurrent(pod)) });
    const stuck = obstacleAmong(old);
    // An ordered update waits for every Pod to be ready, even one that it is about to replace.
    if (stuck && spec?.podManagementPolicy !== 'Parallel')
      return blocked('StuckOnOldPod', `an earlier revision holds up the update: ${stuck.message}`);
    return awaitsDeletion(snapshot.object, rollout);
  });
}

export function judgeDaemonSet(snapshot: Snapshot<DaemonSet>): Verdict {
  const generation = snapshot.object.metadata.annotations?.['deprecated.daemonset.template.generation'];
  const isCurrent = (pod: Pod): boolean => pod.metadata.labels?.['pod-template-generation'] === generation;
  return judgeRollout(snapshot, isCurrent, (rollout) => awaitsDeletion(snapshot.object, rollout));
}

function awaitsDeletion({ spec }: StatefulSet | DaemonSet, rollout: Rollout): Verdict | undefined {
  const { desired, updated, leftover } = rollout;
  if (spec?.updateStrategy?.type !== 'OnDelete' || updated >= desired || leftover === 0) return undefined;
  return blocked('OnDelete', `${leftover} of ${desired} Pods update only when they are deleted`);
}

/** `hindrance` is the kind's own reason for standing still. The fault of an old Pod is not the rollout's. */
function judgeRollout(
  snapshot: Snapshot,
  isCurrent: (pod: Pod) => boolean,
  hindrance: (rollout: Rollout, podFault: Verdict | undefined) => Verdict | undefined,
): Verdict {
  const rollout = rolloutOf(snapshot.object) as Rollout;
  const { desired, updated, leftover } = rollout;
  const details = { progress: { desired, ready: rollout.ready, updated }, parts: podParts(snapshot) };
  if (!rollout.observed) return { ...unobserved(), ...details };
  if (isRolledOut(snapshot.object)) {
    const message = desired === 0 ? 'it has no replicas' : 'every replica is updated and ready';
    return { ...ready(desired === 0 ? 'NoReplicas' : 'RolledOut', message), ...details };
  }
  const podFault = obstacleAmong(podParts({ ...snapshot, pods: snapshot.pods?.filter(isCurrent) }));
  let message = `${rollout.ready} of ${desired} replicas are ready`;
  if (updated < desired) message = `${updated} of ${desired} replicas are updated`;
  else if (leftover > 0) message = `${leftover} old ${leftover === 1 ? 'replica is' : 'replicas are'} left`;
  return { ...(hindrance(rollout, podFault) ?? podFault ?? progressing('RollingOut', message)), ...details };
}
