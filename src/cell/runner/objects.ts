// The Kubernetes objects that run a WorkloadDeployment. Defaults are spelt out where that is cheap: see `Owned`.
import type * as k8s from '@kubernetes/client-node/dist/gen/models/all.js';
import { fingerprint } from '../../api/canonical.ts';
import type { CellSettings } from '../../api/cell-config.ts';
import { Label } from '../../api/keys.ts';
import {
  type ConfigMap,
  controlledBy,
  type KubeObject,
  type Native,
  type ObjectMeta,
  type Service,
  type StatefulSet,
} from '../../api/objects.ts';
import type { Roster } from '../../api/records.ts';
import { resource, workloadDeployments } from '../../api/resources.ts';
import type { WorkloadDeployment } from '../../api/workload-deployment.ts';
import { replicasFor } from '../../readiness/rollup.ts';
import { diskTypeOf, labelsOf, podTemplateOf, rosterNameOf } from './pod-template.ts';

export type Autoscaler = Native<k8s.V2HorizontalPodAutoscaler>;
export type NetworkPolicy = KubeObject & { spec?: object };

export const autoscalers = resource<Autoscaler>(
  'autoscaling/v2',
  'HorizontalPodAutoscaler',
  'horizontalpodautoscalers',
);
export const networkPolicies = resource<NetworkPolicy>(
  'networking.k8s.io/v1',
  'NetworkPolicy',
  'networkpolicies',
);

export const ROSTER_FILE = 'roster.json';
/** On a claim template: the fingerprint of the disk that it was made from. */
const DISK = 'runner.refgate.dev/disk';

function metadataOf(deployment: WorkloadDeployment, name = deployment.metadata.name): ObjectMeta {
  return {
    namespace: deployment.metadata.namespace,
    name,
    labels: labelsOf(deployment),
    ownerReferences: [controlledBy(workloadDeployments, deployment)],
  };
}

function podLabelsOf({ metadata }: WorkloadDeployment): Record<string, string> {
  return { [Label.deploymentUid]: metadata.uid ?? '' };
}

/** Unlike a StatefulSet's, a Service's name cannot start with a digit. */
function serviceNameOf({ metadata: { name } }: WorkloadDeployment): string {
  return /^\d/.test(name) ? `wd-${name}` : name;
}

export function statefulSetOf(
  deployment: WorkloadDeployment,
  settings: CellSettings,
  live?: StatefulSet,
): StatefulSet {
  return {
    metadata: metadataOf(deployment),
    spec: {
      replicas: replicasFor(deployment.spec.scaleSettings, live?.spec?.replicas),
      serviceName: serviceNameOf(deployment),
      selector: { matchLabels: podLabelsOf(deployment) },
      template: podTemplateOf(deployment, settings),
      volumeClaimTemplates: claimsOf(deployment, settings, live),
    },
  };
}

type Claim = NonNullable<NonNullable<StatefulSet['spec']>['volumeClaimTemplates']>[number];

function claimsOf({ spec }: WorkloadDeployment, { cell }: CellSettings, live?: StatefulSet): Claim[] {
  const made = live?.spec?.volumeClaimTemplates ?? [];
  const position = (name: string): number => made.findIndex(({ metadata }) => metadata?.name === name);
  // Claim templates are immutable, so their order and storage class stay as they were first written.
  return (spec.template.spec.volumes ?? [])
    .toSorted((a, b) => position(a.name) - position(b.name))
    .flatMap(({ name, disk }): Claim[] => {
      if (!disk) return [];
      const { storageClassName } = made[position(name)]?.spec ?? diskTypeOf(disk, cell) ?? {};
      const requests = disk.template.spec.resources?.requests as Record<string, string>;
      const metadata = { name, annotations: { [DISK]: fingerprint(disk) } };
      return [
        { metadata, spec: { accessModes: ['ReadWriteOnce'], storageClassName, resources: { requests } } },
      ];
    });
}

export function haveSameDisks(left: StatefulSet, right: StatefulSet): boolean {
  const disks = ({ spec }: StatefulSet): string =>
    (spec?.volumeClaimTemplates ?? [])
      .map(({ metadata }) => `${metadata?.name}=${metadata?.annotations?.[DISK]}`)
      .join();
  return disks(left) === disks(right);
}

export function serviceOf(deployment: WorkloadDeployment): Service {
  const ports: NonNullable<NonNullable<Service['spec']>['ports']> = [];
  for (const container of deployment.spec.template.spec.runtime.sandbox?.containers ?? []) {
    for (const { name, port, protocol = 'TCP' } of container.ports ?? []) {
      // Containers may repeat a name or a number, and a Service may not.
      if (!ports.some((other) => other.name === name || (other.port === port && other.protocol === protocol)))
        ports.push({ name, port, protocol, targetPort: port });
    }
  }
  return {
    metadata: metadataOf(deployment, serviceNameOf(deployment)),
    spec: {
      type: 'ClusterIP',
      clusterIP: 'None',
      sessionAffinity: 'None',
      internalTrafficPolicy: 'Cluster',
      selector: podLabelsOf(deployment),
      ports: ports.length > 0 ? ports : undefined,
    },
  };
}

export function networkPolicyOf(deployment: WorkloadDeployment): NetworkPolicy | undefined {
  const policy = deployment.spec.template.spec.networkInterfaces?.[0]?.networkPolicy;
  return (
    policy && {
      metadata: metadataOf(deployment),
      spec: {
        podSelector: { matchLabels: podLabelsOf(deployment) },
        policyTypes: ['Ingress'],
        ingress: policy.ingress,
      },
    }
  );
}

export function autoscalerOf(deployment: WorkloadDeployment): Autoscaler | undefined {
  const { minReplicas, maxReplicas, metrics = [] } = deployment.spec.scaleSettings;
  if (maxReplicas === undefined) return undefined;
  return {
    metadata: metadataOf(deployment),
    spec: {
      scaleTargetRef: { apiVersion: 'apps/v1', kind: 'StatefulSet', name: deployment.metadata.name },
      minReplicas,
      maxReplicas,
      metrics: metrics.flatMap(({ resource: metric }) => {
        if (!metric) return [];
        const { averageUtilization, averageValue } = metric.target;
        const type = averageValue === undefined ? 'Utilization' : 'AverageValue';
        const target = { type, averageUtilization, averageValue: averageValue?.toString() };
        return [{ type: 'Resource', resource: { name: metric.name, target } }];
      }),
    },
  };
}

export function rosterMapOf(deployment: WorkloadDeployment, roster: Roster): ConfigMap {
  return {
    metadata: metadataOf(deployment, rosterNameOf(deployment)),
    data: { [ROSTER_FILE]: `${JSON.stringify(roster)}\n` },
  };
}
