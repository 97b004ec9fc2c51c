// The commands as users run them, and the library's calls. `SEED=n` gives other inputs.
import { Sandbox } from '../../src/sandbox/sandbox.ts';
import { seeded } from '../cli/inputs.ts';
import { checkRows, libraryRows } from '../cli/offline.ts';
import { clusterRows } from '../cli/online.ts';
import type { Suite } from '../measure.ts';

export const suite: Suite = async function* () {
  const random = seeded(Number(process.env.SEED ?? 1));
  yield* checkRows(random);
  yield* libraryRows(random);
  const sandbox = await Sandbox.start({ cells: {}, roles: [], controllers: false, nodes: false });
  try {
    for (const count of [10, 10_000]) yield* clusterRows(sandbox.project, random, count);
  } finally {
    await sandbox.stop();
  }
};
