import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { load } from 'js-yaml';
import { expect, onTestFinished, test } from 'vitest';
import { validateWorkload } from '../../src/admission/rules/validate.ts';
import { configOf } from '../../src/api/config/config.ts';
import type { Workload } from '../../src/api/workload.ts';
import { ROSTER_FILE, rosterMapOf } from '../../src/cell/runner/objects.ts';
import { unsupportedIn } from '../../src/cell/runner/unsupported.ts';
import { deployment, settingsOf } from './objects.ts';

test('the example is admitted, and the runner honours it', async () => {
  const example = load(await readFile('examples/roster/workload.yaml', 'utf8')) as Workload;
  expect(validateWorkload(example, configOf())).toEqual([]);
  const placed = deployment({ spec: example.spec.template.spec, annotations: example.metadata.annotations });
  expect(unsupportedIn(placed, settingsOf().cell)).toBeUndefined();
});

test('its sidecar finds its peers and the majority, and follows the file', async () => {
  const dir = await mkdtemp(join(tmpdir(), 'roster-'));
  const env = { ROSTER: join(dir, ROSTER_FILE), PORT: '0', POD_NAME: 'store-0', POD_IP: '10.0.0.0' };
  const sidecar = spawn(process.execPath, ['examples/roster/peers.mjs'], { env });
  onTestFinished(async () => {
    sidecar.kill();
    await rm(dir, { recursive: true });
  });
  const url = String(await once(sidecar.stdout, 'data')).trim();
  const askWith = async (epoch: number, readiness: boolean[]) => {
    const members = readiness.map((ready, index) => ({
      name: 'store-0',
      cell: `cell-${index}`,
      city: 'DFW',
      address: `10.0.0.${index}`,
      ready,
    }));
    await writeFile(
      env.ROSTER,
      rosterMapOf(deployment(), { epoch, size: 3, majority: 2, members }).data?.[ROSTER_FILE] ?? '',
    );
    const response = await fetch(url);
    return { status: response.status, ...((await response.json()) as object) };
  };
  expect(await askWith(1, [true, true, false])).toMatchObject({
    status: 200,
    quorum: true,
    peers: [{ cell: 'cell-1' }],
  });
  expect(await askWith(2, [true, false, false])).toMatchObject({ status: 503, epoch: 2, size: 3, peers: [] });
});
