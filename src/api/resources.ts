import type { Cell } from './cell.ts';
import type { Instance } from './instance.ts';
import { COMPUTE_GROUP, REFGATE_GROUP } from './keys.ts';
import type * as native from './objects.ts';
import type { SourceKind, SourceObject } from './sources.ts';
import type { Workload } from './workload.ts';
import type { WorkloadDeployment } from './workload-deployment.ts';

/** A collection of the Kubernetes API, whose objects have the type `T`. */
export interface ApiResource<T = native.KubeObject> {
  readonly apiVersion: string;
  readonly kind: string;
  readonly plural: string;
  /** Never set: it carries `T` to the client. */
  readonly type?: T;
}

export function resource<T = native.KubeObject>(
  apiVersion: string,
  kind: string,
  plural: string,
): ApiResource<T> {
  return { apiVersion, kind, plural };
}

/** `apps` for `apps/v1`. The core group is the empty one. */
export function groupOf(apiVersion: string): string {
  return apiVersion.slice(0, Math.max(apiVersion.indexOf('/'), 0));
}

const COMPUTE = `${COMPUTE_GROUP}/v1alpha`;

export const workloads = resource<Workload>(COMPUTE, 'Workload', 'workloads');
export const workloadDeployments = resource<WorkloadDeployment>(
  COMPUTE,
  'WorkloadDeployment',
  'workloaddeployments',
);
export const instances = resource<Instance>(COMPUTE, 'Instance', 'instances');
export const cells = resource<Cell>(`${REFGATE_GROUP}/v1alpha1`, 'Cell', 'cells');

export const configMaps = resource<native.ConfigMap>('v1', 'ConfigMap', 'configmaps');
export const secrets = resource<native.Secret>('v1', 'Secret', 'secrets');
export const namespaces = resource<native.Namespace>('v1', 'Namespace', 'namespaces');
export const serviceAccounts = resource<native.ServiceAccount>('v1', 'ServiceAccount', 'serviceaccounts');
export const services = resource<native.Service>('v1', 'Service', 'services');
export const pods = resource<native.Pod>('v1', 'Pod', 'pods');
export const events = resource<native.KubeEvent>('v1', 'Event', 'events');
export const deployments = resource<native.Deployment>('apps/v1', 'Deployment', 'deployments');
export const replicaSets = resource<native.ReplicaSet>('apps/v1', 'ReplicaSet', 'replicasets');
export const statefulSets = resource<native.StatefulSet>('apps/v1', 'StatefulSet', 'statefulsets');
export const daemonSets = resource<native.DaemonSet>('apps/v1', 'DaemonSet', 'daemonsets');
export const jobs = resource<native.Job>('batch/v1', 'Job', 'jobs');
export const leases = resource<native.Lease>('coordination.k8s.io/v1', 'Lease', 'leases');

export const sourceResources: Record<SourceKind, ApiResource<SourceObject>> = {
  ConfigMap: configMaps,
  Secret: secrets,
};

export interface KarmadaCluster extends native.KubeObject {
  status?: { conditions?: { type: string; status: string }[] };
}

export const karmadaClusters = resource<KarmadaCluster>('cluster.karmada.io/v1alpha1', 'Cluster', 'clusters');
