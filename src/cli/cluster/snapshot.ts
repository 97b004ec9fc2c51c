// Gathers what the readiness rules look at. What the user may not read is left out.
import { Label } from '../../api/keys.ts';
import type { Deployment, KubeObject, Pod, Service } from '../../api/objects.ts';
import {
  pods,
  replicaSets,
  resource,
  services,
  sourceResources,
  workloadDeployments,
} from '../../api/resources.ts';
import { type SourceName, tokenOf } from '../../api/sources.ts';
import { backendsOf, needsEndpoints, SERVICE_NAME_LABEL } from '../../readiness/network.ts';
import { awaitedReferences } from '../../readiness/pod.ts';
import type { Claim } from '../../readiness/storage.ts';
import type { EndpointSlice, Snapshot, SourceState, StorageClass } from '../../readiness/verdict.ts';
import { ifReadable } from './connection.ts';
import { stateOf } from './inventory.ts';
import type { Reader } from './reader.ts';

const endpointSlices = resource<EndpointSlice>('discovery.k8s.io/v1', 'EndpointSlice', 'endpointslices');
const storageClasses = resource<StorageClass>('storage.k8s.io/v1', 'StorageClass', 'storageclasses');

/** All that it takes to call an object ready. */
export async function snapshotOf(object: KubeObject, reader: Reader): Promise<Snapshot> {
  const { namespace, name, uid } = object.metadata;
  const slicesOf = (service: string): Promise<EndpointSlice[]> =>
    reader.list(endpointSlices, { namespace, labelSelector: `${SERVICE_NAME_LABEL}=${service}` }, service);
  switch (object.kind) {
    case 'Workload': {
      const selection = { namespace, labelSelector: `${Label.workloadUid}=${uid}` };
      const deployments = await ifReadable(reader.list(workloadDeployments, selection, uid));
      return {
        object,
        deployments: deployments?.sort((a, b) => (a.metadata.name < b.metadata.name ? -1 : 1)),
      };
    }
    case 'Service': {
      if (!needsEndpoints(object)) return { object };
      const labelSelector = selectorOf((object as Service).spec?.selector);
      const [slices, selected] = await Promise.all([
        ifReadable(slicesOf(name)),
        ifReadable(reader.list(pods, { namespace, labelSelector })),
      ]);
      return { object, endpointSlices: slices, pods: selected };
    }
    case 'Ingress': {
      const names = backendsOf(object);
      const [backends, slices] = await Promise.all([
        ifReadable(Promise.all(names.map((backend) => reader.get(services, { namespace, name: backend })))),
        ifReadable(Promise.all(names.map(slicesOf))),
      ]);
      return {
        object,
        services: backends?.filter((backend) => backend !== undefined),
        endpointSlices: slices?.flat(),
      };
    }
    case 'PersistentVolumeClaim': {
      const className = (object as Claim).spec?.storageClassName;
      return {
        object,
        storageClass: className
          ? await ifReadable(reader.get(storageClasses, { name: className }))
          : undefined,
      };
    }
    default:
      return { object };
  }
}

/** Adds what it takes to say why an object is not ready: its Pods, and the sources that they wait for. */
export async function withCauses(snapshot: Snapshot, reader: Reader): Promise<Snapshot> {
  const { object } = snapshot;
  const owned = await ownedBy(object, reader);
  const waiting = object.kind === 'Pod' ? [object as Pod] : (owned.pods ?? snapshot.pods ?? []);
  const sources = await sourceStates(waiting.flatMap(awaitedReferences), object.metadata.namespace, reader);
  return { ...snapshot, ...owned, sources };
}

export async function sourceStates(
  names: readonly SourceName[],
  namespace: string | undefined,
  reader: Reader,
): Promise<Map<string, SourceState>> {
  const distinct = new Map(names.map((source) => [tokenOf(source), source]));
  const states = await Promise.all(
    [...distinct].map(async ([token, { kind, name }]) => {
      const state = await ifReadable(reader.get(sourceResources[kind], { namespace, name }).then(stateOf));
      return state ? [[token, state] as const] : [];
    }),
  );
  return new Map(states.flat());
}

async function ownedBy(object: KubeObject, reader: Reader): Promise<Pick<Snapshot, 'pods' | 'replicaSets'>> {
  if (!['Deployment', 'StatefulSet', 'DaemonSet', 'Job'].includes(object.kind ?? '')) return {};
  const { namespace, uid } = object.metadata;
  const selection = {
    namespace,
    labelSelector: selectorOf((object as Deployment).spec?.selector?.matchLabels),
  };
  if (object.kind !== 'Deployment') return { pods: await ifReadable(reader.list(pods, selection, uid)) };
  const sets = await ifReadable(reader.list(replicaSets, selection, uid));
  const ofEach = Promise.all((sets ?? []).map(({ metadata }) => reader.list(pods, selection, metadata.uid)));
  return { replicaSets: sets, pods: (await ifReadable(ofEach))?.flat() };
}

/** The API server has validated these labels, so they cannot hold selector syntax. */
function selectorOf(labels: Record<string, string> = {}): string {
  return Object.entries(labels)
    .map(([key, value]) => `${key}=${value}`)
    .join(',');
}
