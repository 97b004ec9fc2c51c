// The objects that a project would put on a cell.
import { fingerprint } from '../../src/api/canonical.ts';
import { CELL_CONFIG_KEY, cellSettings } from '../../src/api/cell-config.ts';
import { configOf } from '../../src/api/config/config.ts';
import { Annotation, CELL_NAMESPACE, Gate, Label } from '../../src/api/keys.ts';
import type { ConfigMap, Pod, PodSpec, Secret } from '../../src/api/objects.ts';
import { expectedRecord, type Resolved, resolvedRecord } from '../../src/api/records.ts';
import { tokenOf } from '../../src/api/sources.ts';
import type { ScaleSettings } from '../../src/api/workload.ts';
import type { WorkloadDeployment } from '../../src/api/workload-deployment.ts';
import { instanceNeeds } from '../../src/cell/needs.ts';
import { type WorkloadShape, workload } from '../support/workload.ts';

export const settingsOf = (config: object = {}) =>
  cellSettings(configOf({ delivery: { backend: 'direct' }, ...config }));

export interface DeploymentShape extends Partial<WorkloadShape> {
  uid?: string;
  /** Merged into the template's spec. */
  spec?: object;
  scale?: Partial<ScaleSettings>;
  /** Merged into the `resolved` record. */
  resolved?: Partial<Resolved>;
}

/** A deployment whose references are all resolved and expected. `annotations` override the project's. */
export function deployment({
  namespace = 'shop',
  name = 'web',
  uid,
  spec,
  scale,
  resolved,
  ...shape
}: DeploymentShape = {}): WorkloadDeployment {
  const { template } = workload({ namespace, ...shape }).spec;
  Object.assign(template.spec, spec);
  const annotations = {
    [Annotation.expected]: expectedRecord.format(instanceNeeds(template.spec).map(tokenOf)),
    [Annotation.resolved]: resolvedRecord.format({
      template: fingerprint(template),
      versions: {},
      ...resolved,
    }),
    ...shape.annotations,
  };
  return {
    metadata: { namespace, name, uid, labels: { [Label.project]: 'project' }, annotations },
    spec: {
      workloadRef: { name, uid: 'workload-uid' },
      placementName: 'main',
      cityCode: 'DFW',
      template,
      scaleSettings: { minReplicas: shape.replicas ?? 1, ...scale },
    },
  };
}

export function companion(
  namespace: string,
  name: string,
  { version = '1', keys = ['password'] } = {},
): Secret {
  return {
    metadata: {
      namespace,
      name,
      labels: { [Label.companion]: 'true' },
      annotations: { [Annotation.sourceVersion]: version },
    },
    stringData: Object.fromEntries(keys.map((key) => [key, 'hunter2'])),
  };
}

export function publishedSettings(project: string, epoch: number, settings: object): ConfigMap {
  return {
    metadata: {
      namespace: CELL_NAMESPACE,
      name: `refgate-cell-${project}`,
      labels: { [Label.cellConfig]: 'true' },
    },
    data: { [CELL_CONFIG_KEY]: JSON.stringify({ epoch, settings }) },
  };
}

/** A native Pod that opts in to the gate, and takes these Secrets through `envFrom`. */
export function gatedPod(
  namespace: string,
  name: string,
  secrets: string[],
  spec: Partial<PodSpec> = {},
): Pod {
  const envFrom = secrets.map((secret) => ({ secretRef: { name: secret } }));
  return {
    metadata: { namespace, name, labels: { [Label.gated]: 'true' } },
    spec: {
      schedulingGates: [{ name: Gate.pod }],
      containers: [{ name: 'app', image: 'registry.example/app:1', envFrom }],
      ...spec,
    },
  };
}

export const disk = (storage: string) => ({
  template: {
    spec: {
      type: 'pd-standard',
      resources: { requests: { storage } },
      populator: { filesystem: { type: 'ext4' } },
    },
  },
});

export const passwordFrom = (name: string) => ({
  env: [{ name: 'PASSWORD', valueFrom: { secretKeyRef: { name, key: 'password' } } }],
});
