import type { V1Ingress } from '@kubernetes/client-node/dist/gen/models/all.js';
import type { Native, Service } from '../api/objects.ts';
import { podParts } from './pod.ts';
import {
  type EndpointSlice,
  hasSettled,
  obstacleAmong,
  progressing,
  ready,
  type Snapshot,
  type Verdict,
} from './verdict.ts';

export type Ingress = Native<V1Ingress>;

export const SERVICE_NAME_LABEL = 'kubernetes.io/service-name';
/** How long an absent back end may be one that is about to be applied. */
const SETTLE_MS = 10_000;

export function judgeService(snapshot: Snapshot<Service>): Verdict {
  const { spec, status } = snapshot.object;
  if (spec?.type === 'LoadBalancer' && !status?.loadBalancer?.ingress?.length)
    return progressing('AwaitingAddress', 'its load balancer has no address yet');
  if (!needsEndpoints(snapshot.object)) return ready('NoEndpointsNeeded', 'it needs no endpoints');
  if (!snapshot.endpointSlices)
    return { ...ready('EndpointsUnknown', 'it exists'), warnings: ['its EndpointSlices cannot be read'] };
  const { serving, total } = countEndpoints(snapshot.endpointSlices);
  const parts = podParts({ ...snapshot, pods: snapshot.pods?.filter(mayServe) });
  // A Pod has no endpoint until it has an address.
  const desired = Math.max(total, parts.length);
  const message = `${serving} of ${desired} endpoints are ready`;
  if (serving < desired)
    return { ...(obstacleAmong(parts) ?? progressing('EndpointsNotReady', message)), parts };
  if (serving > 0) return { ...ready('EndpointsReady', message), parts };
  return hasSettled(snapshot, SETTLE_MS)
    ? { ...ready('NoEndpoints', 'it has no endpoints'), warnings: ['its selector matches no Pod'] }
    : progressing('AwaitingEndpoints', 'its selector matches no Pod yet');
}

export function needsEndpoints({ spec }: Service): boolean {
  return (
    spec?.type !== 'ExternalName' &&
    spec?.clusterIP !== 'None' &&
    Object.keys(spec?.selector ?? {}).length > 0
  );
}

export function judgeIngress(snapshot: Snapshot<Ingress>): Verdict {
  const { object, services, endpointSlices } = snapshot;
  const gaps = backendsOf(object).flatMap((name) => {
    if (!services || !endpointSlices) return [];
    const service = services.find(({ metadata }) => metadata.name === name);
    if (!service) return [`Service/${name} does not exist`];
    const slices = endpointSlices.filter(({ metadata }) => metadata.labels?.[SERVICE_NAME_LABEL] === name);
    const serves = service.spec?.type === 'ExternalName' || countEndpoints(slices).serving > 0;
    return serves ? [] : [`Service/${name} has no ready endpoint`];
  });
  const [address] = object.status?.loadBalancer?.ingress ?? [];
  if (!address) return { ...progressing('AwaitingAddress', 'it has no address yet'), warnings: gaps };
  if (gaps.length > 0 && !hasSettled(snapshot, SETTLE_MS))
    return progressing('AwaitingBackends', gaps.join('; '));
  return { ...ready('Serving', `serving at ${address.ip ?? address.hostname}`), warnings: gaps };
}

/** The names of its Services. A resource back end has nothing to wait for. */
export function backendsOf({ spec }: Ingress): string[] {
  const paths = spec?.rules?.flatMap(({ http }) => http?.paths ?? []) ?? [];
  const backends = [spec?.defaultBackend, ...paths.map(({ backend }) => backend)];
  return [...new Set(backends.flatMap((backend) => backend?.service?.name ?? []))];
}

function mayServe({ status }: { status?: { phase?: string } }): boolean {
  return status?.phase !== 'Succeeded' && status?.phase !== 'Failed';
}

/** A dual-stack Pod is in two slices, and counts once. An absent `ready` means ready. */
function countEndpoints(slices: readonly EndpointSlice[]): { serving: number; total: number } {
  const readiness = new Map<string | undefined, boolean>();
  for (const { targetRef, addresses, conditions } of slices.flatMap(({ endpoints }) => endpoints ?? [])) {
    if (!conditions?.terminating) readiness.set(targetRef?.name ?? addresses[0], conditions?.ready !== false);
  }
  return { serving: [...readiness.values()].filter(Boolean).length, total: readiness.size };
}
