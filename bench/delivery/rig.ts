import { randomBytes } from 'node:crypto';
import { EventEmitter } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import { Label } from '../../src/api/keys.ts';
import { keyOf } from '../../src/api/objects.ts';
import { configMaps, secrets, workloads } from '../../src/api/resources.ts';
import { Informer } from '../../src/runtime/informer.ts';
import type { Cluster } from '../../src/sandbox/cluster.ts';
import { Sandbox, type SandboxOptions } from '../../src/sandbox/sandbox.ts';
import { memoryOf } from '../../test/support/memory.ts';
import { countWrites } from '../../test/support/metrics.ts';
import { freshNamespace } from '../../test/support/tenancy.ts';
import { workload } from '../../test/support/workload.ts';
import { range, timed } from '../measure.ts';

/** Cells that are API servers and nothing more, as Karmada's members were when it was measured. */
export const BARE_CELLS = { cellRole: false, controllers: false, nodes: false } as const;

const CONNECTIONS = 16;
const PATIENCE_MS = 300_000;

export type Space = Awaited<ReturnType<typeof freshNamespace>>;

/** 1 KiB of data that has never been seen. It is valid both as text and as base64. */
export const payload = (bytes = 1024) => ({ value: randomBytes(bytes).toString('base64') });

export function inParallel<T>(count: number, work: (index: number) => Promise<T>): Promise<T[]> {
  return pLimit(CONNECTIONS).map(range(count), work);
}

/** A sandbox, with a watch on each cell that tells when a companion arrives. */
export class Rig {
  readonly sandbox: Sandbox;
  readonly cells: Cluster[];
  readonly cities: string[];
  /** `cell kind namespace/name` → the start of its value. */
  readonly #held = new Map<string, string | undefined>();
  /** Emits `key value` for each arrival. */
  readonly #arrivals = new EventEmitter().setMaxListeners(0);

  private constructor(sandbox: Sandbox) {
    this.sandbox = sandbox;
    this.cells = sandbox.clusters.slice(1);
    this.cities = this.cells.map(({ name }) => name.toUpperCase());
  }

  static async start(options: SandboxOptions): Promise<Rig> {
    const rig = new Rig(await Sandbox.start({ dir: process.env.KEEP_SANDBOX, ...options }));
    for (const { name, admin } of rig.cells) {
      for (const resource of [secrets, configMaps]) {
        const watch = new Informer(admin, resource, rig.sandbox.scope, { labelSelector: Label.companion });
        watch.onChange((copy, { current }) => {
          const key = `${name} ${resource.kind} ${keyOf(copy)}`;
          rig.#held.set(key, current?.data?.value?.slice(0, 24));
          rig.#arrivals.emit(`${key} ${rig.#held.get(key)}`);
        });
        await watch.start();
      }
    }
    return rig;
  }

  get project(): Cluster {
    return this.sandbox.project;
  }

  space(): Promise<Space> {
    return freshNamespace(this.project);
  }

  /** Resolves once the companion holds this data on all the cells. */
  async arrival(
    { onCell }: Space,
    kind: string,
    name: string,
    { value }: { value: string },
    cells = this.cells,
  ): Promise<void> {
    const one = (cell: Cluster) =>
      new Promise<void>((resolve, reject) => {
        const key = `${cell.name} ${kind} ${onCell}/${name}`;
        const wanted = `${key} ${value.slice(0, 24)}`;
        if (this.#held.get(key) === value.slice(0, 24)) return resolve();
        const timer = setTimeout(() => reject(new Error(`${key} never arrived`)), PATIENCE_MS);
        this.#arrivals.once(wanted, () => {
          clearTimeout(timer);
          resolve();
        });
      });
    await Promise.all(cells.map(one));
  }

  /** Creates a Workload that uses one Secret, and waits for its companions. */
  async deploy(
    space: Space,
    name: string,
    secret: string,
    data: { value: string },
    cells = this.cells,
  ): Promise<void> {
    const cities = cells.map((cell) => cell.name.toUpperCase());
    await this.project.admin.create(
      workloads,
      workload({ namespace: space.namespace, name, secrets: [secret], cities }),
    );
    await this.arrival(space, 'Secret', secret, data, cells);
  }

  /** From sending the write to the last cell's watch event. */
  rotate(space: Space, name: string, cells = this.cells): Promise<number> {
    const data = payload();
    return timed(() =>
      Promise.all([
        this.arrival(space, 'Secret', name, data, cells),
        this.project.admin.replace(secrets, { metadata: { namespace: space.namespace, name }, data }),
      ]),
    );
  }

  /** Workloads with a Secret and a ConfigMap each, to every cell: from the first write until all the data is in place. */
  async burst(count: number, onPeak?: () => void): Promise<number> {
    const space = await this.space();
    const { admin } = this.project;
    const arrivals: Promise<void>[] = [];
    return timed(async () => {
      await inParallel(count, async (index) => {
        const metadata = { namespace: space.namespace, name: `w${index}` };
        const [secret, settings] = [payload(), payload(768)];
        arrivals.push(
          this.arrival(space, 'Secret', metadata.name, secret),
          this.arrival(space, 'ConfigMap', metadata.name, settings),
        );
        await admin.create(secrets, { metadata, data: secret });
        await admin.create(configMaps, { metadata, data: settings });
        await admin.create(
          workloads,
          workload({
            ...metadata,
            secrets: [metadata.name],
            configMaps: [metadata.name],
            cities: this.cities,
          }),
        );
        if (index === Math.floor(count * 0.75)) onPeak?.();
      });
      await Promise.all(arrivals);
    });
  }

  /** Starts counting the writes to every API server, but for leases and heartbeats. */
  async countWrites(): Promise<() => Promise<number>> {
    const counters = await Promise.all(this.sandbox.clusters.map(countWrites));
    return async () => {
      const counts = (await Promise.all(counters.map((counter) => counter()))).flatMap(Object.entries);
      return counts
        .filter(([resource]) => resource !== 'leases' && resource !== 'cells/status')
        .reduce((sum, [, count]) => sum + count, 0);
    };
  }

  /** Resolves once refgate's project process has had no work for a while. */
  async quiet(forMs = 1000): Promise<void> {
    const url = `${this.sandbox.refgate().replicas[0]?.probesUrl}/metrics`;
    const work = async () =>
      (await (await fetch(url)).text()).match(/^refgate_reconcile_seconds_count(?!.*"cells").*$/gm)?.join();
    for (
      let before: string | undefined, now = await work();
      now === undefined || now !== before;
      now = await work()
    ) {
      before = now;
      await sleep(forMs);
    }
  }

  memory(): ReturnType<typeof memoryOf> {
    return memoryOf(this.sandbox.processes.pid('refgate-project'));
  }

  async restart(): Promise<void> {
    await this.sandbox.processes.stop('refgate-project');
    await this.sandbox.processes.start('refgate-project');
    await this.quiet(2000);
  }
}
