import { canonicalJson } from '../../api/canonical.ts';
import type { Cell } from '../../api/cell.ts';
import { Finalizer } from '../../api/keys.ts';
import { keyOf } from '../../api/objects.ts';
import { cells, secrets } from '../../api/resources.ts';
import { parseCredentials } from '../../kube/credentials.ts';
import { CredentialsError } from '../../kube/errors.ts';
import { Informer } from '../../runtime/informer.ts';
import { type Requeue, WorkQueue } from '../../runtime/queue.ts';
import { Writer } from '../../runtime/writer.ts';
import { deliveryMetrics } from '../metrics.ts';
import type { Demand } from '../outlet/demand.ts';
import type { Health } from '../probe.ts';
import { cellStatus } from './cell-status.ts';
import { Connection } from './connection.ts';

/** What the project has of one Cell. */
export interface Member {
  readonly cell: Cell;
  readonly connection?: Connection;
  /** Undefined during the first contact. */
  readonly health?: Health;
}

interface Link {
  connection?: Connection;
  /** Why there is no connection. */
  failure?: string;
  kubeconfig?: string;
  /** What the link was last brought in line with. */
  secretVersion?: string;
  placement?: string;
  liveness?: string;
}

/** Cluster API keeps a kubeconfig under `value`. */
const KUBECONFIG_KEYS = ['kubeconfig', 'value'];

/** Connects to each Cell, follows its credential and labels, reports its health, and empties it when it leaves. */
export class CellController {
  readonly #demand: Demand;
  readonly #notify: (consumer: string | undefined) => void;
  readonly #cells: Informer<Cell>;
  readonly #writer: Writer<Cell>;
  readonly #queue: WorkQueue;
  readonly #links = new Map<string, Link>();

  constructor(demand: Demand, notify: (consumer: string | undefined) => void) {
    const { client, scope, sources } = demand.view;
    this.#demand = demand;
    this.#notify = notify;
    this.#cells = new Informer(client, cells, scope, {
      indexes: { secret: (cell) => [keyOf({ metadata: this.#secretOf(cell) })] },
    });
    this.#writer = new Writer(client, cells, this.#cells);
    this.#queue = new WorkQueue({ name: 'cells', concurrency: 8 }, scope, (name) => this.#reconcile(name));
    this.#cells.onChange(({ metadata }) => this.#queue.add(metadata.name));
    sources.Secret.onChange((secret) => {
      for (const { metadata } of this.#cells.byIndex('secret', keyOf(secret))) this.#queue.add(metadata.name);
    });
    scope.signal.addEventListener('abort', () => {
      for (const name of this.#links.keys()) this.#forget(name);
    });
  }

  async start(): Promise<void> {
    await this.#cells.start();
    this.#queue.start();
  }

  members(): Member[] {
    return [...this.#cells.values()].map((cell) => {
      const link = this.#links.get(cell.metadata.name);
      return { cell, connection: link?.connection, health: link && healthOf(link) };
    });
  }

  async #reconcile(name: string): Promise<Requeue | undefined> {
    let cell = this.#cells.get(`/${name}`);
    if (!cell) {
      this.#forget(name);
      return;
    }
    const link = this.#links.get(name) ?? {};
    this.#links.set(name, link);
    const leaving = cell.metadata.deletionTimestamp;
    if (!leaving) cell = await this.#writer.addFinalizers(cell, [Finalizer.cell]);
    await this.#connect(cell, link);
    this.#announce(cell, link);

    const { connection } = link;
    const health = healthOf(link);
    const remaining =
      leaving && connection?.outlet.synced ? connection.outlet.inventory() : cell.status?.remaining;
    if (health)
      cell = await this.#writer.setStatus(
        cell,
        cellStatus(
          cell,
          health,
          { clusterId: connection?.clusterId, configProblem: connection?.configProblem, remaining },
          new Date(),
        ),
      );
    if (!leaving) return;
    const { config, scope } = this.#demand.view;
    if (!connection?.emptied) {
      if (Date.now() < Date.parse(leaving) + config.delivery.abandonAfterSeconds * 1000)
        return { requeueAfterMs: 200 };
      scope.log.warn(
        { cell: name, abandoned: remaining ?? 'unknown' },
        'gave up on a cell that could not be emptied',
      );
    }
    await this.#writer.removeFinalizers(cell, [Finalizer.cell]);
  }

  /** Reconnects when the kubeconfig has changed. */
  async #connect(cell: Cell, link: Link): Promise<void> {
    const { view } = this.#demand;
    const address = this.#secretOf(cell);
    const secretVersion = canonicalJson([
      cell.metadata.uid,
      cell.spec.kubeconfigSecretRef,
      view.source({ kind: 'Secret', ...address })?.metadata.resourceVersion,
    ]);
    if (secretVersion === link.secretVersion) return;
    try {
      const kubeconfig = await this.#readKubeconfig(cell);
      if (kubeconfig !== link.kubeconfig) {
        const credentials = await parseCredentials(
          kubeconfig,
          view.config.delivery.allowKubeconfigHostAccess,
        );
        link.connection?.stop();
        link.connection = new Connection({
          cell,
          credentials,
          demand: this.#demand,
          notify: this.#notify,
          rival: (id) => this.#rival(cell.metadata.name, id),
          probed: () => this.#queue.add(cell.metadata.name),
        });
        Object.assign(link, { kubeconfig, failure: undefined });
        link.connection.start();
      }
    } catch (error) {
      if (!(error instanceof CredentialsError)) throw error;
      // A Cell is often deleted together with its Secret, and must still be emptied.
      if (!(cell.metadata.deletionTimestamp && link.connection)) {
        link.connection?.stop();
        Object.assign(link, { connection: undefined, kubeconfig: undefined, failure: error.message });
      }
    }
    link.secretVersion = secretVersion;
  }

  async #readKubeconfig(cell: Cell): Promise<string> {
    const address = this.#secretOf(cell);
    const { key } = cell.spec.kubeconfigSecretRef;
    const keys = key ? [key] : KUBECONFIG_KEYS;
    const secret = await this.#demand.view.client.get(secrets, address);
    const where = `Secret "${address.name}" in namespace "${address.namespace}"`;
    if (!secret)
      throw new CredentialsError(`${where} does not exist; create it or correct spec.kubeconfigSecretRef`);
    const encoded = keys.map((name) => secret.data?.[name]).find((value) => typeof value === 'string');
    if (!encoded)
      throw new CredentialsError(
        `${where} has no key ${keys.join(' or ')}; add it or set spec.kubeconfigSecretRef.key`,
      );
    return Buffer.from(encoded, 'base64').toString();
  }

  /** Tells the outlet and the consumers of changes to what the Cell serves, or to whether it lives. */
  #announce(cell: Cell, link: Link): void {
    const health = healthOf(link);
    const placement = canonicalJson([cell.metadata.labels, cell.spec, cell.metadata.deletionTimestamp]);
    const liveness = canonicalJson(health && [health.failure === undefined, health.beating]);
    if (placement === link.placement && liveness === link.liveness) return;
    if (placement !== link.placement) link.connection?.update(cell);
    Object.assign(link, { placement, liveness });
    this.#notify(undefined);
    if (!health) return;
    const { name: project, scope } = this.#demand.view;
    const { reachable, live } = deliveryMetrics(scope.registry);
    const labels = { project, cell: cell.metadata.name };
    reachable.set(labels, Number(!health.failure));
    live.set(labels, Number(!health.failure && health.beating));
    scope.log.info(
      { cell: labels.cell, failure: health.failure, heartbeat: health.beating },
      health.failure ? 'cell is unreachable' : 'cell is reachable',
    );
  }

  /** The status remembers who was first, so that a restart cannot hand the cluster to the other. */
  #rival(name: string, clusterId: string): string | undefined {
    return this.members().find(
      ({ cell, connection }) =>
        cell.metadata.name !== name && (connection?.clusterId ?? cell.status?.clusterID) === clusterId,
    )?.cell.metadata.name;
  }

  #forget(name: string): void {
    const { name: project, scope } = this.#demand.view;
    const { reachable, live } = deliveryMetrics(scope.registry);
    for (const gauge of [reachable, live]) gauge.remove({ project, cell: name });
    this.#links.get(name)?.connection?.stop();
    this.#links.delete(name);
    this.#notify(undefined);
  }

  #secretOf({ spec: { kubeconfigSecretRef: secret } }: Cell): { namespace: string; name: string } {
    return { namespace: secret.namespace ?? this.#demand.view.config.namespace, name: secret.name };
  }
}

function healthOf({ connection, failure }: Link): Health | undefined {
  return failure ? { failure, beating: false } : connection?.health;
}
