import { mkdir, mkdtemp, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { test as base, expect } from 'vitest';
import { findBinaries } from '../../src/sandbox/binaries.ts';

const toolset = { name: 'tools', programs: ['one', 'two'], packages: ['tools=1'] };

const test = base.extend<{ root: string }>({
  root: async ({ task: _ }, use) => {
    const root = await mkdtemp(join(tmpdir(), 'refgate-'));
    await use(root);
    await rm(root, { recursive: true });
  },
});

async function script(path: string, body = '') {
  await mkdir(dirname(path), { recursive: true });
  await writeFile(path, `#!/bin/sh\nPATH=/usr/bin:/bin\n${body}\n`, { mode: 0o755 });
}

const envOf = (root: string) => ({
  env: { PATH: join(root, 'path'), KUBEBUILDER_ASSETS: join(root, 'assets'), XDG_CACHE_HOME: root },
});
const installing = (programs: string) =>
  `mkdir -p "$5/bin" && cd "$5/bin" && touch ${programs} && chmod +x ${programs}`;

test('KUBEBUILDER_ASSETS comes first, and PATH has the rest', async ({ root }) => {
  for (const file of ['assets/one', 'path/one', 'path/two']) await script(join(root, file));
  expect(await findBinaries(toolset, envOf(root))).toEqual({
    one: join(root, 'assets/one'),
    two: join(root, 'path/two'),
  });
});

test('with no installer, one line says what to install', async ({ root }) => {
  await expect(findBinaries(toolset, envOf(root))).rejects.toThrow(
    /^cannot find one, two; .*install micromamba[^\n]*$/,
  );
});

test('installs once, from conda-forge alone, over an incomplete cache', async ({ root }) => {
  await script(join(root, 'refgate/tools/bin/one'));
  await script(join(root, 'path/mamba'), `echo "$@" >> ${root}/calls; ${installing('one two')}`);
  await findBinaries(toolset, envOf(root));
  expect((await findBinaries(toolset, envOf(root))).two).toBe(join(root, 'refgate/tools/bin/two'));
  expect(await readFile(join(root, 'calls'), 'utf8')).toMatch(
    /^create .* --override-channels -c conda-forge tools=1\n$/,
  );
});

test('an install that fails half way leaves no cache behind', async ({ root }) => {
  await script(join(root, 'path/micromamba'), `${installing('one two')}; echo disk full >&2; exit 1`);
  await expect(findBinaries(toolset, envOf(root))).rejects.toThrow('could not install tools=1: disk full');
  expect(await readdir(join(root, 'refgate'))).toEqual([]);
});
