import type * as k8s from '@kubernetes/client-node/dist/gen/models/all.js';

/** A client-node model as plain JSON, where times are strings. */
export type Wire<T> = T extends Date ? string : T extends object ? { [K in keyof T]: Wire<T[K]> } : T;

export type ObjectMeta = Wire<k8s.V1ObjectMeta> & { name: string };

export interface KubeObject {
  apiVersion?: string;
  kind?: string;
  metadata: ObjectMeta;
}

export type Native<T> = Omit<Wire<T>, 'metadata'> & KubeObject;

export type ConfigMap = Native<k8s.V1ConfigMap>;
export type Secret = Native<k8s.V1Secret>;
export type Namespace = Native<k8s.V1Namespace>;
export type ServiceAccount = Native<k8s.V1ServiceAccount>;
export type Service = Native<k8s.V1Service>;
export type Pod = Native<k8s.V1Pod>;
export type PodSpec = Wire<k8s.V1PodSpec>;
export type Deployment = Native<k8s.V1Deployment>;
export type ReplicaSet = Native<k8s.V1ReplicaSet>;
export type StatefulSet = Native<k8s.V1StatefulSet>;
export type DaemonSet = Native<k8s.V1DaemonSet>;
export type Job = Native<k8s.V1Job>;
export type Lease = Native<k8s.V1Lease>;
export type KubeEvent = Native<k8s.CoreV1Event>;

/** `namespace/name`, or `/name` for a cluster-scoped object: the key of caches and queues. */
export function keyOf({ metadata }: { metadata: { namespace?: string; name: string } }): string {
  return `${metadata.namespace ?? ''}/${metadata.name}`;
}

export function controllerOf(object: KubeObject): k8s.V1OwnerReference | undefined {
  return object.metadata.ownerReferences?.find((owner) => owner.controller);
}

export function controlledBy(
  { apiVersion, kind }: { apiVersion: string; kind: string },
  { metadata }: KubeObject,
): k8s.V1OwnerReference {
  return { apiVersion, kind, name: metadata.name, uid: metadata.uid ?? '', controller: true };
}

export function optedIn(object: KubeObject, annotation: string): boolean {
  return object.metadata.annotations?.[annotation] === 'true';
}

/** The value at a path in untrusted JSON. Inherited properties never count. */
export function valueAt(root: unknown, path: readonly string[]): unknown {
  let value = root;
  for (const key of path) {
    if (!isRecord(value) || !Object.hasOwn(value, key)) return undefined;
    value = value[key];
  }
  return value;
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** A copy without null fields, to a depth that no schema reaches. YAML reads an empty key as null, and the API server drops it. */
export function withoutNulls(value: unknown, depth = 32): unknown {
  if (depth === 0 || typeof value !== 'object' || value === null) return value;
  if (Array.isArray(value)) return value.map((element) => withoutNulls(element, depth - 1));
  const fields = Object.entries(value).filter(([, inner]) => inner !== null && inner !== undefined);
  return Object.fromEntries(fields.map(([key, inner]) => [key, withoutNulls(inner, depth - 1)]));
}
