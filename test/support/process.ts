import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { packageRoot } from '../../src/api/version.ts';
import { findBinaries, KUBERNETES } from '../../src/sandbox/binaries.ts';

export const REFGATE = join(packageRoot(), 'dist/bin/refgate.cjs');

const KUBECTL = {
  name: `kubectl-${KUBERNETES}`,
  programs: ['kubectl'],
  packages: [`kubernetes-client=${KUBERNETES}`],
} as const;

/** Starts a program in the repository's root. `output` grows as it writes. */
export function launch(command: string, args: string[], input = '') {
  const child = spawn(command, args, { cwd: packageRoot() });
  const output = { stdout: '', stderr: '' };
  for (const stream of ['stdout', 'stderr'] as const) {
    child[stream].setEncoding('utf8').on('data', (text) => {
      output[stream] += text;
    });
  }
  child.stdin.on('error', () => {}).end(input);
  return {
    child,
    output,
    ended: once(child, 'close').then(([code]) => ({ code: code as number | null, ...output })),
  };
}

export const refgate = (...args: string[]) => launch(process.execPath, [REFGATE, ...args]).ended;

/** The kubectl that matches the sandbox's servers, whatever is on PATH. */
export async function kubectl(args: string[], input?: string) {
  const binaries = await findBinaries(KUBECTL, { folders: [] });
  return launch(binaries.kubectl, args, input).ended;
}

/** A process that has died counts as gone, whether or not its parent has collected it. */
export function isRunning(pid: number): boolean {
  try {
    return !execFileSync('ps', ['-o', 'stat=', '-p', String(pid)], { encoding: 'utf8' }).includes('Z');
  } catch (error) {
    if ((error as { status?: number }).status === 1) return false;
    throw error;
  }
}
