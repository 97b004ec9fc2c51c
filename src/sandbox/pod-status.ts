// What the simulated node says of a Pod. No container runs, so the image's name decides.
import { findCondition, timestamp } from '../api/conditions.ts';
import { controllerOf, type Pod } from '../api/objects.ts';

/** A Pod with this image stays in `ImagePullBackOff`. */
export const NEVER_READY_IMAGE = 'registry.example/never-ready';
/** A Job's Pod with this image runs until its image is changed. Any other completes at once. */
export const KEEP_RUNNING_IMAGE = 'registry.example/keep-running';

export type Outcome =
  { state: 'running' | 'completed' | 'killed' } | { state: 'waiting'; reason: string; message: string };

type PodStatus = NonNullable<Pod['status']>;

const PHASES = { waiting: 'Pending', running: 'Running', completed: 'Succeeded', killed: 'Failed' } as const;

export function outcomeOf(pod: Pod, missing: readonly string[]): Outcome {
  const uses = (image: string): boolean =>
    pod.spec?.containers.some((container) => container.image?.includes(image.slice(image.indexOf('/')))) ??
    false;
  if (missing.length > 0)
    return {
      state: 'waiting',
      reason: 'CreateContainerConfigError',
      message: `${missing.join(', ')} not found`,
    };
  if (uses(NEVER_READY_IMAGE))
    return { state: 'waiting', reason: 'ImagePullBackOff', message: 'Back-off pulling image' };
  return { state: controllerOf(pod)?.kind === 'Job' && !uses(KEEP_RUNNING_IMAGE) ? 'completed' : 'running' };
}

export function shows({ status }: Pod, outcome: Outcome): boolean {
  const waiting = status?.containerStatuses?.[0]?.state?.waiting;
  return (
    status?.phase === PHASES[outcome.state] &&
    (outcome.state !== 'waiting' || waiting?.message === outcome.message)
  );
}

export function statusFor(pod: Pod, outcome: Outcome, podIP: string, time: Date): PodStatus {
  const now = timestamp(time);
  const ready = outcome.state === 'running';
  const conditions = Object.entries({ Initialized: true, ContainersReady: ready, Ready: ready }).map(
    ([type, holds]) => ({ type, status: holds ? 'True' : 'False', lastTransitionTime: now }),
  );
  const others = pod.status?.conditions?.filter(({ type }) => !findCondition({ conditions }, type)) ?? [];
  return {
    phase: PHASES[outcome.state],
    podIP,
    podIPs: [{ ip: podIP }],
    startTime: pod.status?.startTime ?? now,
    conditions: [...others, ...conditions],
    containerStatuses: pod.spec?.containers.map(({ name, image = '' }) => ({
      name,
      image,
      imageID: '',
      ready,
      started: ready,
      restartCount: 0,
      state: containerState(outcome, now),
    })),
  };
}

function containerState(outcome: Outcome, now: string): object {
  switch (outcome.state) {
    case 'waiting':
      return { waiting: { reason: outcome.reason, message: outcome.message } };
    case 'running':
      return { running: { startedAt: now } };
    case 'completed':
      return { terminated: { exitCode: 0, reason: 'Completed', startedAt: now, finishedAt: now } };
    case 'killed':
      return { terminated: { exitCode: 137, reason: 'Error', startedAt: now, finishedAt: now } };
  }
}
