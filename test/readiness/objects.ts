// Builders of small snapshots. Each starts ready, and a test overrides what it is about.
const build =
  (apiVersion: string, kind: string, spec: object, status: object) =>
  (overrides: { metadata?: object; spec?: object; status?: object } = {}) => ({
    apiVersion,
    kind,
    metadata: { name: 'web', namespace: 'shop', generation: 2, ...overrides.metadata },
    spec: { ...spec, ...overrides.spec },
    status: { ...status, ...overrides.status },
  });

const three = {
  observedGeneration: 2,
  replicas: 3,
  updatedReplicas: 3,
  readyReplicas: 3,
  availableReplicas: 3,
};

export const deployment = build(
  'apps/v1',
  'Deployment',
  { replicas: 3, progressDeadlineSeconds: 600 },
  three,
);
export const statefulSet = build(
  'apps/v1',
  'StatefulSet',
  { replicas: 3 },
  { ...three, currentRevision: 'new', updateRevision: 'new' },
);
export const daemonSet = build(
  'apps/v1',
  'DaemonSet',
  {},
  {
    observedGeneration: 2,
    desiredNumberScheduled: 3,
    currentNumberScheduled: 3,
    updatedNumberScheduled: 3,
    numberAvailable: 3,
  },
);
export const job = build('batch/v1', 'Job', {}, { startTime: '2026-01-01T00:00:00Z' });
export const pod = build('v1', 'Pod', { nodeName: 'node' }, { phase: 'Pending' });
export const service = build('v1', 'Service', { selector: { app: 'web' } }, {});
export const ingress = build(
  'networking.k8s.io/v1',
  'Ingress',
  {},
  { loadBalancer: { ingress: [{ ip: '192.0.2.1' }] } },
);
export const volume = build('v1', 'PersistentVolume', {}, {});
export const claim = build('v1', 'PersistentVolumeClaim', {}, { phase: 'Pending' });

export const condition = (type: string, status: string, reason?: string, message?: string) => ({
  type,
  status,
  reason,
  message,
});

export const waiting = (reason: string, metadata: object = {}, list = 'containerStatuses') =>
  pod({
    metadata,
    status: { [list]: [{ name: 'app', state: { waiting: { reason, message: 'details' } } }] },
  });

export const slice = (...readiness: (boolean | undefined)[]) => ({
  metadata: { name: 'web-1', labels: { 'kubernetes.io/service-name': 'web' } },
  endpoints: readiness.map((ready, index) => ({ addresses: [`10.0.0.${index}`], conditions: { ready } })),
});
