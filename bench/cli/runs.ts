import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { median, ms, type Row, times } from '../measure.ts';

/** Extra certificates add tens of milliseconds to every start of Node, which would flatter each ratio. */
const { NODE_EXTRA_CA_CERTS: _, ...env } = process.env;

/** Starts Node. `ended` gives the time of its exit, and rejects on another exit code than `code`. */
export function node(args: string[], code = 0): { output: NodeJS.ReadableStream; ended: Promise<number> } {
  const child = spawn(process.execPath, args, { env, stdio: ['ignore', 'pipe', 'inherit'] });
  const ended = once(child, 'close').then(([actual]) => {
    if (actual !== code) throw new Error(`${args.join(' ')} exited with ${actual}`);
    return performance.now();
  });
  return { output: child.stdout.resume(), ended };
}

export async function timeOf(args: string[], code?: number): Promise<number> {
  const start = performance.now();
  return (await node(args, code).ended) - start;
}

/** A row of medians. The target is a time, or a multiple of the baseline. */
export function row(
  measure: string,
  samples: number[],
  [name, baseline]: [string, number[]],
  target?: { ms: number } | { times: number },
): Row {
  const figure = median(samples);
  const ratio = figure / median(baseline);
  const base = {
    measure,
    figure: ms(figure),
    baseline: `${name}: ${ms(median(baseline))}`,
    result: times(ratio),
  };
  if (!target) return { ...base, target: 'none' };
  return 'ms' in target
    ? { ...base, target: `< ${ms(target.ms)}`, met: figure < target.ms }
    : { ...base, target: `≤ ${target.times}x`, met: ratio <= target.times };
}
