import type { ConfigMap, Secret } from './objects.ts';

export const SOURCE_KINDS = ['ConfigMap', 'Secret'] as const;
export type SourceKind = (typeof SOURCE_KINDS)[number];

export interface SourceName {
  readonly kind: SourceKind;
  readonly name: string;
}

export interface SourceId extends SourceName {
  readonly namespace: string;
}

/** A ConfigMap or a Secret, for code that treats them alike. */
export type SourceObject = ConfigMap & Secret;

/** `Secret/db`: how annotations and messages name a source. */
export function tokenOf({ kind, name }: SourceName): string {
  return `${kind}/${name}`;
}

export const TOKEN_PATTERN = '^(ConfigMap|Secret)/[^/]+$';

/** The inverse of `tokenOf`, for text that matches `TOKEN_PATTERN`. */
export function parseToken(token: string): SourceName {
  const slash = token.indexOf('/');
  return { kind: token.slice(0, slash) as SourceKind, name: token.slice(slash + 1) };
}

/** `Secret/shop/db`: the key of a source in maps and queues. */
export function sourceKey({ kind, namespace, name }: SourceId): string {
  return `${kind}/${namespace}/${name}`;
}

export function parseSourceKey(key: string): SourceId {
  const [kind, namespace = '', ...name] = key.split('/');
  return { kind: kind as SourceKind, namespace, name: name.join('/') };
}

export function keysOf(source: Pick<SourceObject, 'data' | 'binaryData'>): string[] {
  return [...Object.keys(source.data ?? {}), ...Object.keys(source.binaryData ?? {})];
}
