import { canonicalJson } from '../../api/canonical.ts';
import { Annotation } from '../../api/keys.ts';
import { type KubeObject, keyOf, optedIn } from '../../api/objects.ts';
import type { ApiResource } from '../../api/resources.ts';
import type { SourceId, SourceName } from '../../api/sources.ts';
import { hasLanded, type Order } from '../../delivery/fleet.ts';
import { isFinished } from '../../readiness/job.ts';
import type { WorkloadKind } from '../../references/kinds.ts';
import type { Consumer } from '../../resolver/resolver.ts';
import { type Happening, recordEvent } from '../../runtime/events.ts';
import { Informer } from '../../runtime/informer.ts';
import { Priority, WorkQueue } from '../../runtime/queue.ts';
import { Writer } from '../../runtime/writer.ts';
import { type Collaborators, STATUS_DELAY_MS } from '../collaborators.ts';
import { hasMovedOnHere } from './moved-on.ts';
import { deliveryOutcome } from './outcome.ts';
import { Roller } from './roller.ts';
import { asksForAnything, consumerId, type Subject, subjectOf } from './subject.ts';

interface Memory {
  /** The spec and annotations that were last resolved. */
  resolved?: string;
  /** The last outcome that was reported. */
  outcome?: string;
  /** It was there when we started, so a delivery that is found complete is old news. */
  inherited?: boolean;
}

/** Serves the `refgate.dev/` annotations of one native or configured kind: data-only delivery, rolls and protection. */
export class NativeController {
  readonly #with: Collaborators;
  readonly #kind: WorkloadKind;
  readonly #resource: ApiResource;
  readonly #objects: Informer<KubeObject>;
  readonly #roller: Roller;
  /** Keyed by consumer id. */
  readonly #queue: WorkQueue;
  readonly #memories = new Map<string, Memory>();

  constructor(collaborators: Collaborators, kind: WorkloadKind, resource: ApiResource) {
    const { view, resolver, fleet } = collaborators;
    this.#with = collaborators;
    this.#kind = kind;
    this.#resource = resource;
    this.#objects = new Informer(view.client, resource, view.scope, {
      transform: (object) =>
        asksForAnything(object) || object.metadata.annotations?.[Annotation.observedInput]
          ? object
          : undefined,
      indexes: { namespace: ({ metadata }) => [metadata.namespace ?? ''] },
    });
    this.#roller = new Roller(collaborators, new Writer(view.client, resource, this.#objects));
    this.#queue = new WorkQueue({ name: kind.plural, concurrency: 8 }, view.scope, (id) =>
      this.#reconcile(id),
    );
    this.#objects.onChange((object) => this.#queue.add(consumerId(kind, object)));
    resolver.onChange(({ consumers }) => this.#soon(consumers));
    fleet.onChange((consumer) => this.#soon(consumer ? [consumer] : this.#memories.keys()));
    view.namespaces.onChange(({ metadata }) =>
      this.#soon(this.#objects.byIndex('namespace', metadata.name).map((object) => consumerId(kind, object))),
    );
  }

  /** Syncs, and makes the claims of every live workload. */
  async claimAll(): Promise<void> {
    await this.#objects.start();
    for (const object of this.#objects.values()) {
      this.#memories.set(consumerId(this.#kind, object), { inherited: true });
      if (!object.metadata.deletionTimestamp) this.#claim(object);
    }
  }

  start(): void {
    this.#queue.start();
  }

  #soon(ids: Iterable<string>): void {
    for (const id of ids) if (this.#memories.has(id)) this.#queue.addAfter(id, STATUS_DELAY_MS, Priority.low);
  }

  #claim(object: KubeObject): Subject {
    const { view, resolver, fleet, protection } = this.#with;
    const subject = subjectOf(
      this.#kind,
      object,
      view.namespace(object.metadata.namespace ?? ''),
      view.config,
    );
    const { consumer } = subject;
    fleet.place(consumer.id, consumer.destination);
    if (consumer.destination || this.#follows(object)) resolver.claim(consumer);
    else resolver.release(consumer.id);
    if (optedIn(object, Annotation.protectSources)) {
      const sources = isFinished(object) ? [] : consumer.references;
      protection.hold(consumer.id, {
        namespace: consumer.namespace,
        sources,
        hasMovedOn: (source) => this.#hasMovedOn(object, consumer, source),
      });
    } else {
      protection.release(consumer.id);
    }
    return subject;
  }

  #follows(object: KubeObject): boolean {
    return this.#kind.rolls && optedIn(object, Annotation.rollOnChange);
  }

  async #reconcile(id: string): Promise<undefined> {
    const { view, resolver, fleet } = this.#with;
    const [namespace = '', , name = ''] = id.split('/');
    const object = this.#objects.get(keyOf({ metadata: { namespace, name } }));
    if (!object || object.metadata.deletionTimestamp) return this.#release(id);
    const memory = this.#memories.get(id) ?? {};
    this.#memories.set(id, memory);

    const { uid, generation, annotations } = object.metadata;
    const revision = canonicalJson([uid, generation, annotations?.[Annotation.cells]]);
    const fresh = memory.resolved !== revision;
    // The write may have passed unchecked because of a mode label that the cache does not show yet.
    if (fresh && annotations?.[Annotation.cells] !== undefined) await view.catchUpWith(namespace);
    const { consumer, refusal } = this.#claim(object);
    const follows = this.#follows(object);
    if (!follows) await this.#roller.unfollow(id, this.#kind.rolls ? object : undefined);
    if (refusal) await this.#report(object, memory, { type: 'Warning', ...refusal });
    if (!consumer.destination && !follows) return;

    const resolution = await resolver.resolve(consumer, { fresh });
    memory.resolved = revision;
    const order = orderOf(
      consumer,
      resolution.outcomes.filter(({ source }) => source).map(({ reference }) => reference),
    );
    if (order) {
      const standings = fleet.standings(order);
      if (standings.some((standing) => standing.live !== undefined && standing.missing))
        memory.inherited = false;
      await this.#report(object, memory, deliveryOutcome(resolution, standings));
    }
    if (!follows) return;
    const landed = (): boolean => !order || hasLanded(fleet.standings({ ...order, latest: true }));
    await this.#roller.follow(id, object, resolution, { landed, wake: () => this.#queue.add(id) });
  }

  async #release(id: string): Promise<undefined> {
    const { resolver, fleet, protection } = this.#with;
    fleet.place(id, undefined);
    resolver.release(id);
    protection.release(id);
    this.#memories.delete(id);
    await this.#roller.unfollow(id, undefined);
  }

  async #report(object: KubeObject, memory: Memory, happening: Happening | undefined): Promise<void> {
    if (!happening || happening.message === memory.outcome) return;
    const news = happening.type === 'Warning' || !memory.inherited;
    Object.assign(memory, { outcome: happening.message, inherited: false });
    if (news) await recordEvent(this.#with.view.client, this.#with.view.scope, object, happening);
  }

  /** On a cell, a copy stays for as long as a Pod there uses it. */
  async #hasMovedOn(object: KubeObject, consumer: Consumer, source: SourceId): Promise<boolean> {
    const { view, fleet } = this.#with;
    const order = orderOf(consumer, [source]);
    if (order && (fleet.leftovers(order).length > 0 || !fleet.standings(order).every(({ live }) => live)))
      return false;
    return hasMovedOnHere(view.client, this.#kind, this.#resource, object, source);
  }
}

function orderOf(
  { id, namespace, destination }: Consumer,
  sources: readonly SourceName[],
): Order | undefined {
  return destination && { consumer: id, namespace, destination, sources };
}
