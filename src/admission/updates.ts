import { sameJson } from '../api/canonical.ts';
import type { Fault } from '../api/faults.ts';
import { Annotation, REFGATE_GROUP, RESOLVER_ANNOTATIONS } from '../api/keys.ts';
import { isRecord, valueAt } from '../api/objects.ts';
import type { WorkloadKind } from '../references/kinds.ts';
import { refgateEntries, templatePaths } from './rules/annotations.ts';

/** These only restart what was admitted, or are refgate's notes, which GitOps tools drop and rollbacks restore. */
const HARMLESS: ReadonlySet<string> = new Set([
  'kubectl.kubernetes.io/restartedAt',
  Annotation.restartedAt,
  Annotation.configHash,
  ...RESOLVER_ANNOTATIONS,
]);

/** Whether an update could change what reads the sources or where they go. If so, all references are reviewed. */
export function needsReview(kind: WorkloadKind, object: unknown, old: unknown): boolean {
  try {
    return !sameJson(exposureOf(kind, object), exposureOf(kind, old));
  } catch {
    // It is nested too deeply to compare.
    return true;
  }
}

/** The resolver's annotations that a write adds, changes or removes. */
export function resolverAnnotationFaults(object: unknown, old: unknown): Fault[] {
  const valueIn = (holder: unknown, key: string): unknown =>
    valueAt(holder, ['metadata', 'annotations', key]);
  return RESOLVER_ANNOTATIONS.filter((key) => valueIn(object, key) !== valueIn(old, key)).map((key) => ({
    type: 'Forbidden',
    field: `metadata.annotations[${key}]`,
    message: 'is written only by refgate; leave it as it is',
  }));
}

function exposureOf(kind: WorkloadKind, object: unknown): unknown {
  const templates = templatePaths(kind);
  const metadata = valueAt(object, [...(templates.at(-1) ?? []), 'metadata']);
  return {
    spec: without(valueAt(object, kind.specPath), (key) => key === 'schedulingGates'),
    template: templates.length > 0 && [
      without(valueAt(metadata, ['labels']), () => false),
      without(valueAt(metadata, ['annotations']), (key) => HARMLESS.has(key)),
    ],
    // A CronJob hands the annotations of its jobTemplate to its Jobs, where they have an effect.
    settings: [[], ...templates].map((path) => settingsOf(valueAt(object, path))),
    borrowed: kind.borrowPath && valueAt(object, kind.borrowPath),
    placement: kind.shape === 'instance' && placementOf(valueAt(object, ['spec'])),
  };
}

function settingsOf(holder: unknown): unknown {
  const entries = refgateEntries(holder, 'annotations');
  return Object.fromEntries(
    entries.filter(([key]) => key.startsWith(`${REFGATE_GROUP}/`) && !HARMLESS.has(key)),
  );
}

function placementOf(spec: unknown): unknown {
  const placements = valueAt(spec, ['placements']);
  return Array.isArray(placements)
    ? placements.map((placement) => without(placement, (key) => key === 'scaleSettings'))
    : without(spec, (key) => key === 'scaleSettings' || key === 'template');
}

/** An absent object counts as an empty one. */
function without(value: unknown, isDropped: (key: string) => boolean): unknown {
  return isRecord(value)
    ? Object.fromEntries(Object.entries(value).filter(([key]) => !isDropped(key)))
    : (value ?? {});
}
