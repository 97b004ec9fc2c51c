import type { ApiResource } from '../../api/resources.ts';
import { UsageError } from '../failure.ts';

export interface Target {
  resource: ApiResource;
  /** Absent for a cluster-scoped kind. */
  namespace?: string;
  name: string;
}

const SHORT_NAMES: Record<string, string> = {
  ConfigMap: 'cm',
  CronJob: 'cj',
  DaemonSet: 'ds',
  Deployment: 'deploy',
  Ingress: 'ing',
  PersistentVolume: 'pv',
  PersistentVolumeClaim: 'pvc',
  Pod: 'po',
  ReplicaSet: 'rs',
  ReplicationController: 'rc',
  Service: 'svc',
  StatefulSet: 'sts',
  WorkloadDeployment: 'wd',
};
const CLUSTER_SCOPED = ['PersistentVolume', 'Cell'];

/** Reads a kind as kubectl does: singular, plural or short, in any case, with or without its group. */
export function parseKind(text: string, known: readonly ApiResource[]): ApiResource {
  const [word, ...qualifiers] = text.toLowerCase().split('.');
  const found = known.find(({ apiVersion, kind, plural }) => {
    const [version, group] = apiVersion.split('/').reverse();
    return (
      [kind.toLowerCase(), plural, SHORT_NAMES[kind]].includes(word) &&
      ['', group, `${version}.${group}`].includes(qualifiers.join('.'))
    );
  });
  if (found) return found;
  const kinds = [...new Set(known.map(({ kind }) => kind.toLowerCase()))];
  throw new UsageError(
    `this command does not know the kind ${JSON.stringify(text)}; use one of ${kinds.join(', ')}`,
  );
}

/** Reads `KIND/NAME…` or `KIND NAME…`. */
export function parseTargets(
  words: readonly string[],
  known: readonly ApiResource[],
  namespace = '',
): Target[] {
  const [first = '', ...rest] = words;
  const pairs = first.includes('/') || rest.length === 0 ? words : rest.map((name) => `${first}/${name}`);
  return pairs.map((pair) => {
    const [, kind, name] = /^([^/]+)\/([^/]+)$/.exec(pair) ?? [];
    if (!kind || !name)
      throw new UsageError(`${JSON.stringify(pair)} names no object; write KIND/NAME, as in workload/web`);
    return targetOf(parseKind(kind, known), namespace, name);
  });
}

export function targetOf(resource: ApiResource, namespace: string, name: string): Target {
  return { resource, name, namespace: CLUSTER_SCOPED.includes(resource.kind) ? undefined : namespace };
}

export function labelOf({ resource, name }: Target): string {
  return `${resource.kind}/${name}`;
}

export function notFound(target: Target): Error {
  return new Error(
    target.namespace
      ? `there is no ${labelOf(target)} in namespace ${target.namespace}; check the name and -n`
      : `there is no ${labelOf(target)}; check the name`,
  );
}
