import { execFile } from 'node:child_process';
import { accessSync, constants } from 'node:fs';
import { mkdir, mkdtemp, rename, rm } from 'node:fs/promises';
import { homedir } from 'node:os';
import { delimiter, dirname, join, resolve } from 'node:path';
import { promisify } from 'node:util';

export const KUBERNETES = '1.34';

/** Programs, and the conda-forge packages that hold them. */
export interface Toolset<Program extends string> {
  /** Names the folder in the cache. */
  readonly name: string;
  readonly programs: readonly Program[];
  readonly packages: readonly string[];
}

export const SERVERS = {
  name: `kubernetes-${KUBERNETES}`,
  programs: ['etcd', 'kube-apiserver', 'kube-controller-manager', 'kube-scheduler'],
  packages: [`kubernetes-server=${KUBERNETES}`, 'etcd'],
} as const;

export type Binaries = Record<(typeof SERVERS.programs)[number], string>;

export interface Search {
  env?: NodeJS.ProcessEnv;
  /** Where to look before the cache. The default is `KUBEBUILDER_ASSETS`, then PATH. */
  folders?: readonly string[];
  /** Ends an install. */
  signal?: AbortSignal;
  /** Hears of an install, which takes a while. */
  announce?(line: string): void;
}

/** Finds the programs in `KUBEBUILDER_ASSETS`, on PATH or in the cache, or else installs them there. */
export async function findBinaries<Program extends string>(
  toolset: Toolset<Program>,
  { env = process.env, folders, signal, announce }: Search = {},
): Promise<Record<Program, string>> {
  const path = (env.PATH ?? '').split(delimiter);
  const cache = join(env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'refgate', toolset.name);
  const allIn = (places: readonly string[]): Record<Program, string> | undefined => {
    const found = toolset.programs.map((program) => [program, locate(program, places)]);
    return found.every(([, file]) => file) ? Object.fromEntries(found) : undefined;
  };
  const cached = [join(cache, 'bin')];
  const present = allIn(folders ?? [env.KUBEBUILDER_ASSETS ?? '', ...path]) ?? allIn(cached);
  if (present) return present;

  const installer = ['micromamba', 'mamba', 'conda'].map((name) => locate(name, path)).find(Boolean);
  if (!installer) {
    throw new Error(
      `cannot find ${toolset.programs.join(', ')}; put them on PATH or in KUBEBUILDER_ASSETS, or install micromamba so that refgate can fetch them`,
    );
  }
  announce?.(`installing ${toolset.packages.join(' and ')} from conda-forge into ${cache}`);
  await mkdir(dirname(cache), { recursive: true });
  // The programs do not depend on their location, so the cache can appear whole or not at all.
  const staging = await mkdtemp(`${cache}.partial-`);
  try {
    await install(installer, join(staging, 'env'), toolset.packages, { env, signal });
    if (!allIn(cached)) {
      await rm(cache, { recursive: true, force: true });
      await rename(join(staging, 'env'), cache);
    }
  } finally {
    await rm(staging, { recursive: true, force: true });
  }
  const installed = allIn(cached);
  if (!installed) throw new Error(`${installer} did not put ${toolset.programs.join(', ')} in ${cache}`);
  return installed;
}

async function install(
  installer: string,
  prefix: string,
  packages: readonly string[],
  options: Pick<Search, 'env' | 'signal'>,
): Promise<void> {
  const args = ['create', '--yes', '--quiet', '--prefix', prefix, '--override-channels', '-c', 'conda-forge'];
  await promisify(execFile)(installer, [...args, ...packages], options).catch(({ stderr, message }) => {
    const reason = String(stderr || message)
      .trim()
      .split('\n')
      .at(-1);
    throw new Error(`${installer} could not install ${packages.join(' and ')}: ${reason}`);
  });
}

function locate(program: string, folders: readonly string[]): string | undefined {
  return folders
    .filter(Boolean)
    .map((folder) => resolve(folder, program))
    .find((file) => {
      try {
        accessSync(file, constants.X_OK);
        return true;
      } catch {
        return false;
      }
    });
}
