// Every rule that needs no cluster. The CLI loads this file alone, so it imports nothing heavy.
import type { Config } from '../../api/config/config.ts';
import type { Fault } from '../../api/faults.ts';
import { MAX_REFERENCES } from '../../api/keys.ts';
import { valueAt, withoutNulls } from '../../api/objects.ts';
import { type Checked, validator } from '../../api/validator.ts';
import { type Workload, WorkloadSchema } from '../../api/workload.ts';
import { type WorkloadDeployment, WorkloadDeploymentSchema } from '../../api/workload-deployment.ts';
import { collect, type Reference } from '../../references/collect.ts';
import { kindsOf, type WorkloadKind } from '../../references/kinds.ts';
import { guardedReferences } from '../../references/trusted.ts';
import { checkAnnotations } from './annotations.ts';
import { Field } from './field.ts';
import { checkOptIns } from './opt-ins.ts';
import { checkPlacements, checkScale } from './placements.ts';
import { DEPLOYMENT_NAME, DNS_LABEL, LABEL_VALUE } from './syntax.ts';
import { checkTemplate } from './template.ts';

export interface Inspection {
  faults: Fault[];
  /** Those that need a right. None when there are too many to review, which is a fault. */
  references: Reference[];
  /** The object again, if it is one of refgate's own kinds and its fields have their types. */
  typed?: Workload | WorkloadDeployment;
}

const workloadSchema = validator(WorkloadSchema);
const deploymentSchema = validator(WorkloadDeploymentSchema);

/** The faults that the webhook would find in any JSON without asking a cluster. A kind that it does not cover has none. */
export function validateWorkload(object: unknown, config: Config): Fault[] {
  const kind = kindOf(object, config);
  return kind ? inspect(kind, object, textAt(object, ['metadata', 'namespace']), config).faults : [];
}

export function kindOf(object: unknown, config: Config): WorkloadKind | undefined {
  return kindsOf(config).of({ apiVersion: textAt(object, ['apiVersion']), kind: textAt(object, ['kind']) });
}

/** Empty unless there is a string at the path. */
export function textAt(object: unknown, path: readonly string[]): string {
  const value = valueAt(object, path);
  return typeof value === 'string' ? value : '';
}

export function inspect(kind: WorkloadKind, object: unknown, namespace: string, config: Config): Inspection {
  const root = new Field();
  const collected = collect(kind, object);
  const { typed, faults } =
    kind.shape === 'instance' ? checkSchema(kind, object) : { ...collected, typed: undefined };
  checkAnnotations(kind, object, root, config);
  if (typed) checkOwnKind(typed, root, config);
  let references = guardedReferences(collected.references, namespace, config);
  if (references.length > MAX_REFERENCES) {
    root
      .child(kind.specPath.join('.'))
      .report(
        'TooMany',
        `references ${references.length} ConfigMaps and Secrets and the limit is ${MAX_REFERENCES}; merge or remove some`,
      );
    references = [];
  }
  return { faults: faults.concat(root.faults), references, typed };
}

function checkSchema(kind: WorkloadKind, object: unknown): Omit<Inspection, 'references'> {
  const check: (value: unknown) => Checked<Workload | WorkloadDeployment> =
    kind.kind === 'Workload' ? workloadSchema : deploymentSchema;
  const { value } = check(object);
  if (value) return { typed: value, faults: [] };
  const pruned = withoutNulls(object);
  const { faults = [] } = check(pruned);
  // An unknown field or choice leaves the known ones usable, so their faults can be listed too.
  // But `placements` is what tells the two kinds apart.
  const usable = faults.every(
    ({ type, field }) => type === 'NotSupported' || (type === 'Forbidden' && field !== 'spec.placements'),
  );
  return { typed: usable ? (pruned as Workload | WorkloadDeployment) : undefined, faults };
}

function checkOwnKind(object: Workload | WorkloadDeployment, root: Field, { catalog }: Config): void {
  const { spec } = object;
  checkTemplate(spec.template, root.child('spec.template'), catalog);
  checkOptIns(object, root);
  if ('placements' in spec) {
    checkPlacements(spec.placements, root.child('spec.placements'));
  } else {
    root.child('metadata.name').accept(textAt(object, ['metadata', 'name']), DEPLOYMENT_NAME);
    root.child('spec.placementName').require(spec.placementName, DNS_LABEL);
    root.child('spec.cityCode').require(spec.cityCode, LABEL_VALUE);
    checkScale(spec.scaleSettings, root.child('spec.scaleSettings'));
  }
}
