import type { Cell } from '../../api/cell.ts';
import { cellConfigName } from '../../api/cell-config.ts';
import { type Blocker, Reason } from '../../api/conditions.ts';
import { CELL_NAMESPACE, Label } from '../../api/keys.ts';
import type { ConfigMap, Namespace } from '../../api/objects.ts';
import { configMaps, namespaces } from '../../api/resources.ts';
import { selects } from '../../api/selectors.ts';
import { KubeClient } from '../../kube/client.ts';
import type { Credentials } from '../../kube/credentials.ts';
import { messageOf } from '../../kube/errors.ts';
import type { Destination } from '../../resolver/ports.ts';
import { childScope, pause, type Scope } from '../../runtime/scope.ts';
import type { Demand } from '../outlet/demand.ts';
import { Mirror } from '../outlet/mirror.ts';
import { Outlet } from '../outlet/outlet.ts';
import { type Health, probe } from '../probe.ts';
import { planConfig } from '../published-config.ts';

export interface ConnectionOptions {
  readonly cell: Cell;
  readonly credentials: Credentials;
  readonly demand: Demand;
  /** The name of another Cell that already delivers to the cluster with this id. */
  rival(clusterId: string): string | undefined;
  notify(consumer: string | undefined): void;
  /** Called about once a second. */
  probed(): void;
}

export function cellServes(
  { metadata, spec }: Cell,
  destination: Destination,
  namespace: Namespace,
): boolean {
  if (metadata.deletionTimestamp || !selects(spec.namespaceSelector, namespace.metadata.labels)) return false;
  return 'city' in destination
    ? metadata.labels?.[Label.city] === destination.city
    : selects(destination.cells, metadata.labels);
}

/** One Cell under one credential: its delivery, its published config and its health. */
export class Connection {
  readonly client: KubeClient;
  readonly outlet: Outlet;
  readonly #options: ConnectionOptions;
  readonly #scope: Scope & { stop(): void };
  readonly #config: Mirror<ConfigMap, ConfigMap>;
  readonly #configKey: string;
  #cell: Cell;
  #clusterId: string | undefined;
  #health: Health | undefined;
  #refusal: string | undefined;

  constructor(options: ConnectionOptions) {
    const { cell, credentials, demand, notify } = options;
    const { id: projectId, scope: parent } = demand.view;
    const scope = childScope(parent, { cell: cell.metadata.name });
    this.#options = options;
    this.#cell = cell;
    this.#scope = scope;
    this.client = new KubeClient(credentials, { signal: scope.signal, connections: 48 });
    const remote = { name: `cell "${cell.metadata.name}"`, projectId, client: this.client, scope };
    this.outlet = new Outlet({
      remote,
      demand,
      notify,
      runsPods: true,
      serves: (destination, namespace) => cellServes(this.#cell, destination, namespace),
    });
    this.#configKey = `${CELL_NAMESPACE}/${cellConfigName(projectId)}`;
    this.#config = new Mirror(remote, {
      resource: configMaps,
      conflict: Reason.nameConflict,
      namespace: CELL_NAMESPACE,
      recognise: (object) => (object.metadata.name === cellConfigName(projectId) ? object : undefined),
      plan: (key, existing) => planConfig(demand.view, key, this.#cell, existing),
    });
  }

  /** The UID of the cluster's `kube-system` namespace, once this connection delivers to it. */
  get clusterId(): string | undefined {
    return this.#clusterId;
  }

  /** Undefined until the first contact has either succeeded or failed. */
  get health(): Health | undefined {
    const health = this.#health;
    if (!health || health.failure) return health;
    if (this.outlet.synced) return health;
    const failure = this.#refusal ?? this.outlet.failure;
    return failure === undefined ? undefined : { ...health, failure };
  }

  get configProblem(): Blocker | undefined {
    return this.#config.problem(this.#configKey);
  }

  /** Whether nothing of this project's is left on the cell, but for namespaces. */
  get emptied(): boolean {
    return (
      this.outlet.synced && this.outlet.inventory().length === 0 && !this.#config.cache.get(this.#configKey)
    );
  }

  start(): void {
    const { credentials, demand, probed } = this.#options;
    void probe(credentials, { config: demand.view.config, scope: this.#scope }, (health) => {
      this.#health = health;
      probed();
    });
    void this.#deliver();
  }

  stop(): void {
    this.#scope.stop();
  }

  /** Takes in new labels, a new selector or the Cell's deletion. */
  update(cell: Cell): void {
    this.#cell = cell;
    if (this.outlet.synced) this.outlet.resync();
    this.#config.queue.add(this.#configKey);
  }

  async #deliver(): Promise<void> {
    const { signal } = this.#scope;
    while (!signal.aborted && !(await this.#identify())) await pause(1000, signal);
    await Promise.all([this.outlet.start(), this.#config.cache.start()]);
    this.#config.queue.add(this.#configKey);
    this.#config.queue.start();
    this.#options.probed();
  }

  /** Two Cells for one cluster would each sweep what the other delivers. */
  async #identify(): Promise<boolean> {
    try {
      const id = (await this.client.get(namespaces, { name: 'kube-system' }))?.metadata.uid ?? '';
      const rival = this.#options.rival(id);
      this.#refusal =
        rival && `its kubeconfig leads to the same cluster as Cell "${rival}"; remove one of them`;
      if (!rival) this.#clusterId = id;
    } catch (error) {
      this.#refusal = messageOf(error);
    }
    return this.#refusal === undefined;
  }
}
