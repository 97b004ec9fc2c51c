import { describe, expect, test } from 'vitest';
import { judgeReadiness } from '../../src/readiness/judge.ts';
import {
  claim,
  condition,
  daemonSet,
  deployment,
  ingress,
  job,
  pod,
  service,
  slice,
  statefulSet,
  volume,
  waiting,
} from './objects.ts';

const outcome = (snapshot) => {
  const { state, reason } = judgeReadiness(snapshot) ?? {};
  return `${state} ${reason}`;
};
const cases = (rows: [string, object, string][]) =>
  test.each(rows)('%s', (_name, snapshot, expected) => expect(outcome(snapshot)).toBe(expected));

const REVISION = 'deployment.kubernetes.io/revision';
const replicaSet = (name: string, revision: string) => ({
  metadata: { name, uid: name, annotations: { [REVISION]: revision } },
});
const ownedBy = (uid: string) => ({ ownerReferences: [{ uid, controller: true }] });
const rolling = (status: object = {}, spec: object = {}) =>
  deployment({
    metadata: { annotations: { [REVISION]: '2' } },
    spec,
    status: { replicas: 4, updatedReplicas: 1, ...status },
  });
const replicaSets = [replicaSet('web-old', '1'), replicaSet('web-new', '2')];
const timedOut = (name: string) => ({
  conditions: [
    condition(
      'Progressing',
      'False',
      'ProgressDeadlineExceeded',
      `ReplicaSet "${name}" has timed out progressing.`,
    ),
  ],
});
const none = {
  replicas: undefined,
  updatedReplicas: undefined,
  readyReplicas: undefined,
  availableReplicas: undefined,
};

describe('Deployment', () => {
  cases([
    ['rolled out', { object: deployment() }, 'ready RolledOut'],
    [
      'a status about an earlier spec',
      { object: deployment({ status: { observedGeneration: 1 } }) },
      'progressing NotObserved',
    ],
    ['old Pods fill the ready count', { object: rolling() }, 'progressing RollingOut'],
    ['an old Pod is left', { object: deployment({ status: { replicas: 4 } }) }, 'progressing RollingOut'],
    [
      'a Pod is terminating',
      { object: deployment({ status: { terminatingReplicas: 1 } }) },
      'progressing RollingOut',
    ],
    [
      'minReadySeconds has not passed',
      { object: deployment({ status: { availableReplicas: 2 } }) },
      'progressing RollingOut',
    ],
    ['scaling down', { object: deployment({ spec: { replicas: 2 } }) }, 'progressing RollingOut'],
    [
      'zero replicas, drained',
      { object: deployment({ spec: { replicas: 0 }, status: none }) },
      'ready NoReplicas',
    ],
    ['zero replicas, draining', { object: deployment({ spec: { replicas: 0 } }) }, 'progressing RollingOut'],
    [
      'absent replicas mean one',
      { object: deployment({ spec: { replicas: undefined }, status: none }) },
      'progressing RollingOut',
    ],
    ['paused with a change pending', { object: rolling({}, { paused: true }) }, 'blocked Paused'],
    [
      'paused stops the progress deadline',
      { object: rolling(timedOut('web-new'), { paused: true }), replicaSets },
      'blocked Paused',
    ],
    ['paused with nothing pending', { object: deployment({ spec: { paused: true } }) }, 'ready RolledOut'],
    [
      'past its deadline',
      { object: rolling(timedOut('web-new')), replicaSets },
      'failed ProgressDeadlineExceeded',
    ],
    [
      'the deadline of an earlier ReplicaSet',
      { object: rolling(timedOut('web-old')), replicaSets },
      'progressing RollingOut',
    ],
    [
      'a quota refuses its Pods',
      { object: rolling({ conditions: [condition('ReplicaFailure', 'True', 'FailedCreate')] }) },
      'blocked FailedCreate',
    ],
    [
      'a new Pod cannot pull',
      { object: rolling(), replicaSets, pods: [waiting('ErrImagePull', ownedBy('web-new'))] },
      'blocked ErrImagePull',
    ],
    [
      'a new Pod can never pull',
      { object: rolling(), replicaSets, pods: [waiting('InvalidImageName', ownedBy('web-new'))] },
      'failed InvalidImageName',
    ],
    [
      'only an old Pod is broken',
      { object: rolling(), replicaSets, pods: [waiting('InvalidImageName', ownedBy('web-old'))] },
      'progressing RollingOut',
    ],
    [
      'an evicted Pod is replaced',
      {
        object: rolling(),
        replicaSets,
        pods: [pod({ metadata: ownedBy('web-new'), status: { phase: 'Failed' } })],
      },
      'progressing RollingOut',
    ],
    [
      'being deleted',
      { object: deployment({ metadata: { deletionTimestamp: 'now' } }) },
      'failed Terminating',
    ],
  ]);
});

describe('StatefulSet and DaemonSet', () => {
  const onDelete = { updateStrategy: { type: 'OnDelete' } };
  const partition = { updateStrategy: { type: 'RollingUpdate', rollingUpdate: { partition: 2 } } };
  const behind = { updatedReplicas: 1, currentRevision: 'old' };
  const stuck = {
    object: statefulSet({ status: { updatedReplicas: 2, readyReplicas: 2 } }),
    pods: [waiting('ImagePullBackOff', { name: 'web-2', labels: { 'controller-revision-hash': 'broken' } })],
  };
  cases([
    ['rolled out', { object: statefulSet() }, 'ready RolledOut'],
    [
      'the revisions still differ',
      { object: statefulSet({ status: { currentRevision: 'old' } }) },
      'progressing RollingOut',
    ],
    [
      'OnDelete with old Pods',
      { object: statefulSet({ spec: onDelete, status: behind }) },
      'blocked OnDelete',
    ],
    [
      'OnDelete with a stale currentRevision',
      { object: statefulSet({ spec: onDelete, status: { currentRevision: 'old' } }) },
      'ready RolledOut',
    ],
    [
      'OnDelete while first starting',
      { object: statefulSet({ spec: onDelete, status: { ...none, replicas: 1, updatedReplicas: 1 } }) },
      'progressing RollingOut',
    ],
    [
      'a partition that is reached',
      { object: statefulSet({ spec: partition, status: behind }) },
      'blocked Partitioned',
    ],
    [
      'a partition that is not yet reached',
      { object: statefulSet({ spec: partition, status: { ...behind, updatedReplicas: 0 } }) },
      'progressing RollingOut',
    ],
    ['a broken Pod after a revert', stuck, 'blocked StuckOnOldPod'],
    ['DaemonSet rolled out', { object: daemonSet() }, 'ready RolledOut'],
    [
      'DaemonSet updating',
      { object: daemonSet({ status: { updatedNumberScheduled: 1 } }) },
      'progressing RollingOut',
    ],
    [
      'DaemonSet OnDelete',
      { object: daemonSet({ spec: onDelete, status: { updatedNumberScheduled: 1 } }) },
      'blocked OnDelete',
    ],
  ]);

  test('the broken Pod is named', () => expect(judgeReadiness(stuck)?.message).toContain('Pod/web-2'));
});

describe('Job', () => {
  const ended = (...args: Parameters<typeof condition>) => ({
    object: job({ status: { conditions: [condition(...args)] } }),
  });
  cases([
    ['running', { object: job() }, 'progressing Running'],
    ['complete', ended('Complete', 'True'), 'ready Complete'],
    ['failed for any reason', ended('Failed', 'True', 'PodFailurePolicy'), 'failed PodFailurePolicy'],
    ['bound to fail', ended('FailureTarget', 'True', 'DeadlineExceeded'), 'failed DeadlineExceeded'],
    ['suspended', { object: job({ spec: { suspend: true } }) }, 'blocked Suspended'],
    [
      'retrying a failed Pod',
      { object: job(), pods: [pod({ status: { phase: 'Failed' } })] },
      'progressing Running',
    ],
  ]);
});

describe('Pod', () => {
  const using = (spec: object) => pod({ spec });
  const keyed = using({
    containers: [{ env: [{ valueFrom: { secretKeyRef: { name: 'db', key: 'password' } } }] }],
  });
  const db = (state: object) => new Map([['Secret/db', state]]);
  const gates = (name: string) => ({ nodeName: undefined, schedulingGates: [{ name }] });
  cases([
    ['failed', { object: pod({ status: { phase: 'Failed', reason: 'Evicted' } }) }, 'failed Evicted'],
    ['creating its containers', { object: waiting('ContainerCreating') }, 'progressing ContainerCreating'],
    [
      'a config error',
      { object: waiting('CreateContainerConfigError') },
      'blocked CreateContainerConfigError',
    ],
    [
      'a crashing init container',
      { object: waiting('CrashLoopBackOff', {}, 'initContainerStatuses') },
      'blocked CrashLoopBackOff',
    ],
    ["someone's gate", { object: using(gates('example.com/quota')) }, 'blocked SchedulingGated'],
    [
      "refgate's gate",
      {
        object: pod({
          spec: gates('refgate.dev/referenced-data'),
          status: { conditions: [condition('ReferencedDataReady', 'False', 'AwaitingPropagation')] },
        }),
      },
      'blocked AwaitingPropagation',
    ],
    ['a missing source', { object: keyed, sources: db({ found: false }) }, 'blocked SourceNotFound'],
    [
      'a missing key',
      { object: keyed, sources: db({ found: true, keys: ['user'] }) },
      'blocked SourceKeyNotFound',
    ],
    ['a source that cannot be read', { object: keyed, sources: new Map() }, 'progressing ContainerCreating'],
    [
      'a missing optional source',
      {
        object: using({ volumes: [{ secret: { secretName: 'db', optional: true } }] }),
        sources: db({ found: false }),
      },
      'progressing ContainerCreating',
    ],
    [
      'a missing pull secret',
      { object: using({ imagePullSecrets: [{ name: 'db' }] }), sources: db({ found: false }) },
      'progressing ContainerCreating',
    ],
  ]);

  test.each([
    { state: { terminated: { exitCode: 3, message: 'hunter2' } } },
    {
      state: { waiting: { reason: 'RunContainerError', message: 'hunter2' } },
      lastState: { terminated: { exitCode: 3, message: 'hunter2' } },
    },
  ])('shows the exit code, and withholds what the container printed', (status) => {
    const verdict = judgeReadiness({
      object: pod({ status: { containerStatuses: [{ name: 'app', ...status }] } }),
    });
    expect(verdict?.message).toContain('code 3');
    expect(JSON.stringify(verdict)).not.toContain('hunter2');
  });
});

describe('Service and Ingress', () => {
  const balancer = { type: 'LoadBalancer', selector: undefined };
  const routed = (backend: object, status?: object) =>
    ingress({ spec: { rules: [{ http: { paths: [{ backend }] } }] }, status });
  const toWeb = routed({ service: { name: 'web' } });
  const empty = { services: [], endpointSlices: [] };
  cases([
    [
      'ready endpoints',
      { object: service(), endpointSlices: [slice(true, undefined)], watchedMs: 0 },
      'ready EndpointsReady',
    ],
    [
      'an unready endpoint',
      { object: service(), endpointSlices: [slice(true, false)] },
      'progressing EndpointsNotReady',
    ],
    [
      'a Pod with no address yet',
      { object: service(), endpointSlices: [], pods: [pod()] },
      'progressing EndpointsNotReady',
    ],
    [
      'headless',
      { object: service({ spec: { clusterIP: 'None' } }), endpointSlices: [slice(false)] },
      'ready NoEndpointsNeeded',
    ],
    ['ExternalName', { object: service({ spec: { type: 'ExternalName' } }) }, 'ready NoEndpointsNeeded'],
    ['no selector', { object: service({ spec: { selector: undefined } }) }, 'ready NoEndpointsNeeded'],
    [
      'a selector-less load balancer with no address',
      { object: service({ spec: balancer }) },
      'progressing AwaitingAddress',
    ],
    [
      'a selector that matches nothing, at first',
      { object: service(), ...empty, watchedMs: 9000 },
      'progressing AwaitingEndpoints',
    ],
    [
      'a selector that matches nothing, once settled',
      { object: service(), ...empty, watchedMs: 10_000 },
      'ready NoEndpoints',
    ],
    [
      'Ingress with no address',
      { object: routed({}, { loadBalancer: {} }), ...empty },
      'progressing AwaitingAddress',
    ],
    [
      'Ingress with endpoints',
      { object: toWeb, services: [service()], endpointSlices: [slice(true)], watchedMs: 0 },
      'ready Serving',
    ],
    [
      'Ingress to an ExternalName',
      { object: toWeb, ...empty, services: [service({ spec: { type: 'ExternalName' } })], watchedMs: 0 },
      'ready Serving',
    ],
    [
      'Ingress with a missing back end, at first',
      { object: toWeb, ...empty, watchedMs: 0 },
      'progressing AwaitingBackends',
    ],
    [
      'Ingress with a resource back end',
      { object: routed({ resource: { name: 'bucket' } }), ...empty, watchedMs: 0 },
      'ready Serving',
    ],
  ]);

  test.each([
    [service(), 'its selector matches no Pod'],
    [toWeb, 'Service/web does not exist'],
  ])('what is still missing once settled is a warning', (object, warning) => {
    expect(judgeReadiness({ object, ...empty, watchedMs: 10_000 })).toMatchObject({
      state: 'ready',
      warnings: [warning],
    });
  });
});

describe('volumes', () => {
  const phase = (value: string) => ({ status: { phase: value } });
  const storageClass = { volumeBindingMode: 'WaitForFirstConsumer' };
  cases([
    ['available', { object: volume(phase('Available')) }, 'ready Available'],
    ['bound', { object: volume(phase('Bound')) }, 'ready Bound'],
    ['new', { object: volume() }, 'progressing Pending'],
    ['failed', { object: volume(phase('Failed')) }, 'failed VolumeFailed'],
    [
      'a pending claim',
      { object: claim(), storageClass: { volumeBindingMode: 'Immediate' } },
      'progressing Pending',
    ],
    ['a lost claim', { object: claim(phase('Lost')) }, 'failed ClaimLost'],
    ['WaitForFirstConsumer, pending', { object: claim(), storageClass }, 'ready WaitForFirstConsumer'],
    ['WaitForFirstConsumer, bound', { object: claim(phase('Bound')), storageClass }, 'ready Bound'],
  ]);
});

test("another group's kind of the same name has no verdict", () => {
  expect(judgeReadiness({ object: { ...service(), apiVersion: 'serving.knative.dev/v1' } })).toBeUndefined();
});
