// The `refgate.dev/` annotations of every kind: none may be misspelt, misplaced or silently without effect.
import type { Config } from '../../api/config/config.ts';
import { Annotation, REFGATE_GROUP } from '../../api/keys.ts';
import { isRecord, valueAt } from '../../api/objects.ts';
import { parseSelector } from '../../api/selectors.ts';
import type { WorkloadKind } from '../../references/kinds.ts';
import { skippedNamespaces } from '../exemptions.ts';
import { quoted, shown } from '../text.ts';
import type { Field } from './field.ts';

const PREFIX = `${REFGATE_GROUP}/`;
const KNOWN: ReadonlySet<string> = new Set(Object.values(Annotation));

/** What users may set, and on which kinds it has an effect. */
const SETTINGS = new Map<string, (kind: WorkloadKind) => boolean>([
  [Annotation.cells, (kind) => kind.delivery === 'data'],
  [Annotation.rollOnChange, (kind) => kind.rolls],
  [Annotation.protectSources, (kind) => kind.delivery !== 'none'],
  [Annotation.roster, (kind) => kind.shape === 'instance'],
]);

export function isSetting(key: string): boolean {
  return SETTINGS.has(key);
}

/** The entries of a map in some `metadata` whose keys might be meant for refgate. */
export function refgateEntries(holder: unknown, map: 'annotations' | 'labels'): [string, unknown][] {
  const entries = valueAt(holder, ['metadata', map]);
  return isRecord(entries) ? Object.entries(entries).filter(([key]) => /^refgate/i.test(key)) : [];
}

/** The paths of the objects around a kind's spec that may have a `metadata` of their own, outermost first. */
export function templatePaths({ specPath }: WorkloadKind): string[][] {
  return specPath.slice(1).map((_, index) => specPath.slice(0, index + 1));
}

export function checkAnnotations(kind: WorkloadKind, object: unknown, root: Field, config: Config): void {
  // Controllers copy annotations to what they make. The owner is where a mistake is reported.
  const owners = valueAt(object, ['metadata', 'ownerReferences']);
  const inherited =
    kind.shape === 'pod' && Array.isArray(owners) && owners.some((owner) => owner?.controller);

  for (const [key, value] of refgateEntries(object, 'annotations')) {
    const at = root.child('metadata.annotations').at(key);
    const hasEffect = SETTINGS.get(key)?.(kind);
    if (hasEffect && key === Annotation.cells) checkCells(value, at, kind, object, config);
    else if (hasEffect) checkFlag(value, at);
    else if (inherited) continue;
    else if (hasEffect === undefined) checkSpelling(key, at);
    else if (value !== 'false') at.report('Forbidden', `has no effect on a ${kind.kind}; remove it`);
  }
  if (inherited) return;
  for (const [key] of refgateEntries(object, 'labels')) {
    if (isSetting(key))
      root
        .child('metadata.labels')
        .at(key)
        .report('Forbidden', 'has no effect as a label; make it an annotation');
  }
  for (const path of templatePaths(kind)) {
    for (const [key] of refgateEntries(valueAt(object, path), 'annotations')) {
      const at = root.child(`${path.join('.')}.metadata.annotations`).at(key);
      if (isSetting(key))
        at.report(
          'Forbidden',
          `has no effect on a template; move it to the ${kind.kind}'s own metadata.annotations`,
        );
      else checkSpelling(key, at);
    }
  }
}

/** Another domain is somebody else's, unless the rest of the key is one of ours, as in `refgate.io/cells`. */
function checkSpelling(key: string, field: Field): void {
  const lower = key.toLowerCase();
  const settings = [...SETTINGS.keys()];
  const meant = settings.find((setting) => lower.endsWith(setting.slice(PREFIX.length)));
  if (KNOWN.has(key) || !(meant || lower.startsWith(PREFIX))) return;
  field.report(
    'NotSupported',
    `${quoted(key)} is not a refgate annotation; use ${meant ?? settings.join(' or ')}`,
  );
}

function checkFlag(value: unknown, field: Field): void {
  if (typeof value === 'string') field.oneOf(value, ['true', 'false']);
  else field.report('Invalid', 'must be a string; write "true" or "false" in quotes');
}

function checkCells(value: unknown, field: Field, kind: WorkloadKind, object: unknown, config: Config): void {
  const { error } = parseSelector(typeof value === 'string' ? value : '');
  if (error) field.report('Invalid', `${shown(error)}; write a selector of Cell labels`);
  const namespace = valueAt(object, ['metadata', 'namespace']) as string;
  if (config.delivery.backend === 'karmada') {
    field.report(
      'Forbidden',
      'is not supported with the karmada back end; use a Workload, or let Karmada propagate the data',
    );
  } else if (skippedNamespaces(config).includes(namespace)) {
    field.report(
      'Forbidden',
      `has no effect in namespace ${quoted(namespace)}, which admission skips; use another namespace`,
    );
  } else if (kind.borrowPath && valueAt(object, kind.borrowPath)) {
    field.report(
      'Forbidden',
      `has no effect with ${kind.borrowPath.join('.')}; move it to the object that holds the template`,
    );
  }
}
