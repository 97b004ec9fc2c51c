import type { Container, Volume } from '../../src/api/instance.ts';
import { workloads } from '../../src/api/resources.ts';
import type { Workload } from '../../src/api/workload.ts';

export interface WorkloadShape {
  namespace: string;
  name?: string;
  cities?: string[];
  replicas?: number;
  /** Referenced through `envFrom`. */
  configMaps?: string[];
  /** Referenced through `envFrom`. */
  secrets?: string[];
  /** Each is mounted at `/mnt/<name>`. */
  volumes?: Volume[];
  container?: Partial<Container>;
  annotations?: Record<string, string>;
  templateAnnotations?: Record<string, string>;
}

/** A valid Workload with the one placement `main`, so its deployments are `<name>-main-<city>`. */
export function workload({
  namespace,
  name = 'web',
  cities = ['DFW'],
  replicas = 1,
  configMaps = [],
  secrets = [],
  volumes,
  container,
  annotations,
  templateAnnotations,
}: WorkloadShape): Workload {
  const app: Container = {
    name: 'app',
    image: 'registry.example/app:1',
    envFrom: [
      ...configMaps.map((source) => ({ configMapRef: { name: source } })),
      ...secrets.map((source) => ({ secretRef: { name: source } })),
    ],
    ...(volumes && {
      volumeAttachments: volumes.map((volume) => ({ name: volume.name, mountPath: `/mnt/${volume.name}` })),
    }),
    ...container,
  };
  return {
    apiVersion: workloads.apiVersion,
    kind: workloads.kind,
    metadata: { namespace, name, ...(annotations && { annotations }) },
    spec: {
      template: {
        ...(templateAnnotations && { metadata: { annotations: templateAnnotations } }),
        spec: { runtime: { sandbox: { containers: [app] } }, ...(volumes && { volumes }) },
      },
      placements: [{ name: 'main', cityCodes: cities, scaleSettings: { minReplicas: replicas } }],
    },
  };
}
