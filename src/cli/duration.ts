import { UsageError } from './failure.ts';

const UNIT_MS = { d: 86_400_000, h: 3_600_000, m: 60_000, s: 1000, ms: 1 };
const TERM = /(\d+(?:\.\d+)?)(ms|s|m|h|d)/g;

/** Milliseconds from kubectl's notation, such as `90s` or `1h30m`. A bare number is seconds. */
export function parseDuration(text: string, flag: string): number {
  const written = /^[\d.]+$/.test(text) ? `${text}s` : text;
  if (written === '' || written.replace(TERM, '') !== '')
    throw new UsageError(`${flag} ${JSON.stringify(text)} is not a duration; write it as 90s, 5m or 1h30m`);
  const terms = [...written.matchAll(TERM)];
  return terms.reduce(
    (sum, [, count, unit]) => sum + Number(count) * UNIT_MS[unit as keyof typeof UNIT_MS],
    0,
  );
}

/** In the largest unit of which there are two. */
export function formatDuration(ms: number): string {
  const unit = (['d', 'h', 'm'] as const).find((name) => ms >= 2 * UNIT_MS[name]) ?? 's';
  return `${Math.max(Math.floor(ms / UNIT_MS[unit]), 0)}${unit}`;
}

export function ageOf(time: string | undefined): string {
  return time ? formatDuration(Date.now() - Date.parse(time)) : '-';
}
