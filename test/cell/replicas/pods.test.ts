import { expect, test } from 'vitest';
import { Label } from '../../../src/api/keys.ts';
import { podKind } from '../../../src/cell/replicas/pods.ts';

const failureOf = (status: object) => podKind.view({ metadata: { name: 'web-0' }, status }).failure?.message;
const waiting = (reason: string, message = 'hunter2', lastState = {}) => [
  { name: 'app', state: { waiting: { reason, message } }, lastState },
];

test.each<[object, string | undefined]>([
  [{ containerStatuses: waiting('ContainerCreating') }, undefined],
  [{ conditions: [{ type: 'PodScheduled', reason: 'SchedulingGated' }] }, undefined],
  [
    { conditions: [{ type: 'PodScheduled', reason: 'Unschedulable', message: 'no room' }] },
    'Pod web-0 cannot be scheduled: no room',
  ],
  [{ phase: 'Failed', reason: 'Evicted' }, 'Pod web-0 has failed: Evicted'],
  [
    { initContainerStatuses: waiting('ErrImagePull', 'not found') },
    'Pod web-0 has container app in ErrImagePull: not found',
  ],
  [{ containerStatuses: waiting('RunContainerError') }, 'Pod web-0 has container app in RunContainerError'],
  [
    {
      containerStatuses: waiting('CrashLoopBackOff', 'hunter2', {
        terminated: { exitCode: 3, message: 'hunter2' },
      }),
    },
    'Pod web-0 has container app in CrashLoopBackOff (last exit code 3)',
  ],
])('the failure of %j', (status, message) => {
  expect(failureOf(status)).toBe(message);
});

test("a copy of a runner Pod is not one of the deployment's", () => {
  const labels = { [Label.deploymentName]: 'web', [Label.deploymentUid]: 'uid' };
  const owners = ['web-12', 'web-0-debug'].map(
    (name) => podKind.view({ metadata: { name, labels } }).deployment,
  );
  expect(owners).toEqual([{ name: 'web', uid: 'uid' }, undefined]);
});
