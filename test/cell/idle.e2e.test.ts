import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { Annotation } from '../../src/api/keys.ts';
import { eventually } from '../support/eventually.ts';
import { countWrites } from '../support/metrics.ts';
import { useSandbox } from '../support/sandbox.ts';
import { tenant } from './flow.ts';
import { passwordFrom } from './objects.ts';

const sandbox = useSandbox({ cells: { dfw: 'DFW' }, controllers: ['dfw'] });

/** The project copies a cell's heartbeat into the status of its Cell. */
const HEARTBEATS = ['leases', 'cells/status'];

test('an idle minute causes no write but leases and heartbeats', async () => {
  const [running, held] = await Promise.all(
    [1, 2].map(() => tenant(sandbox(), { delivery: 'direct', runtime: 'statefulset' }, expect)),
  );
  const optIns = [Annotation.roster, Annotation.rollOnChange, Annotation.protectSources];
  await running.secret('db');
  await running.apply({
    container: passwordFrom('db'),
    replicas: 2,
    annotations: Object.fromEntries(optIns.map((key) => [key, 'true'])),
  });
  await held.apply({ secrets: ['absent'] });
  await running.rolledOut(2);
  await eventually(async () => expect(await held.status()).toMatchObject({ blockedReplicas: 1 }));

  const writesWithin = async (ms: number) => {
    const counters = await Promise.all(sandbox().clusters.map(countWrites));
    await sleep(ms);
    return Promise.all(counters.map((counted) => counted()));
  };
  const others = (writes: Record<string, number>[]) =>
    writes.flatMap(Object.entries).filter(([resource]) => !HEARTBEATS.includes(resource));
  await eventually(async () => expect(others(await writesWithin(2000))).toEqual([]));
  const writes = await writesWithin(60_000);
  expect(others(writes)).toEqual([]);
  expect(writes).toMatchObject([{ leases: expect.any(Number) }, { leases: expect.any(Number) }]);
});
