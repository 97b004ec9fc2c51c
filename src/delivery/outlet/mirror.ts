import { type Blocker, Reason } from '../../api/conditions.ts';
import { Label } from '../../api/keys.ts';
import { type KubeObject, keyOf } from '../../api/objects.ts';
import type { ApiResource } from '../../api/resources.ts';
import type { KubeClient } from '../../kube/client.ts';
import { ApiError } from '../../kube/errors.ts';
import { Informer } from '../../runtime/informer.ts';
import { Priority, type Requeue, WorkQueue } from '../../runtime/queue.ts';
import type { Scope } from '../../runtime/scope.ts';
import { deliveryMetrics } from '../metrics.ts';

/** What to do about one object. `write` creates or replaces it, and `recreate` deletes it first. */
export type Step<T> = ({ write: T; recreate?: boolean } | { delete: true } | { keep: true }) &
  Partial<Requeue>;

export interface Remote {
  readonly name: string;
  readonly projectId: string;
  readonly client: KubeClient;
  readonly scope: Scope;
}

export interface MirrorRules<T, S> {
  readonly resource: ApiResource<T>;
  /** Confines the mirror to one namespace. */
  readonly namespace?: string;
  /** The reason to give when another owner's object has the name. */
  readonly conflict: string;
  /** What to remember of an object that this project made. Undefined for any other object. */
  recognise(object: T): S | undefined;
  plan(key: string, existing: S | undefined): Step<T> | Promise<Step<T>>;
  /** Runs before a create. */
  prepare?(namespace: string): Promise<void>;
  /** The object changed on the remote cluster, or its `problem` did. */
  changed?(key: string, cause: 'object' | 'problem'): void;
}

/** A delivery cannot go on until someone acts. */
export class Obstacle extends Error {
  readonly reason: string;

  constructor({ reason, message }: Blocker) {
    super(message);
    this.reason = reason;
  }
}

/** Nothing tells us when another owner's object goes away, so we look again. */
const RECHECK_MS = 3000;

/**
 * Keeps this project's objects of one kind on a remote cluster as planned: it creates, repairs and sweeps
 * them. It writes only under preconditions, and never to an object that it does not recognise.
 */
export class Mirror<T extends KubeObject, S extends KubeObject> {
  readonly kind: string;
  readonly cache: Informer<T, S>;
  readonly queue: WorkQueue;
  readonly #remote: Remote;
  readonly #rules: MirrorRules<T, S>;
  readonly #problems = new Map<string, Blocker>();
  /** Keys whose last write failed. The cache may be wrong about them, so they are read afresh. */
  readonly #doubted = new Set<string>();

  constructor(remote: Remote, rules: MirrorRules<T, S>) {
    this.kind = rules.resource.kind;
    this.#remote = remote;
    this.#rules = rules;
    this.cache = new Informer(remote.client, rules.resource, remote.scope, {
      namespace: rules.namespace,
      labelSelector: `${Label.project}=${remote.projectId}`,
      transform: rules.recognise,
    });
    this.queue = new WorkQueue(
      { name: `deliver-${rules.resource.plural}`, concurrency: 8, maxBackoffMs: 5000 },
      remote.scope,
      (key) => this.#reconcile(key),
    );
    this.cache.onChange((object, { current }) => {
      this.queue.add(keyOf(object), current ? Priority.low : Priority.normal);
      rules.changed?.(keyOf(object), 'object');
    });
  }

  /** Why the object is not as planned, if the remote cluster said. */
  problem(key: string): Blocker | undefined {
    return this.#problems.get(key);
  }

  async #reconcile(key: string): Promise<Requeue | undefined> {
    try {
      const { requeueAfterMs } = await this.#converge(key);
      this.#doubted.delete(key);
      this.#setProblem(key, undefined);
      return requeueAfterMs === undefined ? undefined : { requeueAfterMs };
    } catch (error) {
      this.#doubted.add(key);
      if (error instanceof Obstacle) {
        this.#setProblem(key, { reason: error.reason, message: error.message });
        return { requeueAfterMs: RECHECK_MS };
      }
      if (error instanceof ApiError && error.code < 500 && ![404, 409, 429].includes(error.code)) {
        this.#setProblem(key, {
          reason: Reason.deliveryFailed,
          message: `${this.#remote.name} refused ${this.#describe(key)}: ${error.message}`,
        });
      }
      throw error;
    }
  }

  async #converge(key: string): Promise<Step<T>> {
    const { client, name: cluster } = this.#remote;
    const { resource, recognise, plan, prepare, conflict } = this.#rules;
    const [namespace = '', name = ''] = key.split('/');
    let existing = this.cache.get(key);
    let foreign = false;
    if (this.#doubted.has(key)) {
      const found = await client.get(resource, { namespace, name });
      existing = found && recognise(found);
      foreign = found !== undefined && existing === undefined;
    }
    const step = await plan(key, existing);
    if (existing && ('delete' in step || ('write' in step && step.recreate))) {
      if (!existing.metadata.deletionTimestamp)
        await this.#count('delete', client.delete(resource, existing.metadata));
      existing = undefined;
    }
    if (!('write' in step)) return step;
    if (foreign) {
      throw new Obstacle({
        reason: conflict,
        message: `${cluster} already has a ${this.#describe(key)} in namespace "${namespace}" that this project did not make; remove it or use another name`,
      });
    }
    if (existing) {
      const { uid, resourceVersion, finalizers, ownerReferences } = existing.metadata;
      const metadata = { ...step.write.metadata, uid, resourceVersion, finalizers, ownerReferences };
      this.cache.observe(await this.#count('update', client.replace(resource, { ...step.write, metadata })));
    } else {
      await prepare?.(namespace);
      this.cache.observe(await this.#count('create', client.create(resource, step.write)));
    }
    return step;
  }

  async #count<R>(action: string, write: Promise<R>): Promise<R> {
    const result = await write;
    deliveryMetrics(this.#remote.scope.registry).writes.inc({ kind: this.kind, action });
    return result;
  }

  #describe(key: string): string {
    return `${this.kind} "${key.slice(key.indexOf('/') + 1)}"`;
  }

  #setProblem(key: string, problem: Blocker | undefined): void {
    if (this.#problems.get(key)?.message === problem?.message) return;
    if (problem) {
      this.#problems.set(key, problem);
      deliveryMetrics(this.#remote.scope.registry).failures.inc({ reason: problem.reason });
      this.#remote.scope.log.warn({ key, reason: problem.reason }, problem.message);
    } else {
      this.#problems.delete(key);
    }
    this.#rules.changed?.(key, 'problem');
  }
}
