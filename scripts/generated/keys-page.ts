import { Annotation, Finalizer, Gate, Label } from '../../src/api/keys.ts';
import { code, table } from './markdown.ts';

type Meanings<Keys> = Record<keyof Keys, [writer: 'you' | 'refgate' | 'both', on: string, meaning: string]>;

const LABELS: Meanings<typeof Label> = {
  mode: ['you', 'Namespace', '`enforce` (the default), `warn` or `off`, for native and configured kinds.'],
  accept: ['you', 'Namespace on a cell', '`"true"` lets the data of native workloads into it.'],
  export: ['you', 'ConfigMap, Secret', '`"false"` keeps it from ever leaving the project.'],
  city: ['both', 'Cell, WorkloadDeployment on a hub', 'The city.'],
  gated: ['both', 'Pod', 'With the gate of the same name: hold this Pod until its data is there.'],
  companion: ['refgate', 'companion', '`"true"`.'],
  project: [
    'refgate',
    'all that it makes on a cell or hub',
    "The UID of the project's `kube-system` namespace.",
  ],
  upstreamNamespace: [
    'refgate',
    'namespace and WorkloadDeployment on a cell or hub',
    'The project namespace.',
  ],
  upstreamCluster: ['refgate', 'namespace on a cell or hub', "`cluster-` and the project's name."],
  workloadUid: ['refgate', 'WorkloadDeployment, Pod', "The Workload's UID."],
  workloadName: ['refgate', 'WorkloadDeployment, Pod', "The Workload's name."],
  placementName: ['refgate', 'WorkloadDeployment, Pod', "The placement's name."],
  instanceCity: ['refgate', 'WorkloadDeployment, Pod', 'The city.'],
  deploymentUid: ['refgate', 'Pod', "The WorkloadDeployment's UID on the cell."],
  deploymentName: ['refgate', 'Pod', "The WorkloadDeployment's name."],
  revision: ['refgate', 'Pod', 'The revision that it was made from.'],
  cellConfig: ['refgate', 'ConfigMap on a cell', 'Marks the settings that a project publishes.'],
};

const ANNOTATIONS: Meanings<typeof Annotation> = {
  cells: ['you', 'native workload', 'A label selector of the Cells that get its data.'],
  rollOnChange: [
    'you',
    'Workload, native workload',
    '`"true"` rolls it when a key that it consumes changes.',
  ],
  protectSources: [
    'you',
    'Workload, native workload',
    '`"true"` keeps its sources from deletion while they are in use.',
  ],
  roster: ['you', 'Workload', '`"true"` gives each instance `/etc/refgate/roster.json`.'],
  restartedAt: ['you', 'template', 'A time. Changing it rolls the instances onto the latest data.'],
  sshKeys: ['you', 'template', '`user:publickey` lines, which a virtual machine needs.'],
  expected: ['refgate', 'WorkloadDeployment', 'The companions that it needs, as a JSON list of `Kind/name`.'],
  error: ['refgate', 'WorkloadDeployment', 'Why its data cannot be resolved, as JSON.'],
  resolved: ['refgate', 'WorkloadDeployment', 'The oldest data on which the current revision may start.'],
  members: ['refgate', 'WorkloadDeployment', 'The roster.'],
  observedInput: ['refgate', 'opted-in workload', 'The keyed hash of the data that its revision started on.'],
  configHash: ['refgate', 'template of a native workload', 'The keyed hash, written to roll it.'],
  referencedBy: ['refgate', 'companion', 'What needs it, as a JSON list.'],
  companionOf: ['refgate', 'companion', 'Its source.'],
  sourceVersion: ['refgate', 'companion', "The source's resourceVersion."],
  heldBy: ['refgate', 'protected source', 'What holds it, as a JSON list.'],
  gateStart: ['refgate', 'Pod, Instance', 'When it began to wait.'],
  version: ['refgate', 'heartbeat Lease', 'The refgate version that the cell runs.'],
};

const FINALIZERS: Meanings<typeof Finalizer> = {
  workload: ['refgate', 'Workload', 'Until its WorkloadDeployments are gone.'],
  referencedData: ['refgate', 'WorkloadDeployment', 'Until its companions are released.'],
  federator: ['refgate', 'WorkloadDeployment', 'Until its copies on cells are gone.'],
  cell: ['refgate', 'Cell', 'Until what was delivered there is withdrawn or given up.'],
  inUse: ['refgate', 'protected source', 'Until no live revision uses it.'],
};

const GATES: Meanings<typeof Gate> = {
  pod: ['both', 'Pod', 'Removed once its data is there.'],
  instance: ['you', 'Instance', 'Removed once its data is there.'],
};

function section(title: string, keys: Record<string, string>, meanings: Record<string, string[]>): string[] {
  const unexplained = Object.keys(keys).find((name) => !meanings[name]);
  if (unexplained) throw new Error(`say in scripts/generated/keys-page.ts what ${keys[unexplained]} means`);
  const rows = Object.entries(meanings).flatMap(([name, meaning]) =>
    keys[name] ? [[code(keys[name]), ...meaning]] : [],
  );
  return [`## ${title}`, table(['Key', 'Set by', 'On', 'Meaning'], rows)];
}

export function keysPage(): string[] {
  return [
    '# Keys',
    ...section('Labels', Label, LABELS),
    ...section('Annotations', Annotation, ANNOTATIONS),
    ...section('Finalizers', Finalizer, FINALIZERS),
    ...section('Scheduling gates', Gate, GATES),
  ];
}
