import type { KubeObject } from '../api/objects.ts';
import {
  type ApiResource,
  daemonSets,
  deployments,
  jobs,
  pods,
  resource,
  services,
  statefulSets,
  workloadDeployments,
  workloads,
} from '../api/resources.ts';
import { judgeDaemonSet, judgeDeployment, judgeStatefulSet } from './controllers.ts';
import { judgeJob } from './job.ts';
import { type Ingress, judgeIngress, judgeService } from './network.ts';
import { judgePod } from './pod.ts';
import { type Claim, judgeClaim, judgeVolume, type PersistentVolume } from './storage.ts';
import { failed, type Snapshot, type Verdict } from './verdict.ts';
import { judgeWorkload, judgeWorkloadDeployment } from './workload.ts';

type Judge<T extends KubeObject> = (snapshot: Snapshot<T>) => Verdict;

const entry = <T extends KubeObject>(
  of: ApiResource<T>,
  judge: Judge<T>,
): [ApiResource, Judge<KubeObject>] => [of, judge as Judge<KubeObject>];

const JUDGES = [
  entry(workloads, judgeWorkload),
  entry(workloadDeployments, judgeWorkloadDeployment),
  entry(deployments, judgeDeployment),
  entry(statefulSets, judgeStatefulSet),
  entry(daemonSets, judgeDaemonSet),
  entry(jobs, judgeJob),
  entry(pods, judgePod),
  entry(services, judgeService),
  entry(resource<Ingress>('networking.k8s.io/v1', 'Ingress', 'ingresses'), judgeIngress),
  entry(resource<PersistentVolume>('v1', 'PersistentVolume', 'persistentvolumes'), judgeVolume),
  entry(resource<Claim>('v1', 'PersistentVolumeClaim', 'persistentvolumeclaims'), judgeClaim),
];

export const JUDGED_RESOURCES: readonly ApiResource[] = JUDGES.map(([of]) => of);

/** Whether an object is ready, and if not, why. Undefined for a kind that has no readiness rules. */
export function judgeReadiness(snapshot: Snapshot): Verdict | undefined {
  const { apiVersion, kind, metadata } = snapshot.object;
  const [, judge] = JUDGES.find(([of]) => of.kind === kind && of.apiVersion === apiVersion) ?? [];
  return judge && metadata.deletionTimestamp
    ? failed('Terminating', 'it is being deleted')
    : judge?.(snapshot);
}
