import { capped } from '../api/lists.ts';
import { escapeControls, printable } from './terminal.ts';

export type DataFormat = 'json' | 'yaml';

export async function printData(value: unknown, format: DataFormat): Promise<void> {
  const json = JSON.stringify(value, undefined, 2);
  const text = format === 'json' ? `${json}\n` : (await import('./yaml-output.ts')).toYaml(JSON.parse(json));
  process.stdout.write(escapeControls(text));
}

/** Columns as kubectl sets them. */
export function table(rows: readonly (readonly string[])[]): string[] {
  const cells = rows.map((row) => row.map(printable));
  const widths: number[] = [];
  for (const row of cells) {
    for (const [column, cell] of row.entries()) widths[column] = Math.max(widths[column] ?? 0, cell.length);
  }
  return cells.map((row) =>
    row
      .map((cell, column) => cell.padEnd(widths[column] ?? 0))
      .join('   ')
      .trimEnd(),
  );
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

export function abridged(names: readonly string[]): string {
  return capped(names, 3).join(', ');
}
