import { expect, test } from 'vitest';
import { podNeeds } from '../../src/cell/needs.ts';
import type { Replica } from '../../src/cell/replicas/replica.ts';
import { releasesData, reportOf } from '../../src/cell/report.ts';
import type { Standing } from '../../src/cell/runtime.ts';
import { deployment, gatedPod } from './objects.ts';
import { replica, TERMINATING } from './replica.ts';

const needing = (...secrets: string[]) => podNeeds(gatedPod('shop', 'web', secrets).spec);
const report = (replicas: Replica[], standing: Partial<Standing> = {}) =>
  reportOf(
    deployment(),
    { desiredReplicas: 4, outdatedNeeds: [], settled: true, pristine: false, ...standing },
    replicas,
    'new',
  );
const heldFor = (reason: string, message = '') => ({
  held: true,
  ready: false,
  conditions: [
    { type: 'ReferencedDataReady', status: 'False', reason, message, lastTransitionTime: '' } as const,
  ],
});

test('counts, lists by ordinal, and names the worst blocker', () => {
  const failure = { reason: 'InstanceFailing', message: 'crashes' };
  const replicas = [
    replica(10, heldFor('SourceNotFound', 'db')),
    replica(2, { ready: false, failure }),
    replica(1, { revision: 'old' }),
    replica(0),
    replica(3, TERMINATING),
  ];
  expect(report(replicas)).toMatchObject({
    desiredReplicas: 4,
    replicas: 5,
    currentReplicas: 4,
    readyReplicas: 2,
    updatedReplicas: 2,
    blockedReplicas: 1,
    instances: [0, 1, 2, 3, 10].map((ordinal) => ({ name: `web-${ordinal}` })),
    blocker: { reason: 'SourceNotFound', message: 'db' },
  });
});

test('in use is what other revisions need, terminating or yet to be made, less the roster', () => {
  const roster = {
    kind: 'ConfigMap',
    name: 'refgate-roster-web',
    optional: false,
    requiredKeys: [],
    pullOnly: false,
  } as const;
  const replicas = [
    replica(0, { needs: needing('new') }),
    replica(1, {
      ...TERMINATING,
      revision: 'old',
      needs: [...needing('b', 'a'), { ...roster, requiredKeys: [] }],
    }),
  ];
  expect(report(replicas, { outdatedNeeds: needing('c', 'a') }).inUse).toEqual([
    'Secret/a',
    'Secret/b',
    'Secret/c',
  ]);
});

test('a long message is cut between characters', () => {
  const [instance] = report([replica(0, heldFor('SourceNotFound', '🔑'.repeat(999)))]).instances;
  expect(instance?.blocker?.message).toBe(`${'🔑'.repeat(399)}…`);
});

test('a report releases data when it is of a new revision, or drops a source', () => {
  const using = (...secrets: string[]) => report([], { outdatedNeeds: needing(...secrets) });
  expect(releasesData(using('a'), using('a', 'b'))).toBe(false);
  expect(releasesData(using('a', 'b'), using('a'))).toBe(true);
  expect(releasesData({ ...using(), revision: 'earlier' }, using())).toBe(true);
  expect(releasesData(undefined, using())).toBe(true);
});
