import { setMaxListeners } from 'node:events';
import { mkdir, mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { destination, pino } from 'pino';
import { Registry } from 'prom-client';
import { ROLES, type RoleName } from '../api/config/config.ts';
import { DELIVERY_ACCOUNT } from '../api/installation.ts';
import { CELL_NAMESPACE, Label } from '../api/keys.ts';
import { cells, secrets } from '../api/resources.ts';
import { childScope, type Scope } from '../runtime/scope.ts';
import { findBinaries, SERVERS } from './binaries.ts';
import { Cluster } from './cluster.ts';
import { ControlPlane } from './control-plane.ts';
import { Installation, type Settings } from './installation.ts';
import { runSimulatedNode, type Violation } from './node.ts';
import { freePort } from './ports.ts';
import { Supervisor } from './supervisor.ts';

export interface SandboxOptions {
  /** For kubeconfigs, logs and `pids.json`. The default is a temporary folder, which `stop` removes. */
  dir?: string;
  /** Cell name → city. With none, `project` is its own cell, with `local` delivery. */
  cells?: Record<string, string>;
  /** For the project's config file. */
  config?: Settings;
  /** What the process `refgate-project` runs. With none there is no process, only CRDs and RBAC. */
  roles?: readonly RoleName[];
  /** Whether each cell runs `refgate-<cell>`. */
  cellRole?: boolean;
  /** Whether the project and the cells run Kubernetes' controllers, or the names of those that do. */
  controllers?: boolean | readonly string[];
  /** Whether each cell has a scheduler and a simulated node. */
  nodes?: boolean;
  /** More clusters, which have an API server and nothing else. */
  bareClusters?: readonly string[];
  /** By cluster name. */
  apiServerFlags?: Record<string, readonly string[]>;
  /** Ends a start that is under way. */
  signal?: AbortSignal;
  announce?(line: string): void;
}

const PROJECT = 'project';

/**
 * Real control planes on loopback. Its processes are `etcd` and, for each cluster,
 * `apiserver-<name>`, `controllers-<name>`, `scheduler-<name>` and `refgate-<name>`.
 */
export class Sandbox {
  readonly dir: string;
  readonly processes: Supervisor;
  /** Pods that reached a node before their data did. */
  readonly violations: (Violation & { cell: string })[] = [];
  /** Ends with the sandbox, and logs to `logs/sandbox.log`. */
  readonly scope: Scope;
  readonly #options: SandboxOptions;
  readonly #cities: Record<string, string>;
  readonly #stateDir: string;
  readonly #ending = new AbortController();
  readonly #clusters = new Map<string, Cluster>();
  readonly #installations = new Map<string, Installation>();

  private constructor(dir: string, options: SandboxOptions) {
    this.dir = dir;
    this.processes = new Supervisor(dir);
    this.#options = options;
    this.#cities = options.cells ?? { dfw: 'DFW', iad: 'IAD' };
    this.#stateDir = stateDirOf(dir);
    const { signal } = this.#ending;
    setMaxListeners(0, signal);
    const log = pino(destination({ dest: this.processes.logFile('sandbox'), append: false, sync: true }));
    this.scope = { log, registry: new Registry(), signal, watchSeconds: 30 };
  }

  static async start(options: SandboxOptions = {}): Promise<Sandbox> {
    const binaries = await findBinaries(SERVERS, options);
    options.signal?.throwIfAborted();
    const dir = options.dir ? resolve(options.dir) : await mkdtemp(join(tmpdir(), 'refgate-'));
    await claim(dir);
    const sandbox = new Sandbox(dir, options);
    const interrupt = (): void => void sandbox.processes.close();
    options.signal?.addEventListener('abort', interrupt);
    try {
      await sandbox.#populate(await ControlPlane.start(binaries, sandbox.processes, sandbox.#stateDir));
      return sandbox;
    } catch (error) {
      // The error points to the logs, so they stay.
      await sandbox.#halt();
      throw error;
    } finally {
      options.signal?.removeEventListener('abort', interrupt);
    }
  }

  get project(): Cluster {
    return this.cluster(PROJECT);
  }

  /** The project first, then the cells. */
  get clusters(): Cluster[] {
    return [PROJECT, ...Object.keys(this.#cities)].map((name) => this.cluster(name));
  }

  cluster(name: string): Cluster {
    return named(this.#clusters, name);
  }

  refgate(cluster = PROJECT): Installation {
    return named(this.#installations, cluster);
  }

  async stop(): Promise<void> {
    await this.#halt();
    if (!this.#options.dir) await rm(this.dir, { recursive: true, force: true });
  }

  async #halt(): Promise<void> {
    this.#ending.abort();
    await this.processes.close();
    await rm(this.#stateDir, { recursive: true, force: true, maxRetries: 3 });
  }

  async #populate(plane: ControlPlane): Promise<void> {
    const { bareClusters = [], apiServerFlags = {} } = this.#options;
    const boot = async (name: string): Promise<Cluster> => {
      const cluster = await Cluster.create(name, {
        dir: this.dir,
        stateDir: this.#stateDir,
        signal: this.scope.signal,
      });
      this.#clusters.set(name, cluster);
      await plane.startApiServer(cluster, apiServerFlags[name]);
      return cluster;
    };
    const names = Object.keys(this.#cities);
    await Promise.all([
      boot(PROJECT).then((cluster) => this.#startProject(plane, cluster, names.length === 0)),
      ...names.map((name) => boot(name).then((cluster) => this.#startCell(plane, cluster))),
      ...bareClusters.map(boot),
    ]);
    await Promise.all(Object.entries(this.#cities).map(([name, city]) => this.#join(name, city)));
  }

  async #startProject(plane: ControlPlane, cluster: Cluster, single: boolean): Promise<void> {
    const usual: readonly RoleName[] = single ? ROLES : ['webhook', 'project'];
    const { config = {}, roles = usual } = this.#options;
    const delivery = { backend: single ? 'local' : 'direct', ...config.delivery };
    const refgate = new Installation(cluster, this.processes, { ...config, delivery });
    this.#installations.set(cluster.name, refgate);
    await refgate.install(roles.length > 0 ? roles : usual);
    const serve = async (): Promise<void> => {
      const port = await freePort();
      if (roles.includes('webhook')) await refgate.register(port);
      await refgate.addReplica(roles, port);
      // Whoever supplies a certificate also has to make the API server trust it.
      const { certDir, secretRef } = refgate.config.webhookServer.tls;
      if (roles.includes('webhook') && !certDir && !secretRef) await refgate.enforcing();
    };
    await Promise.all([
      roles.length > 0 && serve(),
      this.#startControllers(plane, cluster),
      single && this.#startNode(plane, cluster),
    ]);
  }

  async #startCell(plane: ControlPlane, cluster: Cluster): Promise<void> {
    const refgate = new Installation(cluster, this.processes);
    this.#installations.set(cluster.name, refgate);
    await refgate.install(['cell']);
    await Promise.all([
      (this.#options.cellRole ?? true) && refgate.addReplica(['cell']),
      this.#startControllers(plane, cluster),
      this.#startNode(plane, cluster),
    ]);
  }

  async #startControllers(plane: ControlPlane, cluster: Cluster): Promise<void> {
    const { controllers = true } = this.#options;
    if (typeof controllers === 'boolean' ? controllers : controllers.includes(cluster.name))
      await plane.startControllers(cluster);
  }

  async #startNode(plane: ControlPlane, cluster: Cluster): Promise<void> {
    if (this.#options.nodes === false) return;
    const scope = childScope(this.scope, { cell: cluster.name });
    const onViolation = (violation: Violation): void => {
      this.violations.push({ cell: cluster.name, ...violation });
      scope.log.error(violation, 'a Pod reached the node without its data');
    };
    await Promise.all([
      plane.startScheduler(cluster),
      runSimulatedNode({ client: cluster.admin, name: `${cluster.name}-node`, scope, onViolation }),
    ]);
  }

  /** Gives the project the cell's delivery credential. The cell turns ready once its settings arrive. */
  async #join(name: string, city: string): Promise<void> {
    const kubeconfig = await this.cluster(name).serviceAccountKubeconfig(CELL_NAMESPACE, DELIVERY_ACCOUNT);
    const secret = { name: `cell-${name}`, namespace: this.refgate().config.namespace };
    await this.project.admin.create(secrets, { metadata: secret, stringData: { kubeconfig } });
    await this.project.admin.create(cells, {
      metadata: { name, labels: { [Label.city]: city } },
      spec: { kubeconfigSecretRef: { name: secret.name } },
    });
    const publishes = this.#options.roles?.includes('project') ?? true;
    if (publishes && this.refgate().config.delivery.backend === 'direct') await this.refgate(name).ready();
  }
}

function named<T>(parts: ReadonlyMap<string, T>, cluster: string): T {
  const part = parts.get(cluster);
  if (!part) throw new Error(`the sandbox has no "${cluster}", only ${[...parts.keys()].join(', ')}`);
  return part;
}

function stateDirOf(dir: string): string {
  return join(dir, '.refgate-state');
}

/** Clears what a killed sandbox left in the folder, and refuses one that is in use. */
async function claim(dir: string): Promise<void> {
  const stateDir = stateDirOf(dir);
  const ownerFile = join(stateDir, 'owner.pid');
  const owner = Number(await readFile(ownerFile, 'utf8').catch(() => 0));
  if (owner > 0 && isAlive(owner))
    throw new Error(`process ${owner} runs a sandbox in ${dir}; stop it or choose another --dir`);
  await rm(stateDir, { recursive: true, force: true });
  await mkdir(dir, { recursive: true });
  await mkdir(stateDir, { mode: 0o700 });
  await writeFile(ownerFile, String(process.pid));
}

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}
