import type { V1EndpointSlice, V1StorageClass } from '@kubernetes/client-node/dist/gen/models/all.js';
import type { KubeObject, Native, Pod, ReplicaSet, Service } from '../api/objects.ts';
import type { WorkloadDeployment } from '../api/workload-deployment.ts';

/** `blocked` needs someone or something else to act. `failed` cannot recover as it stands. */
export type State = 'ready' | 'progressing' | 'blocked' | 'failed';

export interface Progress {
  desired: number;
  ready: number;
  updated: number;
}

export interface Verdict {
  state: State;
  reason: string;
  message: string;
  progress?: Progress;
  /** The cells or Pods behind the verdict. */
  parts?: Part[];
  /** Worth a look, but not in the way. */
  warnings?: string[];
}

export interface Part extends Verdict {
  /** Such as `Pod/web-0` or `Cell/dfw`. */
  name: string;
}

/** What is known of a source without its values. */
export type SourceState = { found: false } | { found: true; version: string; keys?: readonly string[] };

export type EndpointSlice = Native<V1EndpointSlice>;
export type StorageClass = Native<V1StorageClass>;

/** An object and its surroundings at one moment. An absent field means "not known", never "none". */
export interface Snapshot<T extends KubeObject = KubeObject> {
  /** With its `apiVersion` and `kind`. */
  object: T;
  /** The Pods that it controls or, as a Service, selects. */
  pods?: readonly Pod[];
  /** A Deployment's. */
  replicaSets?: readonly ReplicaSet[];
  /** A Workload's. */
  deployments?: readonly WorkloadDeployment[];
  /** An Ingress's back ends. */
  services?: readonly Service[];
  /** Those of a Service, or of an Ingress's back ends. */
  endpointSlices?: readonly EndpointSlice[];
  /** A claim's. */
  storageClass?: StorageClass;
  /** By token, such as `Secret/db`. */
  sources?: ReadonlyMap<string, SourceState>;
  /** How long the object has been watched. Without it, everything counts as settled. */
  watchedMs?: number;
}

const inState =
  (state: State) =>
  (reason: string, message: string): Verdict => ({ state, reason, message });

export const ready = inState('ready');
export const progressing = inState('progressing');
export const blocked = inState('blocked');
export const failed = inState('failed');

export const unobserved = (): Verdict =>
  progressing('NotObserved', 'its controller has not yet seen the latest spec');

export function isStuck({ state }: Pick<Verdict, 'state'>): boolean {
  return state === 'blocked' || state === 'failed';
}

export function hasSettled({ watchedMs }: Snapshot, afterMs: number): boolean {
  return watchedMs === undefined || watchedMs >= afterMs;
}

/** The first failed part, or else the first blocked one, as a verdict on the whole. */
export function obstacleAmong(parts: readonly Part[]): Verdict | undefined {
  const part =
    parts.find(({ state }) => state === 'failed') ?? parts.find(({ state }) => state === 'blocked');
  return part && { state: part.state, reason: part.reason, message: `${part.name}: ${part.message}` };
}
