import { secrets } from '../../src/api/resources.ts';
import type { SandboxOptions } from '../../src/sandbox/sandbox.ts';
import { BARE_CELLS, inParallel, payload, Rig } from '../delivery/rig.ts';
import { interleave, median, ms, type Row, range, type Suite, timed, times } from '../measure.ts';

async function using<T>(options: SandboxOptions, measure: (rig: Rig) => Promise<T>): Promise<T> {
  const rig = await Rig.start({ ...BARE_CELLS, ...options });
  try {
    return await measure(rig);
  } finally {
    await rig.sandbox.stop();
  }
}

function growth(
  measure: string,
  [small, large]: [number, number],
  factor: number,
  format: (value: number) => string,
): Row {
  return {
    measure,
    figure: format(large),
    baseline: format(small),
    result: times(large / small),
    target: `at most ${factor}x`,
    met: large / small <= factor,
  };
}

const mib = (value: number): string => `${value} MiB`;

/** A burst on a fresh sandbox, until its last status is written. */
const burst = (workloads: number, options: SandboxOptions = {}) =>
  using(options, async (rig) => {
    await rig.burst(20);
    await rig.quiet();
    const start = performance.now();
    const time = await rig.burst(workloads);
    await rig.quiet(500);
    const settled = performance.now() - start;
    await rig.quiet(2000);
    const { peak } = rig.memory();
    const written = await rig.countWrites();
    await rig.restart();
    return { time, settled, peak, rewritten: await written() };
  });

type Burst = Awaited<ReturnType<typeof burst>>;

/** The small size runs before and after the large one, so that a drift in the machine's speed falls on both. */
async function bracket(small: () => Promise<Burst>, large: () => Promise<Burst>): Promise<[Burst, Burst]> {
  const [before, between, after] = [await small(), await large(), await small()];
  const mean = (field: 'time' | 'settled'): number => (before[field] + after[field]) / 2;
  return [{ ...after, time: mean('time'), settled: mean('settled') }, between];
}

const cells = (count: number): SandboxOptions => ({
  cells: Object.fromEntries(range(count).map((index) => [`c${index}`, `C${index}`])),
});

async function* sharing(): AsyncGenerator<Row> {
  yield* await using({}, async (rig) => {
    const share = async (count: number) => {
      const space = await rig.space();
      const data = payload();
      await rig.project.admin.create(secrets, {
        metadata: { namespace: space.namespace, name: 'shared' },
        data,
      });
      const time = await timed(() =>
        inParallel(count, (index) => rig.deploy(space, `w${index}`, 'shared', data)),
      );
      await rig.quiet();
      return { space, time };
    };
    const [one, thousand] = [await share(1), await share(1000)];
    const rotate = async ({ space } = one) => {
      const time = await rig.rotate(space, 'shared');
      await rig.quiet(200);
      return time;
    };
    const written = await rig.countWrites();
    const samples = await interleave(10, { one: () => rotate(one), thousand: () => rotate(thousand) });
    const perCell = ((await written()) / 20 - 1) / rig.cells.length;
    return [
      growth(
        'Rotation of a Secret that 1 → 1,000 Workloads share',
        [median(samples.one), median(samples.thousand)],
        1000,
        ms,
      ),
      {
        measure: 'Its writes per cell',
        figure: String(perCell),
        baseline: 'none',
        result: String(perCell),
        target: '1',
        met: perCell === 1,
      },
    ];
  });
}

export const suite: Suite = async function* () {
  const [few, many] = await bracket(
    () => burst(200),
    () => burst(2000),
  );
  yield growth('Burst of 200 → 2,000 Workloads, until its data is in place', [few.time, many.time], 10, ms);
  yield growth('The same, until its last status is written', [few.settled, many.settled], 10, ms);
  yield growth('Its peak memory', [few.peak, many.peak], 10, mib);
  // Each start renews the token in the webhook's registration.
  const rewritten = many.rewritten - 1;
  yield {
    measure: "Writes by a restart with 2,000 Workloads, besides the webhook's token",
    figure: String(rewritten),
    baseline: 'none',
    result: String(rewritten),
    target: '0',
    met: rewritten === 0,
  };
  yield* sharing();
  const [two, twenty] = await bracket(
    () => burst(50, cells(2)),
    () => burst(50, cells(20)),
  );
  yield growth('Burst of 50 Workloads to 2 → 20 cells', [two.time, twenty.time], 10, ms);
  yield growth('Its peak memory', [two.peak, twenty.peak], 10, mib);
};
