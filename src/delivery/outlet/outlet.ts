import { sameJson } from '../../api/canonical.ts';
import { type Blocker, Reason, worstOf } from '../../api/conditions.ts';
import { Label } from '../../api/keys.ts';
import { type KubeObject, keyOf } from '../../api/objects.ts';
import { workloadDeployments } from '../../api/resources.ts';
import { type SourceKind, tokenOf } from '../../api/sources.ts';
import type { CellReport, WorkloadDeployment } from '../../api/workload-deployment.ts';
import type { Address } from '../../kube/client.ts';
import { messageOf } from '../../kube/errors.ts';
import { Priority } from '../../runtime/queue.ts';
import type { Order } from '../fleet.ts';
import { CompanionMirror, type Site } from './companion-mirror.ts';
import { type DeploymentCopy, isWanted, planDeployment, recogniseDeployment } from './deployment-copy.ts';
import { Mirror } from './mirror.ts';
import { mappedName, RemoteNamespaces } from './remote-namespaces.ts';

export interface Progress {
  /** Tokens of the companions that have not landed. */
  readonly missing: string[];
  readonly blocker?: Blocker;
  readonly report?: CellReport;
}

/** Delivers a project's demand to one API server, a cell's or a hub's, with queues and caches of its own. */
export class Outlet {
  readonly deployments: Mirror<WorkloadDeployment, DeploymentCopy>;
  readonly namespaces: RemoteNamespaces;
  readonly #site: Site;
  readonly #companions: Record<SourceKind, CompanionMirror>;
  #synced = false;

  constructor(
    surroundings: Omit<Site, 'namespaces' | 'isLeaving'> & { notify(consumer: string | undefined): void },
  ) {
    const { remote, demand, notify } = surroundings;
    this.namespaces = new RemoteNamespaces(remote, demand.view);
    this.#site = { ...surroundings, namespaces: this.namespaces, isLeaving: (key) => this.#isLeaving(key) };
    this.#companions = {
      ConfigMap: new CompanionMirror('ConfigMap', this.#site),
      Secret: new CompanionMirror('Secret', this.#site),
    };
    this.deployments = new Mirror(remote, {
      resource: workloadDeployments,
      conflict: Reason.nameConflict,
      recognise: (object) => recogniseDeployment(remote.projectId, object),
      plan: (key, existing) =>
        planDeployment(remote.projectId, key.slice(0, key.indexOf('/')), this.#placed(key), existing),
      prepare: (namespace) => this.namespaces.prepare(namespace),
      changed: (key) => {
        const original = this.#originalKey(key);
        if (original) notify(original);
      },
    });
    this.namespaces.cache.onChange(({ metadata }, { current, previous }) => {
      if (
        !this.#synced ||
        sameJson(current?.metadata.labels?.[Label.accept], previous?.metadata.labels?.[Label.accept])
      )
        return;
      this.resync(metadata.name);
      notify(undefined);
    });
  }

  /** Whether the caches can be believed. Nothing is written before. */
  get synced(): boolean {
    return this.#synced;
  }

  /** Why a cache cannot follow the server, as when the CRDs or rights are missing there. */
  get failure(): string | undefined {
    const failure = [this.namespaces, ...this.#mirrors].map(({ cache }) => cache.failure).find(Boolean);
    return failure ? messageOf(failure) : undefined;
  }

  /** Resolves once synced, or when the scope ends. */
  async start(): Promise<void> {
    const { demand, remote } = this.#site;
    await Promise.all([this.namespaces, ...this.#mirrors].map(({ cache }) => cache.start()));
    if (remote.scope.signal.aborted) return;
    this.#synced = true;
    demand.subscribe(
      {
        companionChanged: (companion) => this.#companions[companion.kind].sync(companion),
        deploymentChanged: (deployment) => this.#queueDeployment(deployment),
        namespaceChanged: (namespace) => {
          this.namespaces.queue.add(mappedName(namespace));
          this.resync(namespace.metadata.name);
        },
      },
      remote.scope.signal,
    );
    this.resync();
    for (const { queue } of [this.namespaces, ...this.#mirrors]) queue.start();
  }

  /** Looks again at all that is here or should be, or at what one project namespace wants. Call it when `serves` changes. */
  resync(only?: string): void {
    const { demand } = this.#site;
    const matches = (namespace: string | undefined): boolean => only === undefined || namespace === only;
    for (const companion of demand.companions())
      if (matches(companion.namespace)) this.#companions[companion.kind].sync(companion);
    for (const deployment of demand.view.deployments.values())
      if (matches(deployment.metadata.namespace)) this.#queueDeployment(deployment);
    for (const { cache, queue } of this.#mirrors) {
      for (const copy of cache.values()) {
        const { namespace = '' } = copy.metadata;
        const origin = this.namespaces.origin(namespace)?.metadata.name;
        if (!origin || matches(origin)) queue.add(keyOf(copy), Priority.low);
      }
    }
  }

  progress(order: Order): Progress {
    const { destination, namespace } = order;
    const there = this.namespaceFor(order);
    const missing = order.sources.filter(({ kind, name }) =>
      this.#companions[kind].lacks(`${there}/${name}`, { kind, namespace, name }, order),
    );
    const problems = order.sources.map(({ kind, name }) =>
      this.#companions[kind].mirror.problem(`${there}/${name}`),
    );
    const key = this.deploymentKey(order);
    if ('city' in destination) {
      problems.push(this.deployments.problem(key));
    } else if (!this.namespaces.accepts(namespace)) {
      const message = `${this.#site.remote.name} has no namespace "${namespace}" labelled ${Label.accept}=true; ask its owner for one`;
      problems.push({ reason: Reason.namespaceNotAccepted, message });
    }
    return {
      missing: missing.map(tokenOf),
      blocker: worstOf(problems),
      report: this.deployments.cache.get(key)?.report,
    };
  }

  /** Whether the order's WorkloadDeployment, or a copy of its sources that nobody claims, is still here. */
  holds(order: Order): boolean {
    const there = this.namespaceFor(order);
    const key = this.deploymentKey(order);
    return (
      this.deployments.cache.get(key) !== undefined ||
      this.deployments.queue.has(key) ||
      order.sources.some(({ kind, name }) =>
        this.#companions[kind].remains(`${there}/${name}`, order.consumer),
      )
    );
  }

  /** `Kind namespace/name` of each WorkloadDeployment and companion that is here. */
  inventory(): string[] {
    return this.#mirrors
      .flatMap(({ kind, cache }) => [...cache.values()].map((copy) => `${kind} ${keyOf(copy)}`))
      .sort();
  }

  /** Hears of each WorkloadDeployment and companion that is deleted here. */
  onRemoval(listener: (kind: string, copy: KubeObject) => void): void {
    for (const { kind, cache } of this.#mirrors) {
      cache.onChange(
        (copy: KubeObject, { current }: { current?: KubeObject }) => current || listener(kind, copy),
      );
    }
  }

  /** Where a WorkloadDeployment's copy is, or would be. */
  addressOf({ metadata }: WorkloadDeployment): Address | undefined {
    const origin = this.#site.demand.view.namespace(metadata.namespace ?? '');
    return origin && { namespace: mappedName(origin), name: metadata.name };
  }

  get #mirrors(): (Outlet['deployments'] | CompanionMirror['mirror'])[] {
    return [this.deployments, this.#companions.ConfigMap.mirror, this.#companions.Secret.mirror];
  }

  /** Where an order's objects go. */
  namespaceFor({ namespace, destination }: Order): string {
    const origin = this.#site.demand.view.namespace(namespace);
    return origin && 'city' in destination ? mappedName(origin) : namespace;
  }

  /** The `keyOf` an order's WorkloadDeployment here. */
  deploymentKey(order: Order): string {
    return this.namespaceFor(order) + order.consumer.slice(order.namespace.length);
  }

  #queueDeployment(deployment: WorkloadDeployment): void {
    const address = this.addressOf(deployment);
    const key = address && keyOf({ metadata: address });
    if (key && (this.#placed(key) || this.deployments.cache.get(key) || this.deployments.queue.has(key)))
      this.deployments.queue.add(key);
  }

  #isLeaving(key: string): boolean {
    return !isWanted(this.#placed(key)) && this.deployments.cache.get(key) !== undefined;
  }

  #originalKey(key: string): string | undefined {
    const [namespace = '', name] = key.split('/');
    const origin = this.namespaces.origin(namespace);
    return origin && `${origin.metadata.name}/${name}`;
  }

  /** The project's WorkloadDeployment that belongs at a key here. */
  #placed(key: string): WorkloadDeployment | undefined {
    const { demand, serves } = this.#site;
    const original = demand.view.deployments.get(this.#originalKey(key) ?? '');
    const origin = demand.view.namespace(original?.metadata.namespace ?? '');
    return original && origin && serves({ city: original.spec.cityCode }, origin) ? original : undefined;
  }
}
