import { createReadStream, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { UsageError } from '../failure.ts';
import type { TextFile } from './documents.ts';

const MAX_FILE_MIB = 256;
const CAUSES: Record<string, string> = {
  ENOENT: 'there is no such file; check the path',
  EACCES: 'permission denied; check its owner and mode',
  EISDIR: 'it is a folder; name a file',
};

/** The files that `-f` names: `-`, a file, or the YAML and JSON files in and below a folder. */
export function filesAt(paths: readonly string[]): string[] {
  const files = paths.flatMap((path) => {
    try {
      if (path === '-' || !statSync(path).isDirectory()) return path;
      const found = filesBelow(path);
      if (found.length > 0) return found;
    } catch (error) {
      throw unreadable(path, error);
    }
    throw new UsageError(`${path} holds no .yaml, .yml or .json file; check the path`);
  });
  return [...new Set(files)];
}

function filesBelow(folder: string): string[] {
  return readdirSync(folder, { withFileTypes: true })
    .filter(({ name }) => !name.startsWith('.') && name !== 'node_modules')
    .sort((a, b) => (a.name < b.name ? -1 : 1))
    .flatMap((entry) => {
      const path = join(folder, entry.name);
      if (entry.isDirectory()) return filesBelow(path);
      return /\.(ya?ml|json)$/i.test(entry.name) ? path : [];
    });
}

/** `-` is standard input. As for kubectl, text is UTF-8 unless a byte order mark says UTF-16. */
export async function readTextFile(path: string): Promise<TextFile> {
  const bytes = await readBytes(path).catch((error) => Promise.reject(unreadable(path, error)));
  const encoding = { fffe: 'utf-16le', feff: 'utf-16be' }[bytes.toString('hex', 0, 2)];
  return { path: path === '-' ? '<stdin>' : path, text: new TextDecoder(encoding).decode(bytes) };
}

async function readBytes(path: string): Promise<Buffer> {
  const stats = path === '-' ? undefined : statSync(path);
  if (stats?.isFile()) {
    checkSize(stats.size);
    return readFileSync(path);
  }
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of stats ? createReadStream(path) : process.stdin) {
    size += chunk.length;
    checkSize(size);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

function checkSize(bytes: number): void {
  if (bytes > MAX_FILE_MIB * 2 ** 20) throw new Error(`it is larger than ${MAX_FILE_MIB} MiB; split it`);
}

function unreadable(path: string, error: unknown): UsageError {
  const { code = '', message } = error as NodeJS.ErrnoException;
  return new UsageError(`cannot read ${path}: ${CAUSES[code] ?? message}`);
}
