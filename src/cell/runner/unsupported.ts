// What the runner refuses. Whatever passes here must be carried over in full by the other files of this folder.

import { type Blocker, Reason } from '../../api/conditions.ts';
import type { RunnerSettings } from '../../api/config/cell.ts';
import type { Disk, InstanceSpec } from '../../api/instance.ts';
import {
  Annotation,
  COMPUTE_GROUP,
  CONFIG_HASH_ENV,
  MAX_DEPLOYMENT_NAME,
  REFGATE_GROUP,
} from '../../api/keys.ts';
import { capped } from '../../api/lists.ts';
import { optedIn } from '../../api/objects.ts';
import { resolvedRecord } from '../../api/records.ts';
import type { ScaleSettings } from '../../api/workload.ts';
import type { WorkloadDeployment } from '../../api/workload-deployment.ts';
import { projectNamespace } from '../deployments.ts';
import { diskTypeOf, ROSTER_MOUNT, sharersOf } from './pod-template.ts';

type Refusals = Generator<[field: string, why: string]>;

const T = 'spec.template.spec';
const MAX_LISTED = 10;

export function unsupportedIn(deployment: WorkloadDeployment, settings: RunnerSettings): Blocker | undefined {
  const { spec } = deployment.spec.template;
  const refusals = [
    ...metadata(deployment),
    ...runtime(spec, settings),
    ...containers(deployment),
    ...(spec.volumes ?? []).flatMap(({ disk }, index) =>
      disk ? [...disks(disk, `${T}.volumes[${index}].disk`, settings)] : [],
    ),
    ...networks(deployment, settings),
    ...scaling(deployment.spec.scaleSettings),
  ].map(([field, why]) => `${field}: ${why}`);
  if (refusals.length === 0) return undefined;
  return { reason: Reason.unsupported, message: capped(refusals, MAX_LISTED).join('; ') };
}

function offer(names: readonly string[]): string {
  return `this cell offers only ${names.join(', ') || 'none'}`;
}

function* metadata({ metadata: { name }, spec }: WorkloadDeployment): Refusals {
  if (name.length > MAX_DEPLOYMENT_NAME || name.includes('.'))
    yield [
      'metadata.name',
      `a StatefulSet needs a name of at most ${MAX_DEPLOYMENT_NAME} characters, with no dot`,
    ];
  for (const label of Object.keys(spec.template.metadata?.labels ?? {})) {
    if (label.startsWith(`${REFGATE_GROUP}/`) || label.startsWith(`${COMPUTE_GROUP}/`))
      yield [`spec.template.metadata.labels[${label}]`, 'only refgate sets this label'];
  }
}

function* runtime(spec: InstanceSpec, { instanceTypes }: RunnerSettings): Refusals {
  const { resources, sandbox, virtualMachine } = spec.runtime;
  if (virtualMachine)
    yield [`${T}.runtime.virtualMachine`, 'this cell runs containers, not virtual machines'];
  else if (!sandbox) yield [`${T}.runtime.sandbox`, 'there is nothing to run'];
  if (spec.location) yield [`${T}.location`, 'the placement alone decides where an instance runs'];
  if (resources && !Object.hasOwn(instanceTypes, resources.instanceType))
    yield [`${T}.runtime.resources.instanceType`, offer(Object.keys(instanceTypes))];
  if (sandbox && Object.keys(resources?.requests ?? {}).length > 0 && sharersOf(spec).length !== 1)
    yield [
      `${T}.runtime.resources.requests`,
      'needs exactly one container that states no resources of its own',
    ];
}

function* containers(deployment: WorkloadDeployment): Refusals {
  const hashed = resolvedRecord.read(deployment)?.configHash !== undefined;
  const rostered = optedIn(deployment, Annotation.roster);
  for (const [index, container] of (
    deployment.spec.template.spec.runtime.sandbox?.containers ?? []
  ).entries()) {
    const C = `${T}.runtime.sandbox.containers[${index}]`;
    for (const [position, { mountPath }] of (container.volumeAttachments ?? []).entries()) {
      const field = `${C}.volumeAttachments[${position}].mountPath`;
      if (!mountPath) yield [field, 'a container can attach a volume only at a path'];
      else if (rostered && `${mountPath}/`.startsWith(`${ROSTER_MOUNT.mountPath}/`))
        yield [field, 'the roster is mounted there'];
    }
    const position = container.env?.findIndex(({ name }) => name === CONFIG_HASH_ENV) ?? -1;
    if (hashed && position !== -1)
      yield [`${C}.env[${position}].name`, `refgate sets ${CONFIG_HASH_ENV} on this workload`];
  }
}

function* disks(disk: Disk, field: string, settings: RunnerSettings): Refusals {
  const { populator, resources } = disk.template.spec;
  const D = `${field}.template.spec`;
  const type = diskTypeOf(disk, settings);
  if (disk.deviceName) yield [`${field}.deviceName`, 'a container sees a mounted filesystem, not a device'];
  if (!type) yield [`${D}.type`, offer(Object.keys(settings.diskTypes))];
  if (populator?.image) yield [`${D}.populator.image`, 'this cell cannot fill a disk from an image'];
  else if (!populator?.filesystem)
    yield [`${D}.populator`, 'this cell has no raw disks, so name a filesystem'];
  else if (type && populator.filesystem.type !== type.filesystem)
    yield [`${D}.populator.filesystem.type`, offer([type.filesystem])];
  else if (resources?.requests?.storage === undefined)
    yield [`${D}.resources.requests[storage]`, 'a disk needs a size'];
}

function* networks(deployment: WorkloadDeployment, settings: RunnerSettings): Refusals {
  const [first, second] = deployment.spec.template.spec.networkInterfaces ?? [];
  if (second) yield [`${T}.networkInterfaces[1]`, 'a Pod has one interface'];
  if (first && !settings.networks.includes(first.network.name))
    yield [`${T}.networkInterfaces[0].network.name`, offer(settings.networks)];
  if (first?.network.namespace && first.network.namespace !== projectNamespace(deployment))
    yield [
      `${T}.networkInterfaces[0].network.namespace`,
      "this cell cannot join another namespace's network",
    ];
}

function* scaling({ maxReplicas, metrics = [] }: ScaleSettings): Refusals {
  if (maxReplicas === undefined && metrics.length > 0)
    yield ['spec.scaleSettings.metrics', 'autoscaling needs maxReplicas'];
  for (const [index, { resource }] of metrics.entries()) {
    if (resource?.target.value !== undefined)
      yield [
        `spec.scaleSettings.metrics[${index}].resource.target.value`,
        'Kubernetes scales on averageValue or averageUtilization',
      ];
  }
}
