// What the API server would refuse or silently drop, before the webhook is even asked.

import { textAt } from '../../admission/rules/validate.ts';
import type { Config } from '../../api/config/config.ts';
import { CUSTOM_KINDS } from '../../api/crds.ts';
import type { Fault } from '../../api/faults.ts';
import { isRecord, withoutNulls } from '../../api/objects.ts';
import { groupOf } from '../../api/resources.ts';
import { UNKNOWN_FIELD, validator } from '../../api/validator.ts';
import { kindsOf } from '../../references/kinds.ts';

const OWN_KINDS = CUSTOM_KINDS.map(({ resource, schema }) => ({ ...resource, check: validator(schema) }));

const METADATA_FIELDS = [
  'name',
  'generateName',
  'namespace',
  'labels',
  'annotations',
  'finalizers',
  'ownerReferences',
  'uid',
  'resourceVersion',
  'generation',
  'creationTimestamp',
  'deletionTimestamp',
  'deletionGracePeriodSeconds',
  'managedFields',
  'selfLink',
];

/** Whatever version it gives, or none, so that a wrong one is reported. */
export function ownKindOf(object: unknown): (typeof OWN_KINDS)[number] | undefined {
  const [group] = textAt(object, ['apiVersion']).split('/');
  return OWN_KINDS.find(
    ({ apiVersion, kind }) => kind === textAt(object, ['kind']) && groupOf(apiVersion) === group,
  );
}

/** `covered` says that the webhook's rules, which include the schema, run on it as well. */
export function shapeFaults(object: Record<string, unknown>, covered: boolean): Fault[] {
  const untyped = ['apiVersion', 'kind'].filter((field) => !textAt(object, [field]));
  if (untyped.length === 1 && object.spec) return untyped.map(required);
  const own = ownKindOf(object);
  if (!own) return [];
  const faults = covered ? [] : (own.check(withoutNulls(object)).faults ?? []);
  if (object.apiVersion !== own.apiVersion)
    faults.push({
      type: 'NotSupported',
      field: 'apiVersion',
      message: `is not served; use ${own.apiVersion}`,
    });
  return isRecord(object.metadata) ? [...faults, ...metadataFaults(object.metadata)] : faults;
}

function metadataFaults(metadata: Record<string, unknown>): Fault[] {
  const faults = Object.keys(metadata)
    .filter((key) => !METADATA_FIELDS.includes(key))
    .map((key): Fault => ({ type: 'Forbidden', field: `metadata.${key}`, message: UNKNOWN_FIELD }));
  if (!metadata.name && !metadata.generateName) faults.push(required('metadata.name'));
  return faults;
}

function required(field: string): Fault {
  return { type: 'Required', field, message: 'is required; add it' };
}

/** A type that is a workload kind but for case, width or punctuation would be passed over, and fail only at the server. */
export function misspeltType(object: unknown, config: Config): Fault[] {
  const fold = (text: string): string =>
    text
      .normalize('NFKC')
      .toLowerCase()
      .replace(/[^a-z0-9]/g, '');
  const kind = textAt(object, ['kind']);
  const [kindWritten, groupWritten] = [kind, groupOf(textAt(object, ['apiVersion']))].map(fold);
  const meant = kindsOf(config).all.find(
    (row) => fold(row.kind) === kindWritten && fold(row.group) === groupWritten,
  );
  if (!meant) return [];
  return meant.kind === kind
    ? [{ type: 'NotSupported', field: 'apiVersion', message: `has a misspelt group; use ${meant.group}` }]
    : [{ type: 'NotSupported', field: 'kind', message: `is misspelt; use ${meant.kind}` }];
}
