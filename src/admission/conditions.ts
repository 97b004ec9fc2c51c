// The CEL that lets the API server skip the webhook. Each may call too often, never too seldom.
import { RESOLVER_ANNOTATIONS } from '../api/keys.ts';
import type { WorkloadKind } from '../references/kinds.ts';
import { templatePaths } from './rules/annotations.ts';

/** A CEL string that keeps any text as text. */
function literal(text: string): string {
  const escaped = (char: string): string => `\\U${char.codePointAt(0)?.toString(16).padStart(8, '0')}`;
  return `'${text.replace(/[^\w:@./ -]/gu, escaped)}'`;
}

const list = (texts: Iterable<string>): string => `[${[...new Set(texts)].map(literal).join(', ')}]`;
const optional = (root: string, path: readonly string[]): string =>
  root + path.map((field) => `[?${literal(field)}]`).join('');
const mapIn = (root: string, path: readonly string[], map: string): string =>
  `${optional(root, [...path, 'metadata', map])}.orValue({})`;

export const not = (term: string): string => `!(${term})`;
export const anyOf = (...terms: string[]): string => [...new Set(terms)].join(' || ');
/** One expression, because separate match conditions are all evaluated even when the first is false. */
export const allOf = (...terms: string[]): string => terms.map((term) => `(${term})`).join('\n&& ');

const IS_REFGATE_KEY = "k.lowerAscii().startsWith('refgate')";

export function isUser(usernames: Iterable<string>): string {
  return `request.userInfo.username in ${list(usernames)}`;
}

/** `list` with no name and no selector returns every object's data, whatever the authorizer. */
export const MAY_LIST_BOTH = ['secrets', 'configmaps']
  .map(
    (plural) =>
      `authorizer.group('').resource('${plural}').namespace(request.?namespace.orValue('')).check('list').allowed()`,
  )
  .join(' && ');

/** A creation, or an update of more than status, finalizers and other people's metadata. */
export function isChange(kinds: readonly WorkloadKind[]): string {
  const roots = kinds.flatMap(({ specPath, borrowPath = [] }) => [
    ...specPath.slice(0, 1),
    ...borrowPath.slice(0, 1),
  ]);
  const guarded = kinds.some(({ kind, shape }) => shape === 'instance' && kind === 'WorkloadDeployment');
  const isWatched = guarded ? `(${IS_REFGATE_KEY} || k in ${list(RESOLVER_ANNOTATIONS)})` : IS_REFGATE_KEY;
  const differs = (map: string, one: string, other: string): string =>
    `${mapIn(one, [], map)}.exists(k, ${isWatched} && ${optional(one, ['metadata', map])}[?k] != ${optional(other, ['metadata', map])}[?k])`;
  return anyOf(
    "request.operation == 'CREATE'",
    ...roots.map((root) => `${optional('object', [root])} != ${optional('oldObject', [root])}`),
    differs('annotations', 'object', 'oldObject'),
    differs('annotations', 'oldObject', 'object'),
    differs('labels', 'object', 'oldObject'),
  );
}

/** Whether the object or one of its templates has a key that is meant for refgate. */
export function mentionsRefgate(kinds: readonly WorkloadKind[]): string {
  const templates = kinds.flatMap(templatePaths).filter((path) => path.at(-1) !== 'spec');
  const maps = [
    mapIn('object', [], 'labels'),
    ...[[], ...templates].map((path) => mapIn('object', path, 'annotations')),
  ];
  return anyOf(...maps.map((map) => `${map}.exists(k, ${IS_REFGATE_KEY})`));
}
