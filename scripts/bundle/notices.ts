import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';

/** The licences and notices of every package that some of these files come from. */
export async function noticesFor(files: readonly string[]): Promise<string> {
  const folders = new Set(files.flatMap((file) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(file)?.[0] ?? []));
  const notices = await Promise.all([...folders].map(noticeOf));
  return ['The refgate command includes code from these packages.', ...[...new Set(notices)].sort()].join(
    `\n\n${'='.repeat(80)}\n`,
  );
}

async function noticeOf(folder: string): Promise<string> {
  const { name, version, license, author } = JSON.parse(await readFile(join(folder, 'package.json'), 'utf8'));
  const files = (await readdir(folder)).filter((file) =>
    /^(licen[cs]e|notice|copying|copyright)/i.test(file),
  );
  const texts = await Promise.all(files.sort().map((file) => readFile(join(folder, file), 'utf8')));
  const credit = author ? `, by ${author.name ?? author}` : '';
  return [`${name} ${version} (${license})${credit}`, ...texts.map((text) => text.trim())].join('\n\n');
}
