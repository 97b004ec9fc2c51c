import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { Annotation } from '../../src/api/keys.ts';
import { eventually } from '../support/eventually.ts';
import { countWrites } from '../support/metrics.ts';
import { countOtherWrites, untilQuiet } from '../support/quiet.ts';
import { useSandbox } from '../support/sandbox.ts';
import { tenant } from './flow.ts';
import { passwordFrom } from './objects.ts';

const sandbox = useSandbox({ cells: { dfw: 'DFW' }, controllers: ['dfw'] });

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

  await untilQuiet(sandbox().clusters);
  const [others, onCell] = await Promise.all([
    countOtherWrites(sandbox().clusters),
    countWrites(running.cell),
  ]);
  await sleep(60_000);
  expect(await others()).toEqual([]);
  expect((await onCell()).leases).toBeGreaterThan(0);
});
