import type { CellSettings } from '../../api/cell-config.ts';
import type { RunnerSettings } from '../../api/config/cell.ts';
import type { Container, Disk, InstanceSpec } from '../../api/instance.ts';
import { Annotation, CONFIG_HASH_ENV, Gate, Label, ROSTER_FOLDER } from '../../api/keys.ts';
import { labelValue } from '../../api/names.ts';
import { optedIn, type PodSpec, type StatefulSet } from '../../api/objects.ts';
import { resolvedRecord } from '../../api/records.ts';
import { revisionOf } from '../../api/revision.ts';
import type { WorkloadDeployment } from '../../api/workload-deployment.ts';
import { instanceNeeds } from '../needs.ts';

type PodTemplate = NonNullable<StatefulSet['spec']>['template'];
type PodContainer = PodSpec['containers'][number];

/** A whole folder, because the kubelet never refreshes a file that is mounted by `subPath`. */
export const ROSTER_MOUNT = { name: 'refgate-roster', mountPath: ROSTER_FOLDER, readOnly: true } as const;

export function rosterNameOf({ metadata }: WorkloadDeployment): string {
  return `refgate-roster-${metadata.name}`;
}

export function labelsOf({ metadata, spec }: WorkloadDeployment): Record<string, string> {
  return {
    [Label.deploymentUid]: metadata.uid ?? '',
    [Label.deploymentName]: metadata.name,
    [Label.workloadUid]: labelValue(spec.workloadRef.uid),
    [Label.workloadName]: labelValue(spec.workloadRef.name),
    [Label.placementName]: labelValue(spec.placementName),
    [Label.instanceCity]: labelValue(spec.cityCode),
  };
}

export function diskTypeOf(
  { template }: Disk,
  { diskTypes }: RunnerSettings,
): RunnerSettings['diskTypes'][string] | undefined {
  const { type = 'pd-standard' } = template.spec;
  return Object.hasOwn(diskTypes, type) ? diskTypes[type] : undefined;
}

/** The containers among which the instance's resources are divided. */
export function sharersOf({ runtime }: InstanceSpec): Container[] {
  return (
    runtime.sandbox?.containers.filter(({ resources }) => !resources?.requests && !resources?.limits) ?? []
  );
}

export function podTemplateOf(deployment: WorkloadDeployment, settings: CellSettings): PodTemplate {
  const { metadata, spec } = deployment.spec.template;
  const { configHash } = resolvedRecord.read(deployment) ?? {};
  const rostered = optedIn(deployment, Annotation.roster);
  const sharers = sharersOf(spec);
  const containers = (spec.runtime.sandbox?.containers ?? []).map((container) => {
    const { name, image, command, args, envFrom, env = [], ports, volumeAttachments = [] } = container;
    return {
      name,
      image,
      command,
      args,
      envFrom,
      env: configHash === undefined ? env : [...env, { name: CONFIG_HASH_ENV, value: configHash }],
      ports: ports?.map(({ name, port, protocol }) => ({ name, containerPort: port, protocol })),
      resources: sharers.includes(container)
        ? shareOf(spec, sharers.length, settings.cell)
        : container.resources,
      volumeMounts: rostered ? [...volumeAttachments, ROSTER_MOUNT] : volumeAttachments,
    };
  });
  // Disks come from the StatefulSet's claim templates.
  const files = (spec.volumes ?? []).filter(({ disk }) => !disk);
  const roster = { name: ROSTER_MOUNT.name, configMap: { name: rosterNameOf(deployment) } };
  return {
    metadata: {
      labels: {
        ...metadata?.labels,
        ...labelsOf(deployment),
        [Label.gated]: 'true',
        [Label.revision]: revisionOf(deployment),
      },
      annotations: metadata?.annotations,
    },
    spec: {
      automountServiceAccountToken: false,
      schedulingGates: gatesOf(spec, settings).map((name) => ({ name })),
      imagePullSecrets: spec.runtime.sandbox?.imagePullSecrets,
      // Kubernetes takes a number for a quantity, though its published types do not say so.
      containers: containers as PodContainer[],
      volumes: rostered ? [...files, roster] : files,
    },
  };
}

function gatesOf(spec: InstanceSpec, { featureFlags }: CellSettings): string[] {
  const own = featureFlags.enableReferencedDataGate && instanceNeeds(spec).length > 0 ? [Gate.pod] : [];
  const asked = (spec.controller?.schedulingGates ?? []).map(({ name }) =>
    name === Gate.instance ? Gate.pod : name,
  );
  return [...new Set([...asked, ...own])];
}

function shareOf(
  { runtime: { resources } }: InstanceSpec,
  sharers: number,
  { instanceTypes }: RunnerSettings,
): Container['resources'] {
  const type = resources && instanceTypes[resources.instanceType];
  if (!type) return undefined;
  const cpu = `${Math.floor((type.cpu * 1000) / sharers)}m`;
  return { requests: { cpu, memory: `${Math.floor(type.memoryMiB / sharers)}Mi`, ...resources.requests } };
}
