import { sameJson } from '../../api/canonical.ts';
import { ConditionType, findCondition, timestamp, withFindings } from '../../api/conditions.ts';
import { Annotation } from '../../api/keys.ts';
import { keyOf } from '../../api/objects.ts';
import { instances, serviceAccounts, workloadDeployments } from '../../api/resources.ts';
import type { WorkloadDeployment } from '../../api/workload-deployment.ts';
import type { WriteOptions } from '../../kube/client.ts';
import { recordEvent } from '../../runtime/events.ts';
import { Priority, type Requeue, WorkQueue } from '../../runtime/queue.ts';
import type { CellContext } from '../deployments.ts';
import { gateMetrics } from '../metrics.ts';
import { deploymentKeyOf, type Replica, type Replicas } from '../replicas/replica.ts';
import type { Companions } from './companions.ts';
import { demandOf, judge, type Verdict } from './decision.ts';
import { WaitingRoom } from './waiting-room.ts';

/** While companions trickle in, the list of missing ones is rewritten no more often than this. */
const RETELL_MS = 1000;

const conditionOf = (replica: Replica) => findCondition(replica, ConditionType.referencedDataReady);

/** Without the gate, only a condition that still complains needs care. */
function needsCare(replica: Replica): boolean {
  return (
    !replica.metadata.deletionTimestamp &&
    (replica.held || (conditionOf(replica)?.status ?? 'True') !== 'True')
  );
}

/** Keeps the `ReferencedDataReady` condition of one kind of replica, and opens its gate. */
export class GateController {
  readonly #context: CellContext;
  readonly #replicas: Replicas;
  readonly #companions: Companions;
  readonly #room: WaitingRoom;
  readonly #queue: WorkQueue;
  readonly #metrics: ReturnType<typeof gateMetrics>;

  constructor(context: CellContext, replicas: Replicas, companions: Companions) {
    this.#context = context;
    this.#replicas = replicas;
    this.#companions = companions;
    this.#room = new WaitingRoom(context.scope);
    this.#metrics = gateMetrics(context.scope.registry);
    this.#queue = new WorkQueue({ name: 'gate', concurrency: 8 }, context.scope, (key) =>
      this.#reconcile(key),
    );
    replicas.cache.onChange((replica, { current, previous }) => {
      if (needsCare(current ?? replica) || (previous && needsCare(previous))) this.#queue.add(keyOf(replica));
    });
    companions.onChange((namespace, token) => {
      for (const key of this.#room.waitingFor(namespace, token)) this.#queue.add(key, Priority.urgent);
    });
    context.deployments.onChange((deployment) => {
      for (const replica of replicas.of(deployment)) if (needsCare(replica)) this.#queue.add(keyOf(replica));
    });
  }

  /** Call once the caches have synced. */
  start(): void {
    this.#queue.start();
  }

  async #reconcile(key: string): Promise<Requeue | undefined> {
    let replica = this.#replicas.cache.get(key);
    if (!replica || !needsCare(replica)) return void this.#room.leave(key);
    const verdict = await this.#decide(replica);
    const { status, reason, message, observedGeneration } = conditionOf(replica) ?? {};
    const opens = verdict.status === 'True';
    const isNews = reason !== verdict.reason;
    // An Instance that is gated again for an update starts a new wait.
    if (
      replica.held &&
      replica.kind === instances.kind &&
      (!replica.heldSince || (status === 'True' && observedGeneration !== replica.metadata.generation))
    )
      replica = await this.#patch(
        replica,
        { annotations: { [Annotation.gateStart]: timestamp(new Date()) } },
        {},
      );

    if (
      !sameJson({ status, reason, message }, verdict) ||
      observedGeneration !== replica.metadata.generation
    ) {
      const quietMs = RETELL_MS - this.#room.msSinceTold(key);
      if (!opens && !isNews && quietMs > 0) return { requeueAfterMs: quietMs };
      replica = await this.#tell(replica, verdict);
    }
    if (opens && replica.held) await this.#open(replica, verdict);
    if (verdict.status === 'False' && isNews) await this.#record(replica, 'Warning', verdict);
    return undefined;
  }

  async #decide(replica: Replica): Promise<Verdict> {
    const { client, deployments } = this.#context;
    const verdict = await this.#check(replica, deployments.get(deploymentKeyOf(replica) ?? ''));
    if (verdict.status !== 'True' || replica.kind !== instances.kind || !replica.deployment) return verdict;
    // An Instance does not name its revision, so it could be newer than the cached deployment.
    const at = { namespace: replica.metadata.namespace, name: replica.deployment.name };
    return this.#check(replica, await client.get(workloadDeployments, at));
  }

  async #check(replica: Replica, deployment: WorkloadDeployment | undefined): Promise<Verdict> {
    const key = keyOf(replica);
    const { namespace = '' } = replica.metadata;
    const inherited = await this.#inheritedPullSecrets(replica);
    const { hold, awaited = [] } = demandOf({ replica, deployment, inherited }, this.#context.settings);
    // Enter before looking, so that a companion which lands in between is not missed.
    this.#room.enter(
      key,
      namespace,
      awaited.map(({ token }) => token),
    );
    if (hold) return hold;
    const holdings = await Promise.all(
      awaited.map((companion) => this.#companions.holding(namespace, companion)),
    );
    const { verdict, present } = judge(awaited, holdings);
    this.#room.found(key, present);
    return verdict;
  }

  async #inheritedPullSecrets({
    metadata: { namespace },
    deployment,
    needs,
    serviceAccount: name,
  }: Replica): Promise<string[]> {
    if (deployment || !name || !needs.some(({ pullOnly }) => pullOnly)) return [];
    const account = await this.#context.client.get(serviceAccounts, { namespace, name });
    return account?.imagePullSecrets?.flatMap((secret) => secret.name ?? []) ?? [];
  }

  async #tell(replica: Replica, verdict: Verdict): Promise<Replica> {
    const { namespace, generation: observedGeneration } = replica.metadata;
    const finding = { type: ConditionType.referencedDataReady, ...verdict, observedGeneration };
    const status = { conditions: withFindings(replica.conditions, [finding], new Date()) };
    const options = { subresource: 'status', strategic: this.#replicas.kind.mergesConditions };
    const told = await this.#patch(replica, {}, { status }, options);
    this.#room.told(keyOf(replica));
    const before = conditionOf(replica)?.reason ?? 'none';
    if (before !== verdict.reason)
      this.#metrics.transitions.inc({ namespace, from_reason: before, to_reason: verdict.reason });
    return told;
  }

  async #open(replica: Replica, verdict: Verdict): Promise<void> {
    const spec = this.#replicas.kind.withGates(replica.otherGates.map((name) => ({ name })));
    await this.#patch(replica, {}, { spec });
    const waitedMs = Date.now() - Date.parse(replica.heldSince ?? '');
    if (!Number.isNaN(waitedMs))
      this.#metrics.waitSeconds.observe(
        { namespace: replica.metadata.namespace },
        Math.max(waitedMs, 0) / 1000,
      );
    await this.#record(replica, 'Normal', verdict);
  }

  /** Every write is tied to the version that was judged, so none can undo another controller's. */
  async #patch(
    replica: Replica,
    metadata: object,
    fields: object,
    options?: WriteOptions & { strategic?: boolean },
  ): Promise<Replica> {
    const { kind, cache } = this.#replicas;
    const patch = { metadata: { ...metadata, resourceVersion: replica.metadata.resourceVersion }, ...fields };
    const written = await this.#context.client.patch(kind.resource, replica.metadata, patch, options);
    cache.observe(written);
    return kind.view(written);
  }

  #record(replica: Replica, type: 'Normal' | 'Warning', { reason, message }: Verdict): Promise<void> {
    return recordEvent(this.#context.client, this.#context.scope, replica, { type, reason, message });
  }
}
