import { ConditionType, timestamp, withFindings } from '../../api/conditions.ts';
import { Annotation } from '../../api/keys.ts';
import type { KubeObject } from '../../api/objects.ts';
import { recordEvent } from '../../runtime/events.ts';
import { Writer } from '../../runtime/writer.ts';
import type { CellContext } from '../deployments.ts';
import { gateMetrics } from '../metrics.ts';
import { dataConditionOf, type Replica, type ReplicaKind, type Replicas } from '../replicas/replica.ts';
import type { Verdict } from './decision.ts';

/** The gate's writes. Each is tied to the version that was judged, so none can undo another controller's. */
export class GateWriter {
  readonly #context: CellContext;
  readonly #kind: ReplicaKind;
  readonly #writer: Writer<KubeObject>;
  readonly #metrics: ReturnType<typeof gateMetrics>;

  constructor(context: CellContext, { kind, cache }: Replicas) {
    this.#context = context;
    this.#kind = kind;
    this.#writer = new Writer(context.client, kind.resource, cache);
    this.#metrics = gateMetrics(context.scope.registry);
  }

  async startWait(replica: Replica): Promise<Replica> {
    const annotations = { [Annotation.gateStart]: timestamp(new Date()) };
    return this.#kind.view(await this.#writer.patch(replica, { metadata: { annotations } }));
  }

  /** Saves the verdict as the condition. A new reason to refuse is also an event. */
  async tell(replica: Replica, verdict: Verdict): Promise<Replica> {
    const { namespace, generation: observedGeneration } = replica.metadata;
    const finding = { type: ConditionType.referencedDataReady, ...verdict, observedGeneration };
    const status = { conditions: withFindings(replica.conditions, [finding], new Date()) };
    const options = { subresource: 'status', strategic: this.#kind.mergesConditions };
    const told = this.#kind.view(await this.#writer.patch(replica, { status }, options));
    const before = dataConditionOf(replica)?.reason ?? 'none';
    if (before !== verdict.reason) {
      this.#metrics.transitions.inc({ namespace, from_reason: before, to_reason: verdict.reason });
      if (verdict.status === 'False') await this.#record(told, 'Warning', verdict);
    }
    return told;
  }

  async open(replica: Replica, verdict: Verdict): Promise<void> {
    const { metadata, otherGates, heldSince = '' } = replica;
    await this.#writer.patch(replica, { spec: this.#kind.withGates(otherGates.map((name) => ({ name }))) });
    const waitedMs = Math.max(Date.now() - Date.parse(heldSince), 0) || 0;
    this.#metrics.waitSeconds.observe({ namespace: metadata.namespace }, waitedMs / 1000);
    await this.#record(replica, 'Normal', verdict);
  }

  #record(replica: Replica, type: 'Normal' | 'Warning', { reason, message }: Verdict): Promise<void> {
    return recordEvent(this.#context.client, this.#context.scope, replica, { type, reason, message });
  }
}
