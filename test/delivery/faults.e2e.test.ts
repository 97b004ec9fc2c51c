// Random edits under each kind of fault. `npm run test:faults` runs thirty seeds in place of two.
import fc from 'fast-check';
import { beforeAll, expect, test } from 'vitest';
import { Label } from '../../src/api/keys.ts';
import { leases, pods, secrets, workloadDeployments, workloads } from '../../src/api/resources.ts';
import { Informer } from '../../src/runtime/informer.ts';
import { childScope } from '../../src/runtime/scope.ts';
import { eventually } from '../support/eventually.ts';
import { useSandbox } from '../support/sandbox.ts';
import { type TcpProxy, tcpProxy } from '../support/tcp-proxy.ts';
import { base64, type Tenant, tenantOf } from './tenant.ts';

const CELLS = ['dfw', 'iad'];
const SOURCES = ['s0', 's1', 's2', 's3', 's4'];
const FAULTS = ['kill -9', 'frozen cell', 'restarted API server', 'silent watch', 'leader change'] as const;
const SEEDS = Array.from({ length: Number(process.env.FAULT_SEEDS ?? 2) }, (_, index) => index + 1);

const source = fc.constantFrom(...SOURCES);
const name = fc.constantFrom('w0', 'w1', 'w2', 'w3');
const edit = fc.oneof(
  {
    weight: 5,
    arbitrary: fc.record({
      deploy: name,
      secrets: fc.subarray(SOURCES, { maxLength: 3 }),
      cells: fc.subarray(CELLS, { minLength: 1 }),
    }),
  },
  { weight: 1, arbitrary: fc.record({ undeploy: name }) },
  { weight: 4, arbitrary: fc.record({ rotate: source }) },
  { weight: 1, arbitrary: fc.record({ remove: source }) },
);
const edits = fc.array(edit, { minLength: 4, maxLength: 4 });
const round = fc.record({
  before: edits,
  during: edits,
  after: edits,
  cell: fc.constantFrom(...CELLS),
  onProject: fc.boolean(),
});
const scenario = fc.record({
  faults: fc.shuffledSubarray([...FAULTS], { minLength: FAULTS.length }),
  rounds: fc.array(round, { minLength: FAULTS.length, maxLength: FAULTS.length }),
});
type Generated<A> = A extends fc.Arbitrary<infer T> ? T : never;

const sandbox = useSandbox({
  roles: ['webhook'],
  config: { watchSeconds: 1, logLevel: 'debug', delivery: { abandonAfterSeconds: 1 } },
});
const proxies = new Map<string, TcpProxy>();

beforeAll(async () => {
  const { admin } = sandbox().project;
  for (const cell of CELLS) {
    const { port } = sandbox().cluster(cell);
    const proxy = await tcpProxy(port);
    const at = { namespace: 'refgate-system', name: `cell-${cell}` };
    const kubeconfig = atob((await admin.get(secrets, at))?.data?.kubeconfig ?? '').replace(
      `:${port}`,
      `:${proxy.port}`,
    );
    await admin.patch(secrets, at, { stringData: { kubeconfig } });
    proxies.set(cell, proxy);
  }
  await sandbox().refgate().install(['project']);
  await Promise.all([1, 2].map(() => sandbox().refgate().addReplica(['project'])));
  return () => Promise.all([...proxies.values()].map((proxy) => proxy.close()));
});

/** Starts a fault, and returns what ends it. */
async function inflict(
  fault: (typeof FAULTS)[number],
  { cell, onProject }: Generated<typeof round>,
): Promise<() => unknown> {
  const { processes, project } = sandbox();
  const lease = { namespace: 'refgate-system', name: 'refgate-project' };
  const leader = await eventually(
    async () => (await project.admin.get(leases, lease))?.spec?.holderIdentity || expect.fail(),
  );
  switch (fault) {
    case 'kill -9':
      await Promise.all([leader, `refgate-${cell}`].map((victim) => processes.kill(victim)));
      return () => Promise.all([leader, `refgate-${cell}`].map((victim) => processes.start(victim)));
    case 'frozen cell':
      processes.freeze(`apiserver-${cell}`);
      return () => processes.thaw(`apiserver-${cell}`);
    case 'restarted API server': {
      const server = `apiserver-${onProject ? 'project' : cell}`;
      await processes.kill(server);
      const restarted = processes.start(server);
      return () => restarted;
    }
    case 'silent watch': {
      const logged = processes.log(leader).length;
      proxies.get(cell)?.hold();
      return async () => {
        await eventually(() =>
          expect(processes.log(leader).slice(logged)).toMatch(new RegExp(`"cell":"${cell}".*fell silent`)),
        );
        proxies.get(cell)?.release();
      };
    }
    case 'leader change':
      await processes.stop(leader);
      return () => processes.start(leader);
  }
}

/** What the tenant has asked for, and what that allows the cells to have done. */
class Model {
  readonly values = new Map<string, { value: string; version?: string }>();
  readonly everyValue: string[] = [];
  readonly placed = new Map<string, { secrets: string[]; cells: string[] }>();
  /** `cell/source`, for each that was placed at some time in this round. */
  allowed = new Set<string>();
  /** `workload cell/source`, for each need that has lasted the whole round. */
  unbroken = new Set<string>();
  /** `cell/source`, for each that a Pod of a stalled rollout used when the cells last converged. */
  readonly lingering = new Set<string>();
  readonly shop: Tenant;

  constructor(shop: Tenant) {
    this.shop = shop;
  }

  get needs(): string[] {
    return [...this.placed].flatMap(([workload, { cells, secrets }]) =>
      cells.flatMap((cell) =>
        secrets.filter((secret) => this.values.has(secret)).map((secret) => `${workload} ${cell}/${secret}`),
      ),
    );
  }

  beginRound(): void {
    this.allowed = new Set(this.lingering);
    this.unbroken = new Set(this.needs);
    this.#account();
  }

  /** Edits are retried, because the project's API server may be down. */
  async apply(step: Generated<typeof edit>): Promise<void> {
    const { shop } = this;
    const { admin } = sandbox().project;
    if ('deploy' in step) {
      this.placed.set(step.deploy, step);
      await eventually(async () => {
        const applied = await shop.deploy({
          name: step.deploy,
          secrets: step.secrets,
          cities: step.cells.map((cell) => cell.toUpperCase()),
        });
        expect(applied.metadata.deletionTimestamp).toBeUndefined();
      });
    } else if ('undeploy' in step) {
      this.placed.delete(step.undeploy);
      await eventually(() => admin.delete(workloads, shop.at(step.undeploy)));
    } else if ('rotate' in step) {
      const value = `confidential-${this.everyValue.length}`;
      this.everyValue.push(value, base64(value));
      const { metadata } = await eventually(() => shop.put('Secret', step.rotate, { value }));
      this.values.set(step.rotate, { value, version: metadata.resourceVersion });
    } else {
      this.values.delete(step.remove);
      await eventually(() => shop.remove('Secret', step.remove));
    }
    this.#account();
  }

  #account(): void {
    for (const { cells, secrets } of this.placed.values())
      for (const cell of cells) for (const secret of secrets) this.allowed.add(`${cell}/${secret}`);
    const { needs } = this;
    this.unbroken = new Set([...this.unbroken].filter((need) => needs.includes(need)));
  }
}

/** Waits until the cells hold exactly what is asked for. Returns each companion's UID. */
function converged({
  shop,
  needs,
  values,
  placed,
  lingering,
}: Model): Promise<Map<string, string | undefined>> {
  const ours = { namespace: shop.onCell, labelSelector: Label.project };
  const lacksData = (workload = '') => placed.get(workload)?.secrets.some((secret) => !values.has(secret));
  return eventually(async () => {
    lingering.clear();
    const copies = [];
    for (const cell of CELLS) {
      const { admin } = sandbox().cluster(cell);
      const found = await admin.list(workloadDeployments, ours);
      expect(
        Object.fromEntries(
          found.map(({ spec }) => [
            spec.workloadRef.name,
            spec.template.spec.runtime.sandbox?.containers[0]?.envFrom?.map(
              ({ secretRef }) => secretRef?.name,
            ),
          ]),
        ),
      ).toEqual(
        Object.fromEntries(
          [...placed]
            .filter(([, { cells }]) => cells.includes(cell))
            .map(([workload, { secrets }]) => [workload, secrets]),
        ),
      );
      // A rollout cannot finish while a source is missing, and until it does its old Pod keeps its own.
      for (const { metadata, spec } of await admin.list(pods, { namespace: shop.onCell })) {
        const isPlaced = found.some((copy) => copy.metadata.uid === metadata.labels?.[Label.deploymentUid]);
        if (!isPlaced || !lacksData(metadata.labels?.[Label.workloadName])) continue;
        for (const { secretRef } of spec?.containers[0]?.envFrom ?? [])
          lingering.add(`${cell}/${secretRef?.name}`);
      }
      copies.push(
        ...(await admin.list(secrets, ours)).map((copy) => [`${cell}/${copy.metadata.name}`, copy] as const),
      );
    }
    const wanted = [...needs.map((need) => need.split(' ')[1] ?? ''), ...lingering].filter((copy) =>
      values.has(copy.slice(4)),
    );
    expect(Object.fromEntries(copies.map(([key, { data }]) => [key, data?.value]))).toEqual(
      Object.fromEntries(wanted.map((copy) => [copy, base64(values.get(copy.slice(4))?.value ?? '')])),
    );
    return new Map(copies.map(([key, { metadata }]) => [key, metadata.uid]));
  }, 90_000);
}

test.for(SEEDS)(
  'seed %i: the cells converge, and nothing is lost, touched or leaked on the way',
  { timeout: 600_000 },
  async (seed) => {
    const [{ faults, rounds }] = fc.sample(scenario, { seed, numRuns: 1, unbiased: true }) as [
      Generated<typeof scenario>,
    ];
    const shop = await tenantOf(sandbox().project);
    const model = new Model(shop);
    const scope = childScope(sandbox().scope);
    const arrivals = new Set<string>();
    for (const cell of CELLS) {
      const watch = new Informer(sandbox().cluster(cell).admin, secrets, scope, {
        namespace: shop.onCell,
        labelSelector: Label.project,
      });
      watch.onChange(({ metadata }, { previous }) => previous || arrivals.add(`${cell}/${metadata.name}`));
      await watch.start();
    }
    for (const rotate of SOURCES) await model.apply({ rotate });
    await model.apply({ deploy: 'steady', secrets: SOURCES.slice(0, 2), cells: ['dfw'] });
    let uids = await converged(model);
    const { admin: dfw } = sandbox().cluster('dfw');
    const foreign = await dfw.create(secrets, {
      metadata: { namespace: shop.onCell, name: 'foreign', labels: { [Label.companion]: 'true' } },
    });

    for (const [index, round] of rounds.entries()) {
      model.beginRound();
      arrivals.clear();
      for (const step of round.before) await model.apply(step);
      const heal = await inflict(faults[index] ?? expect.fail(), round);
      for (const step of round.during) await model.apply(step);
      await heal();
      for (const step of round.after) await model.apply(step);

      const next = await converged(model);
      expect(
        [...arrivals].filter((copy) => !model.allowed.has(copy)),
        `misdelivered under ${faults[index]}`,
      ).toEqual([]);
      for (const copy of [...model.unbroken].map((need) => need.split(' ')[1] ?? ''))
        expect(next.get(copy), `${copy} under ${faults[index]}`).toBe(uids.get(copy));
      uids = next;
    }

    scope.stop();
    const sources = await sandbox().project.admin.list(secrets, { namespace: shop.namespace });
    expect(new Map(sources.map(({ metadata }) => [metadata.name, metadata.resourceVersion]))).toEqual(
      new Map([...model.values].map(([key, { version }]) => [key, version])),
    );
    expect(await dfw.get(secrets, foreign.metadata)).toEqual(foreign);
    const logs = [
      ...sandbox()
        .refgate()
        .replicas.map((replica) => replica.name),
      ...CELLS.map((cell) => `refgate-${cell}`),
    ]
      .map((process) => sandbox().processes.log(process))
      .join();
    expect(model.everyValue.filter((value) => logs.includes(value))).toEqual([]);
    await Promise.all([...model.placed.keys()].map((workload) => shop.undeploy(workload)));
  },
);
