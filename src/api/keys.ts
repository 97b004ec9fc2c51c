export const COMPUTE_GROUP = 'compute.datumapis.com';
export const REFGATE_GROUP = 'refgate.dev';

export const Label = {
  companion: 'compute.datumapis.com/referenced-data',
  workloadUid: 'compute.datumapis.com/workload-uid',
  workloadName: 'compute.datumapis.com/workload-name',
  deploymentUid: 'compute.datumapis.com/workload-deployment-uid',
  deploymentName: 'compute.datumapis.com/workload-deployment-name',
  placementName: 'compute.datumapis.com/placement-name',
  instanceCity: 'compute.datumapis.com/city-code',
  city: 'topology.datum.net/city-code',
  upstreamNamespace: 'meta.datumapis.com/upstream-namespace',
  upstreamCluster: 'meta.datumapis.com/upstream-cluster-name',
  /** On all that refgate makes on a cell or hub: the UID of the project's `kube-system` namespace. */
  project: 'refgate.dev/project',
  /** On Pods that the gate watches. */
  gated: 'refgate.dev/referenced-data',
  /** On runner Pods: the revision that they were made from. */
  revision: 'refgate.dev/revision',
  /** On the ConfigMap that a project publishes into a cell. */
  cellConfig: 'refgate.dev/cell-config',
  mode: 'refgate.dev/mode',
  accept: 'refgate.dev/accept',
  export: 'refgate.dev/export',
} as const;

export const Annotation = {
  // Written by users.
  restartedAt: 'compute.datumapis.com/restartedAt',
  sshKeys: 'compute.datumapis.com/ssh-keys',
  cells: 'refgate.dev/cells',
  rollOnChange: 'refgate.dev/roll-on-change',
  protectSources: 'refgate.dev/protect-sources',
  roster: 'refgate.dev/roster',
  // Written by refgate. `records.ts` has the formats of those that hold JSON.
  expected: 'compute.datumapis.com/expected-referenced-data',
  error: 'compute.datumapis.com/referenced-data-error',
  referencedBy: 'compute.datumapis.com/referenced-by',
  gateStart: 'compute.datumapis.com/referenced-data-gate-start',
  resolved: 'refgate.dev/resolved',
  members: 'refgate.dev/members',
  observedInput: 'refgate.dev/observed-input',
  configHash: 'refgate.dev/config-hash',
  companionOf: 'refgate.dev/companion-of',
  sourceVersion: 'refgate.dev/source-version',
  heldBy: 'refgate.dev/held-by',
  /** On the heartbeat Lease: the refgate version that the cell runs. */
  version: 'refgate.dev/version',
} as const;

/** The `"true"`/`"false"` annotations that a Workload hands down to its WorkloadDeployments. */
export const OPT_INS = [Annotation.rollOnChange, Annotation.protectSources, Annotation.roster] as const;

/** The annotations of a WorkloadDeployment that only refgate may write. */
export const RESOLVER_ANNOTATIONS = [
  Annotation.expected,
  Annotation.error,
  Annotation.resolved,
  Annotation.members,
  Annotation.observedInput,
] as const;

export const Finalizer = {
  workload: 'compute.datumapis.com/workload-controller',
  referencedData: 'compute.datumapis.com/referenced-data-controller',
  federator: 'compute.datumapis.com/federator',
  inUse: 'refgate.dev/in-use',
  cell: 'refgate.dev/cell',
} as const;

export const Gate = { pod: 'refgate.dev/referenced-data', instance: 'ReferencedData' } as const;

export const CONFIG_HASH_ENV = 'CONFIG_HASH';
export const ROSTER_FOLDER = '/etc/refgate';

/** Where refgate lives on a cell. A project must find it without being told. */
export const CELL_NAMESPACE = 'refgate-system';
export const HEARTBEAT_LEASE = 'refgate-heartbeat';

export const MAX_REFERENCES = 256;
/** A roster travels in an annotation, and an object's annotations may hold 256 KiB in all. */
export const MAX_ROSTER_MEMBERS = 500;
/** A StatefulSet with a longer name creates no Pod: its revision label would pass 63 characters. */
export const MAX_DEPLOYMENT_NAME = 52;
