/** One line of the report: a figure beside its baseline from the same run. */
export interface Row {
  measure: string;
  figure: string;
  baseline: string;
  /** The ratio or the absolute value that the target is about. */
  result: string;
  target: string;
  /** Absent for a figure that has no target. */
  met?: boolean;
}

/** A suite sets up all that it needs, yields rows as it measures them, and cleans up. */
export type Suite = () => AsyncGenerator<Row>;

export const range = (count: number): number[] => Array.from({ length: count }, (_, index) => index);

export function percentile(samples: readonly number[], fraction: number): number {
  const sorted = samples.toSorted((a, b) => a - b);
  return sorted[Math.min(Math.floor(sorted.length * fraction), sorted.length - 1)] ?? Number.NaN;
}

export const median = (samples: readonly number[]): number => percentile(samples, 0.5);

export async function timed(work: () => unknown): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** Runs the arms in turn, starting each round with the next one, so that noise falls on all alike. */
export async function interleave<Arm extends string>(
  rounds: number,
  arms: Record<Arm, (round: number) => Promise<number>>,
): Promise<Record<Arm, number[]>> {
  const names = Object.keys(arms) as Arm[];
  const samples = Object.fromEntries(names.map((name) => [name, [] as number[]])) as Record<Arm, number[]>;
  for (let round = 0; round < rounds; round++) {
    const first = round % names.length;
    for (const name of [...names.slice(first), ...names.slice(0, first)])
      samples[name].push(await arms[name](round));
  }
  return samples;
}

export const ms = (value: number): string =>
  value >= 1000 ? `${(value / 1000).toFixed(2)} s` : `${value.toFixed(value < 10 ? 2 : 1)} ms`;
export const times = (ratio: number): string => `${ratio.toFixed(2)}x`;
