import { type Blocker, type Condition, ConditionType, findCondition } from '../../api/conditions.ts';
import { type KubeObject, keyOf } from '../../api/objects.ts';
import type { ApiResource } from '../../api/resources.ts';
import type { WorkloadDeployment } from '../../api/workload-deployment.ts';
import { Informer } from '../../runtime/informer.ts';
import type { CellContext } from '../deployments.ts';
import type { Need } from '../needs.ts';

/** A Pod or an Instance, cut down to what the gate and the report read. */
export interface Replica extends KubeObject {
  /** Absent for a native Pod that opted in. */
  readonly deployment?: { readonly name: string; readonly uid: string };
  /** Compare with `ReplicaKind.revisionOf`. */
  readonly revision?: string;
  /** Whether refgate's gate is on it. */
  readonly held: boolean;
  readonly otherGates: readonly string[];
  /** At least `ReferencedDataReady`, where it has one. */
  readonly conditions: readonly Condition[];
  /** When it came to the gate, if that is known. */
  readonly heldSince?: string;
  readonly needs: readonly Need[];
  readonly ready: boolean;
  readonly address?: string;
  /** Why it fails to run, data aside. */
  readonly failure?: Blocker;
  readonly serviceAccount?: string;
  /** The StatefulSet controller's own name for a Pod's template. */
  readonly templateHash?: string;
  /** The UID of a Pod's controller. */
  readonly setUid?: string;
}

/** How Pods and Instances differ. */
export interface ReplicaKind<T extends KubeObject = KubeObject> {
  readonly resource: ApiResource<T>;
  readonly labelSelector?: string;
  /** Selects at least the replicas of one deployment in its namespace. */
  selectorOf(deployment: WorkloadDeployment): string | undefined;
  view(object: T): Replica;
  /** The `revision` of a replica that is made from this deployment as it stands. */
  revisionOf(deployment: WorkloadDeployment): string;
  /** Whether status patches merge conditions by type, so that `conditions` need not hold them all. */
  readonly mergesConditions: boolean;
  /** The `spec` patch that leaves just these gates. */
  withGates(gates: { name: string }[]): object;
}

/** The cache of one kind of replica. */
export class Replicas {
  readonly kind: ReplicaKind;
  readonly cache: Informer<KubeObject, Replica>;
  readonly #context: CellContext;

  constructor(context: CellContext, kind: ReplicaKind) {
    this.kind = kind;
    this.#context = context;
    this.cache = new Informer(context.client, kind.resource, context.scope, {
      labelSelector: kind.labelSelector,
      transform: kind.view,
      indexes: { deployment: ({ deployment }) => (deployment ? [deployment.uid] : []) },
    });
  }

  of(deployment: WorkloadDeployment): Replica[] {
    const { uid = '', namespace } = deployment.metadata;
    return this.cache.byIndex('deployment', uid).filter(({ metadata }) => metadata.namespace === namespace);
  }

  /** Like `of`, but from the API server, so that none is missed. */
  async fetch(deployment: WorkloadDeployment): Promise<Replica[]> {
    const { uid, namespace } = deployment.metadata;
    const labelSelector = this.kind.selectorOf(deployment);
    const objects = await this.#context.client.list(this.kind.resource, { namespace, labelSelector });
    return objects.map(this.kind.view).filter((replica) => replica.deployment?.uid === uid);
  }
}

export function dataConditionOf(replica: Replica): Condition | undefined {
  return findCondition(replica, ConditionType.referencedDataReady);
}

export function deploymentKeyOf({ metadata: { namespace }, deployment }: Replica): string | undefined {
  return deployment && keyOf({ metadata: { namespace, name: deployment.name } });
}

/** The fields that a replica has whatever its kind. */
export function basicsOf(
  { apiVersion, kind }: ApiResource<unknown>,
  { metadata }: KubeObject,
  gates: readonly { name: string }[] | undefined,
  ownGate: string,
): Pick<Replica, 'apiVersion' | 'kind' | 'metadata' | 'held' | 'otherGates'> {
  const { namespace, name, uid, resourceVersion, creationTimestamp, deletionTimestamp } = metadata;
  const names = gates?.map((gate) => gate.name) ?? [];
  return {
    apiVersion,
    kind,
    metadata: { namespace, name, uid, resourceVersion, creationTimestamp, deletionTimestamp },
    held: names.includes(ownGate),
    otherGates: names.filter((gate) => gate !== ownGate),
  };
}
