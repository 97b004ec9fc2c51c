import { sameJson } from '../../api/canonical.ts';
import { keyOf } from '../../api/objects.ts';
import { instances, serviceAccounts, workloadDeployments } from '../../api/resources.ts';
import type { WorkloadDeployment } from '../../api/workload-deployment.ts';
import { Priority, type Requeue, WorkQueue } from '../../runtime/queue.ts';
import type { CellContext } from '../deployments.ts';
import { dataConditionOf, deploymentKeyOf, type Replica, type Replicas } from '../replicas/replica.ts';
import type { Companions } from './companions.ts';
import { demandOf, judge, type Verdict } from './decision.ts';
import { WaitingRoom } from './waiting-room.ts';
import { GateWriter } from './writer.ts';

/** While companions trickle in, the list of missing ones is rewritten no more often than this. */
const RETELL_MS = 1000;

/** Without the gate, only a condition that still complains needs care. */
function needsCare(replica: Replica | undefined): replica is Replica {
  if (!replica || replica.metadata.deletionTimestamp) return false;
  return replica.held || (dataConditionOf(replica)?.status ?? 'True') !== 'True';
}

/** An Instance comes to the gate when it is created, and again with each update. */
function hasJustArrived(replica: Replica): boolean {
  const { status, observedGeneration } = dataConditionOf(replica) ?? {};
  const passedBefore = status === 'True' && observedGeneration !== replica.metadata.generation;
  return replica.held && (replica.heldSince === undefined || passedBefore);
}

/** Keeps the `ReferencedDataReady` condition of one kind of replica, and opens its gate. */
export class GateController {
  readonly #context: CellContext;
  readonly #replicas: Replicas;
  readonly #companions: Companions;
  readonly #room: WaitingRoom;
  readonly #writer: GateWriter;
  readonly #queue: WorkQueue;

  constructor(context: CellContext, replicas: Replicas, companions: Companions) {
    const { scope, deployments } = context;
    this.#context = context;
    this.#replicas = replicas;
    this.#companions = companions;
    this.#room = new WaitingRoom(scope);
    this.#writer = new GateWriter(context, replicas);
    this.#queue = new WorkQueue({ name: 'gate', concurrency: 8 }, scope, (key) => this.#reconcile(key));
    replicas.cache.onChange((replica, { current, previous }) => {
      if (needsCare(current) || needsCare(previous)) this.#queue.add(keyOf(replica));
    });
    companions.onChange((namespace, token) => {
      for (const key of this.#room.waitingFor(namespace, token)) this.#queue.add(key, Priority.urgent);
    });
    deployments.onChange((deployment) => {
      for (const replica of replicas.of(deployment).filter(needsCare)) this.#queue.add(keyOf(replica));
    });
  }

  /** Call once the caches have synced. */
  start(): void {
    this.#queue.start();
  }

  async #reconcile(key: string): Promise<Requeue | undefined> {
    const cached = this.#replicas.cache.get(key);
    if (!needsCare(cached)) return void this.#room.leave(key);
    let replica = hasJustArrived(cached) ? await this.#writer.startWait(cached) : cached;
    const verdict = await this.#decide(replica);
    const { status, reason, message, observedGeneration } = dataConditionOf(replica) ?? {};
    const opens = verdict.status === 'True';
    if (
      observedGeneration !== replica.metadata.generation ||
      !sameJson({ status, reason, message }, verdict)
    ) {
      const quietMs = RETELL_MS - this.#room.msSinceTold(key);
      if (!opens && reason === verdict.reason && quietMs > 0) return { requeueAfterMs: quietMs };
      replica = await this.#writer.tell(replica, verdict);
      this.#room.told(key);
    }
    if (opens && replica.held) await this.#writer.open(replica, verdict);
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
    const tokens = awaited.map(({ token }) => token);
    // Enter before looking, so that a companion which lands in between is not missed.
    this.#room.enter(key, namespace, tokens);
    if (hold) return hold;
    const holdings = await Promise.all(awaited.map((one) => this.#companions.holding(namespace, one)));
    const { verdict, present } = judge(awaited, holdings);
    this.#room.found(key, present);
    return verdict;
  }

  async #inheritedPullSecrets({ metadata, deployment, needs, serviceAccount }: Replica): Promise<string[]> {
    if (deployment || !serviceAccount || !needs.some(({ pullOnly }) => pullOnly)) return [];
    const at = { namespace: metadata.namespace, name: serviceAccount };
    const account = await this.#context.client.get(serviceAccounts, at);
    return account?.imagePullSecrets?.flatMap(({ name }) => name ?? []) ?? [];
  }
}
