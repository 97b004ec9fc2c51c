import type { ConfiguredKind, PRESETS } from '../api/config/admission.ts';
import { COMPUTE_GROUP } from '../api/keys.ts';
import { groupOf } from '../api/resources.ts';

/** One row of the table that drives collection, admission, registration, RBAC, delivery and the CLI. */
export interface WorkloadKind {
  readonly group: string;
  readonly kind: string;
  readonly plural: string;
  /** Absent for a configured kind, whose version the API server knows. */
  readonly version?: string;
  /** Where the spec with the references is. */
  readonly specPath: readonly string[];
  /** `instance` is a Workload's InstanceSpec, and `pod` a PodSpec. */
  readonly shape: 'instance' | 'pod';
  /** `deployment` delivers a WorkloadDeployment with its data; `data` only the data, when annotated. */
  readonly delivery: 'deployment' | 'data' | 'none';
  /** Whether a change to its template rolls its instances, which `roll-on-change` needs. */
  readonly rolls: boolean;
  /** Where it may name another object, by `apiVersion`, `kind` and `name`, to run that one's template. */
  readonly borrowPath?: readonly string[];
  /** Whether another object may run its template. */
  readonly lends?: boolean;
}

export interface KindSettings {
  readonly presets?: readonly (typeof PRESETS)[number][];
  readonly kinds?: readonly ConfiguredKind[];
}

const TEMPLATE = 'spec.template.spec';

/** The regular English plural, which is what CRD generators choose. */
function pluralOf(kind: string): string {
  return `${kind
    .toLowerCase()
    .replace(/([^aeiou])y$/, '$1ie')
    .replace(/(s|x|ch|sh)$/, '$1e')}s`;
}

function row(
  { group, kind, path, plural = pluralOf(kind) }: ConfiguredKind,
  traits: Partial<WorkloadKind> = {},
): WorkloadKind {
  return {
    group,
    kind,
    plural,
    specPath: path.split('.').filter(Boolean),
    shape: 'pod',
    delivery: 'data',
    rolls: false,
    ...traits,
  };
}

const compute = { version: 'v1alpha', shape: 'instance', delivery: 'deployment', rolls: true } as const;
const accessOnly = { version: 'v1', delivery: 'none' } as const;

const BUILT_IN: readonly WorkloadKind[] = [
  row({ group: COMPUTE_GROUP, kind: 'Workload', path: TEMPLATE }, compute),
  row({ group: COMPUTE_GROUP, kind: 'WorkloadDeployment', path: TEMPLATE }, compute),
  row({ group: '', kind: 'Pod', path: 'spec' }, accessOnly),
  row({ group: '', kind: 'PodTemplate', path: 'template.spec' }, { ...accessOnly, lends: true }),
  row({ group: '', kind: 'ReplicationController', path: TEMPLATE }, accessOnly),
  row({ group: 'apps', kind: 'ReplicaSet', path: TEMPLATE }, { ...accessOnly, lends: true }),
  row({ group: 'apps', kind: 'Deployment', path: TEMPLATE }, { version: 'v1', rolls: true, lends: true }),
  row({ group: 'apps', kind: 'StatefulSet', path: TEMPLATE }, { version: 'v1', rolls: true }),
  row({ group: 'apps', kind: 'DaemonSet', path: TEMPLATE }, { version: 'v1', rolls: true }),
  row({ group: 'batch', kind: 'Job', path: TEMPLATE }, { version: 'v1' }),
  row({ group: 'batch', kind: 'CronJob', path: `spec.jobTemplate.${TEMPLATE}` }, { version: 'v1' }),
];

const PRESET_KINDS: Record<(typeof PRESETS)[number], readonly WorkloadKind[]> = {
  'argo-rollouts': [
    row({ group: 'argoproj.io', kind: 'Rollout', path: TEMPLATE }, { borrowPath: ['spec', 'workloadRef'] }),
  ],
  knative: [
    row({ group: 'serving.knative.dev', kind: 'Service', path: TEMPLATE }),
    row({ group: 'serving.knative.dev', kind: 'Configuration', path: TEMPLATE }, { delivery: 'none' }),
    row({ group: 'serving.knative.dev', kind: 'Revision', path: 'spec' }, { delivery: 'none' }),
  ],
  openkruise: ['CloneSet', 'StatefulSet', 'DaemonSet', 'BroadcastJob'].map((kind) =>
    row({ group: 'apps.kruise.io', kind, path: TEMPLATE }),
  ),
  keda: [row({ group: 'keda.sh', kind: 'ScaledJob', path: 'spec.jobTargetRef.template.spec' })],
};

export class KindTable {
  readonly #byName: ReadonlyMap<string, WorkloadKind>;

  constructor({ presets = [], kinds = [] }: KindSettings = {}) {
    const rows = [...presets.flatMap((preset) => PRESET_KINDS[preset]), ...kinds.map((kind) => row(kind))];
    // Built-in rows come first and are set again last, so that config cannot weaken them.
    this.#byName = new Map(
      [...BUILT_IN, ...rows, ...BUILT_IN].map((kind) => [`${kind.group}/${kind.kind}`, kind]),
    );
  }

  get all(): WorkloadKind[] {
    return [...this.#byName.values()];
  }

  find(group: string, kind: string): WorkloadKind | undefined {
    return this.#byName.get(`${group}/${kind}`);
  }

  /** The row for an object's `apiVersion` and `kind`. */
  of({ apiVersion = '', kind = '' }: { apiVersion?: string; kind?: string }): WorkloadKind | undefined {
    return this.find(groupOf(apiVersion), kind);
  }
}

const tables = new WeakMap<KindSettings, KindTable>();

/** The table of a config, built once. */
export function kindsOf(settings: KindSettings): KindTable {
  const table = tables.get(settings) ?? new KindTable(settings);
  tables.set(settings, table);
  return table;
}
