import type { Fault } from '../api/faults.ts';
import { isRecord } from '../api/objects.ts';
import { type SourceName, tokenOf } from '../api/sources.ts';
import type { WorkloadKind } from './kinds.ts';
import { INSTANCE_SPEC, POD_SPEC, type Site, type Walk } from './sites.ts';

/** All the uses that one workload makes of one source. */
export interface Reference extends SourceName {
  /** True only if every use is optional. */
  optional: boolean;
  /** The field path of the name, for each use. */
  paths: string[];
  /** The keys that it consumes, sorted. Absent when some use takes them all. */
  keys?: string[];
  /** The keys without which it cannot start, sorted. */
  requiredKeys: string[];
  /** True if it is used as an image pull secret and nothing else. */
  pullOnly: boolean;
}

export interface Collected {
  /** Unique, and sorted by kind, then name. */
  references: Reference[];
  /** Values of the wrong type, which could hide a reference. */
  faults: Fault[];
}

/** Finds the references in untrusted JSON. Null and empty names count as absent, as in Kubernetes. */
export function collect(
  { shape, specPath, version }: Pick<WorkloadKind, 'shape' | 'specPath' | 'version'>,
  object: unknown,
): Collected {
  const spec = shape === 'pod' ? POD_SPEC : INSTANCE_SPEC;
  const collector = new Collector(version === undefined);
  collector.walk(
    specPath.reduceRight<Walk>((inner, field) => ({ fields: [[field, inner]] }), spec),
    object,
    '',
  );
  return collector.result();
}

class Collector {
  readonly #references = new Map<string, Reference>();
  readonly #faults: Fault[] = [];
  /** The API server may have let any field through, as it does for a CRD with no schema. */
  readonly #unpruned: boolean;

  constructor(unpruned: boolean) {
    this.#unpruned = unpruned;
  }

  walk(walk: Walk, value: unknown, path: string): void {
    if (value === undefined || value === null) return;
    if ('each' in walk) {
      if (!Array.isArray(value)) this.#wrongType(path, 'a list');
      else for (const [index, element] of value.entries()) this.walk(walk.each, element, `${path}[${index}]`);
    } else if (!isRecord(value)) {
      this.#wrongType(path, 'an object');
    } else if ('site' in walk) {
      if (this.#unpruned) this.#miscased([walk.site.name], value, path);
      this.#use(walk.site, value, path);
    } else {
      if (this.#unpruned)
        this.#miscased(
          walk.fields.map(([field]) => field),
          value,
          path,
        );
      for (const [field, inner] of walk.fields) {
        if (Object.hasOwn(value, field)) this.walk(inner, value[field], path ? `${path}.${field}` : field);
      }
    }
  }

  result(): Collected {
    const references = [...this.#references]
      .sort(([a], [b]) => (a < b ? -1 : 1))
      .map(([, reference]) => reference);
    for (const reference of references) {
      reference.keys &&= sortedSet(reference.keys);
      reference.requiredKeys = sortedSet(reference.requiredKeys);
    }
    return { references, faults: this.#faults };
  }

  #use(site: Site, use: Record<string, unknown>, parent: string): void {
    const name = use[site.name] ?? '';
    const path = `${parent}.${site.name}`;
    if (typeof name !== 'string') this.#wrongType(path, 'a string');
    if (typeof name !== 'string' || name === '') return;
    const token = tokenOf({ kind: site.kind, name });
    const reference = this.#references.get(token) ?? {
      kind: site.kind,
      name,
      optional: true,
      paths: [],
      keys: [],
      requiredKeys: [],
      pullOnly: true,
    };
    this.#references.set(token, reference);
    const optional = site.mayBeOptional === true && use.optional === true;
    const keys = keysUsed(site, use);
    reference.paths.push(path);
    reference.optional &&= optional;
    reference.pullOnly &&= site.pull === true;
    if (keys.length === 0) reference.keys = undefined;
    for (const key of keys) {
      reference.keys?.push(key);
      if (!optional) reference.requiredKeys.push(key);
    }
  }

  /** Go's standard JSON decoder ignores case, so a controller may read `SecretName` as `secretName`. */
  #miscased(fields: string[], value: Record<string, unknown>, parent: string): void {
    for (const key of Object.keys(value)) {
      const folded = key.toUpperCase().toLowerCase();
      const meant = fields.find((field) => field !== key && field.toLowerCase() === folded);
      if (meant === undefined) continue;
      const field = parent ? `${parent}.${key}` : key;
      this.#faults.push({ type: 'Invalid', field, message: `could hide a reference; spell it ${meant}` });
    }
  }

  #wrongType(field: string, expected: string): void {
    this.#faults.push({
      type: 'Invalid',
      field,
      message: `must be ${expected}, or its references cannot be checked; correct its type`,
    });
  }
}

/** Empty when the use takes every key. */
function keysUsed({ keys }: Site, use: Record<string, unknown>): string[] {
  const holders = keys === 'key' ? [use] : keys === 'items' && Array.isArray(use.items) ? use.items : [];
  return holders.map((holder) => holder?.key).filter((key) => typeof key === 'string' && key !== '');
}

function sortedSet(values: string[]): string[] {
  return values.length < 2 ? values : [...new Set(values)].sort();
}
