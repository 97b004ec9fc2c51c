import { canonicalJson } from '../../api/canonical.ts';
import { type Blocker, findCondition, Reason, worstOf } from '../../api/conditions.ts';
import { Label } from '../../api/keys.ts';
import { type KarmadaCluster, karmadaClusters, workloadDeployments } from '../../api/resources.ts';
import { tokenOf } from '../../api/sources.ts';
import { KubeClient } from '../../kube/client.ts';
import type { Credentials } from '../../kube/credentials.ts';
import { messageOf } from '../../kube/errors.ts';
import type { Destination } from '../../resolver/ports.ts';
import { Informer } from '../../runtime/informer.ts';
import type { Order, Runner, Standing } from '../fleet.ts';
import { Outlet } from '../outlet/outlet.ts';
import { probe } from '../probe.ts';
import type { ProjectView } from '../project-view.ts';
import { RemoteFleet } from '../remote-fleet.ts';
import { Bindings } from './bindings.ts';
import type { MemberStatus, ResourceBinding } from './resources.ts';
import { Routes } from './routes.ts';

const HUB = 'hub';

/** Writes to a Karmada hub. Deployments go to their city by policy, and companions follow as their dependencies. */
export class KarmadaFleet extends RemoteFleet {
  readonly #credentials: Credentials;
  readonly #outlet: Outlet;
  readonly #clusters: Informer<KarmadaCluster>;
  readonly #bindings: Bindings;
  readonly #routes: Routes;
  #synced = false;
  #outage: string | undefined;

  constructor(view: ProjectView, credentials: Credentials) {
    super(view);
    const { scope, id: projectId } = view;
    const client = new KubeClient(credentials, { signal: scope.signal, connections: 48 });
    const remote = { name: 'the hub', projectId, client, scope };
    this.#credentials = credentials;
    // A city without a member is Karmada's to wait for. Deleting by our view of its members would race its own.
    this.#outlet = new Outlet({
      remote,
      demand: this.demand,
      notify: this.notify,
      runsPods: false,
      serves: (destination) => 'city' in destination,
    });
    this.#clusters = new Informer<KarmadaCluster>(client, karmadaClusters, scope, {
      transform: ({ metadata, status }) => ({ metadata, status: { conditions: status?.conditions } }),
    });
    this.#bindings = new Bindings(remote, this.#outlet);
    this.#routes = new Routes({
      remote,
      view,
      outlet: this.#outlet,
      clusters: this.#clusters,
      bindings: this.#bindings,
      notify: this.notify,
    });
    this.#clusters.onChange((_cluster, { current, previous }) => {
      if (placementOf(current) !== placementOf(previous)) this.notify(undefined);
    });
    this.#bindings.cache.onChange((binding) => this.#notifyUsersOf(binding));
  }

  /** Resolves at once: a hub that is down must not keep the project from saying so. */
  async start(): Promise<void> {
    const caches = [this.#clusters, this.#bindings.cache, ...this.#routes.mirrors.map(({ cache }) => cache)];
    void probe(this.#credentials, this.demand.view, ({ failure }) => {
      const stuck = this.#synced
        ? undefined
        : (this.#outlet.failure ?? caches.find((cache) => cache.failure)?.failure);
      const outage = failure ?? (stuck === undefined ? undefined : messageOf(stuck));
      if ((outage === undefined) === (this.#outage === undefined)) return;
      this.#outage = outage;
      this.notify(undefined);
    });
    void Promise.all([this.#outlet.start(), ...caches.map((cache) => cache.start())]).then(() => {
      this.#synced = true;
      for (const { queue } of [this.#bindings, ...this.#routes.mirrors]) queue.start();
      this.notify(undefined);
    });
  }

  standings(order: Order): Standing[] {
    const { destination, consumer } = order;
    const outage = this.#outage && {
      reason: Reason.cellUnreachable,
      message: `the Karmada hub is unreachable: ${this.#outage}`,
    };
    if (!this.#synced) {
      const known = this.demand.view.deployments.get(consumer)?.status?.cells?.map(({ name }) => name) ?? [];
      return (known.length > 0 ? known : [HUB]).map((name) =>
        outage ? { name, live: false, blocker: outage } : { name },
      );
    }
    const onHub = this.#outlet.progress(order);
    const namespace = this.#outlet.namespaceFor(order);
    const routing = 'city' in destination ? this.#routes.problem(namespace, destination.city) : undefined;
    return this.#members(destination).map((cluster) => {
      const { name } = cluster.metadata;
      const copies = order.sources.map((source) => ({
        source,
        member: this.#bindings.inMember(source.kind, `${namespace}/${source.name}`, name),
      }));
      const missing = copies
        .filter(({ source, member }) => !member?.applied || onHub.missing.includes(tokenOf(source)))
        .map(({ source }) => tokenOf(source));
      const deployment = this.#bindings.inMember(
        workloadDeployments.kind,
        this.#outlet.deploymentKey(order),
        name,
      );
      const down =
        outage ||
        (isReady(cluster)
          ? undefined
          : { reason: Reason.cellUnreachable, message: `Karmada says that cluster "${name}" is not ready` });
      const refusals = [
        refusalBy(deployment, 'the WorkloadDeployment', Reason.nameConflict),
        ...copies.map(({ source, member }) =>
          refusalBy(member, `${source.kind} "${source.name}"`, Reason.companionConflict),
        ),
      ];
      return {
        name,
        live: !down,
        missing: missing.length > 0 ? missing : undefined,
        blocker: worstOf([down, onHub.blocker, routing, ...refusals]),
        report: deployment?.status?.report,
      };
    });
  }

  leftovers(order: Order): string[] {
    const bound = this.#bindings.of(workloadDeployments.kind, this.#outlet.deploymentKey(order));
    return !this.#synced || bound || this.#outlet.holds(order) ? [HUB] : [];
  }

  /** The project has no credential for a member. */
  runners(): Runner[] {
    return [];
  }

  #members(destination: Destination): KarmadaCluster[] {
    return [...this.#clusters.values()]
      .filter(
        ({ metadata }) =>
          'city' in destination &&
          metadata.labels?.[Label.city] === destination.city &&
          !metadata.deletionTimestamp,
      )
      .sort((a, b) => (a.metadata.name < b.metadata.name ? -1 : 1));
  }

  #notifyUsersOf({ metadata, spec: { resource } }: ResourceBinding): void {
    const namespace = this.#outlet.namespaces.origin(metadata.namespace ?? '')?.metadata.name;
    if (!namespace) return;
    const { kind, name } = resource;
    const users =
      kind === 'ConfigMap' || kind === 'Secret'
        ? this.demand.companion({ kind, namespace, name })?.claims.keys()
        : [`${namespace}/${name}`];
    for (const consumer of users ?? []) this.notify(consumer);
  }
}

function isReady(cluster: KarmadaCluster): boolean {
  return findCondition(cluster.status, 'Ready')?.status === 'True';
}

function placementOf(cluster: KarmadaCluster | undefined): string {
  return canonicalJson(
    cluster && [cluster.metadata.labels?.[Label.city], cluster.metadata.deletionTimestamp, isReady(cluster)],
  );
}

/** Karmada's message can quote the object, so it is classified and never passed on. */
function refusalBy(member: MemberStatus | undefined, what: string, conflict: string): Blocker | undefined {
  if (!member?.appliedMessage || member.applied) return undefined;
  const where = `cluster "${member.clusterName}"`;
  return /already exists/.test(member.appliedMessage)
    ? {
        reason: conflict,
        message: `${where} already has ${what}, which Karmada did not make; remove it or use another name`,
      }
    : {
        reason: Reason.deliveryFailed,
        message: `Karmada could not apply ${what} to ${where}; see its ResourceBinding on the hub`,
      };
}
