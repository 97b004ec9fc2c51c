import { setTimeout as sleep } from 'node:timers/promises';
import { secrets } from '../../src/api/resources.ts';
import { freshNamespace } from '../../test/support/tenancy.ts';
import { createUnrelatedSecrets } from '../../test/support/unrelated-secrets.ts';
import { BARE_CELLS, inParallel, payload, Rig } from '../delivery/rig.ts';
import { interleave, median, ms, percentile, type Row, type Suite, timed, times } from '../measure.ts';

const WORKLOADS = 200;
const COPIES = WORKLOADS * 4;

function within(measure: string, figure: number, baseline: number, label: string, target: number): Row {
  return {
    measure,
    figure: ms(figure),
    baseline: `${label}: ${ms(baseline)}`,
    result: times(figure / baseline),
    target: `within ${target}x`,
    met: figure / baseline <= target,
  };
}

/** One at a time, to one cell, with a pause in which the last Workload's Pod starts. */
async function* latencies(rig: Rig): AsyncGenerator<Row> {
  const [dfw] = rig.cells;
  if (!dfw) return;
  const space = await rig.space();
  const plain = { project: await rig.space(), cell: await freshNamespace(dfw) };
  const create = async (name: string) => {
    const data = payload();
    await rig.project.admin.create(secrets, { metadata: { namespace: space.namespace, name }, data });
    return data;
  };
  await rig.deploy(space, 'rotated', 'rotated', await create('rotated'), [dfw]);
  for (const [cluster, { namespace }] of [
    [rig.project, plain.project],
    [dfw, plain.cell],
  ] as const) {
    await cluster.admin.create(secrets, { metadata: { namespace, name: 'plain' } });
  }
  const write = ({ admin } = rig.project, { namespace } = plain.project) =>
    admin.replace(secrets, { metadata: { namespace, name: 'plain' }, data: payload() });
  const paced =
    (arm: (round: number) => Promise<number>, pauseMs = 30) =>
    async (round: number) => {
      await sleep(30);
      const time = await arm(round);
      await sleep(pauseMs);
      return time;
    };
  const samples = await interleave(110, {
    one: paced(() => timed(write)),
    two: paced(() => timed(() => write().then(() => write(dfw, plain.cell)))),
    rotation: paced(() => rig.rotate(space, 'rotated', [dfw])),
    first: paced(async (round) => {
      const data = await create(`s${round}`);
      await sleep(30);
      return timed(() => rig.deploy(space, `w${round}`, `s${round}`, data, [dfw]));
    }, 350),
  });
  const [one, two, rotation, first] = [samples.one, samples.two, samples.rotation, samples.first].map((all) =>
    all.slice(10),
  ) as [number[], number[], number[], number[]];
  const withTail = (row: Row, all: number[]): Row => ({
    ...row,
    figure: `${row.figure} (p99 ${ms(percentile(all, 0.99))})`,
  });
  yield withTail(
    within('Rotation, write to arrival', median(rotation), median(two), 'two plain writes', 2),
    rotation,
  );
  yield withTail(
    within('First delivery, Workload to companion', median(first), median(one), 'one plain write', 12),
    first,
  );
}

async function* bursts(rig: Rig, setting: string, rounds: number): AsyncGenerator<Row, number> {
  const space = await rig.space();
  const data = payload();
  await rig.project.admin.create(secrets, {
    metadata: { namespace: space.namespace, name: 'unrelated' },
    data,
  });
  await rig.deploy(space, 'unrelated', 'unrelated', data);
  const rotations: Promise<number>[] = [];
  const writes: number[] = [];
  const plain = async () => {
    const spaces = await Promise.all(rig.cells.map((cell) => freshNamespace(cell)));
    const create = (index: number) =>
      rig.cells[index % 2]?.admin.create(secrets, {
        metadata: { namespace: spaces[index % 2]?.namespace, name: `s${index}` },
        data: payload(),
      }) ?? Promise.reject();
    return timed(() => inParallel(COPIES, create));
  };
  await rig.quiet();
  await plain();
  const samples = await interleave(rounds, {
    plain,
    burst: async () => {
      const written = await rig.countWrites();
      const time = await rig.burst(WORKLOADS, () => rotations.push(rig.rotate(space, 'unrelated')));
      await rig.quiet(2000);
      writes.push(await written());
      return time;
    },
  });
  const baseline = median(samples.plain);
  yield within(
    `Burst of ${WORKLOADS} Workloads, ${setting}`,
    median(samples.burst),
    baseline,
    `${COPIES} plain writes`,
    8,
  );
  yield within(
    `A rotation sent during it, ${setting}`,
    median(await Promise.all(rotations)),
    baseline,
    `${COPIES} plain writes`,
    1,
  );
  return median(writes) / COPIES;
}

function memory(measure: string, mib: number): Row {
  return {
    measure,
    figure: `${mib} MiB`,
    baseline: 'Karmada, measured separately: 352 MiB',
    result: times(mib / 352),
    target: '176 MiB or less',
    met: mib <= 176,
  };
}

export const suite: Suite = async function* () {
  const karmada = 'Karmada, measured separately: 10 to 12';
  const full = await Rig.start({});
  try {
    yield* latencies(full);
    const perCopy = yield* bursts(full, 'cells that also start the 400 Pods', 3);
    yield {
      measure: 'Writes per copy, with those that run the Pods',
      figure: perCopy.toFixed(2),
      baseline: 'none',
      result: perCopy.toFixed(2),
      target: 'none',
    };
  } finally {
    await full.sandbox.stop();
  }

  const bare = await Rig.start(BARE_CELLS);
  try {
    await createUnrelatedSecrets(bare.project, (await bare.space()).namespace);
    const perCopy = yield* bursts(bare, 'bare cells', 3);
    yield {
      measure: 'Writes per copy, bare cells',
      figure: perCopy.toFixed(2),
      baseline: karmada,
      result: perCopy.toFixed(2),
      target: '5 or fewer',
      met: perCopy <= 5,
    };
    yield memory('Peak memory through three bursts, with 15,000 unrelated Secrets', bare.memory().peak);
    await bare.restart();
    yield memory('Peak memory of a start on that cluster', bare.memory().peak);
  } finally {
    await bare.sandbox.stop();
  }
};
