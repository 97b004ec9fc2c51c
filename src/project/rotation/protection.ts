import { sameJson } from '../../api/canonical.ts';
import { Finalizer } from '../../api/keys.ts';
import { heldByRecord } from '../../api/records.ts';
import { sourceResources } from '../../api/resources.ts';
import {
  parseSourceKey,
  SOURCE_KINDS,
  type SourceId,
  type SourceName,
  type SourceObject,
  sourceKey,
} from '../../api/sources.ts';
import type { ProjectView } from '../../delivery/project-view.ts';
import { isTrusted } from '../../references/trusted.ts';
import { Multimap } from '../../runtime/multimap.ts';
import { Priority, type Requeue, WorkQueue } from '../../runtime/queue.ts';
import { Writer } from '../../runtime/writer.ts';

/** A workload that protects its sources. */
export interface Holder {
  readonly namespace: string;
  /** What it is known to use. */
  readonly sources: readonly SourceName[];
  /** Whether it provably has no use left for a source that it once held. */
  hasMovedOn(source: SourceId): Promise<boolean>;
}

const RECHECK_MS = 2000;

/**
 * Holds `refgate.dev/in-use` on the sources of workloads that opted in. Each source lists its holders beside
 * the finalizer, so whichever way a workload goes (A→B→C, or back), it owes each old source a proof.
 */
export class SourceProtection {
  readonly #view: ProjectView;
  readonly #queue: WorkQueue;
  readonly #holders = new Map<string, Holder & { keys: string[] }>();
  /** Source key → the holders that use it now. */
  readonly #users = new Multimap<string, string>();

  constructor(view: ProjectView) {
    this.#view = view;
    this.#queue = new WorkQueue({ name: 'protection', concurrency: 4 }, view.scope, (key) =>
      this.#reconcile(key),
    );
    for (const kind of SOURCE_KINDS) {
      view.sources[kind].onChange((source) => this.#consider(kind, source));
    }
    view.namespaces.onChange(({ metadata: { name, deletionTimestamp } }, { previous }) => {
      if (!deletionTimestamp || previous?.metadata.deletionTimestamp) return;
      for (const [id, { namespace }] of this.#holders) if (namespace === name) this.#queueHeldBy(id);
    });
  }

  /** Call once every live workload has said what it holds: from then on, a finalizer without a holder is removed. */
  start(): void {
    for (const kind of SOURCE_KINDS)
      for (const source of this.#view.sources[kind].values()) this.#consider(kind, source);
    this.#queue.start();
  }

  hold(id: string, holder: Holder): void {
    const { namespace } = holder;
    // Using a trusted source needs no right, so it must not give the power to block its deletion.
    const own = holder.sources.filter(
      (source) => !isTrusted(source, namespace, this.#view.config.trustedSources),
    );
    const keys = own.map(({ kind, name }) => sourceKey({ kind, namespace, name }));
    if (!sameJson(keys, this.#holders.get(id)?.keys)) {
      this.release(id);
      for (const key of keys) {
        this.#users.add(key, id);
        this.#queue.add(key);
      }
    }
    this.#holders.set(id, { ...holder, keys });
  }

  /** The workload is gone, or has opted out. */
  release(id: string): void {
    const holder = this.#holders.get(id);
    if (!holder) return;
    this.#holders.delete(id);
    for (const key of holder.keys) this.#users.delete(key, id);
    this.#queueHeldBy(id);
  }

  #queueHeldBy(id: string): void {
    for (const kind of SOURCE_KINDS)
      for (const source of this.#view.sources[kind].byIndex('holder', id)) this.#consider(kind, source);
  }

  #consider(kind: SourceId['kind'], { metadata: { namespace = '', name, finalizers } }: SourceObject): void {
    const key = sourceKey({ kind, namespace, name });
    if (finalizers?.includes(Finalizer.inUse) || this.#users.get(key).size > 0)
      this.#queue.add(key, Priority.normal);
  }

  async #reconcile(key: string): Promise<Requeue | undefined> {
    const id = parseSourceKey(key);
    const source = this.#view.source(id);
    if (!source) return;
    const { finalizers = [], deletionTimestamp } = source.metadata;
    const held = finalizers.includes(Finalizer.inUse);
    // Kubernetes accepts no new finalizer on an object that is being deleted.
    if (deletionTimestamp && !held) return;

    const doomed = this.#view.namespace(id.namespace)?.metadata.deletionTimestamp !== undefined;
    const owing = held && !doomed ? await this.#owing(id, source) : [];
    const holders = doomed ? [] : [...new Set([...this.#users.get(key), ...owing])].sort();
    if (holders.length > 0 !== held || !sameJson(holders, heldByRecord.read(source) ?? [])) {
      const others = finalizers.filter((finalizer) => finalizer !== Finalizer.inUse);
      const metadata = {
        finalizers: holders.length === 0 ? others : held ? finalizers : [...others, Finalizer.inUse],
        annotations: { [heldByRecord.key]: holders.length > 0 ? heldByRecord.format(holders) : null },
      };
      await new Writer(this.#view.client, sourceResources[id.kind], this.#view.sources[id.kind]).patch(
        source,
        { metadata },
        { fieldManager: 'refgate-protection' },
      );
    }
    return owing.length > 0 ? { requeueAfterMs: RECHECK_MS } : undefined;
  }

  /** The former users that have not proved that they moved on. If the list was lost, any holder in the namespace may be one. */
  async #owing(id: SourceId, source: SourceObject): Promise<string[]> {
    const recorded = heldByRecord.read(source) ?? [...this.#holders.keys()];
    const owing: string[] = [];
    for (const name of recorded) {
      const holder = this.#holders.get(name);
      if (holder?.namespace !== id.namespace) continue;
      if (!this.#users.get(sourceKey(id)).has(name) && !(await holder.hasMovedOn(id))) owing.push(name);
    }
    return owing;
  }
}
