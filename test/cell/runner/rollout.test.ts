import { expect, test } from 'vitest';
import type { StatefulSet } from '../../../src/api/objects.ts';
import { creationBlocker } from '../../../src/cell/runner/failed-creates.ts';
import { stuckPods } from '../../../src/cell/runner/rollout.ts';
import { replica, TERMINATING } from '../replica.ts';

const setAt = (observedGeneration: number) =>
  ({
    metadata: { name: 'web', generation: 2 },
    spec: { replicas: 2 },
    status: { observedGeneration, updateRevision: 'new' },
  }) as StatefulSet;

const old = { templateHash: 'old' };
const broken = { ready: false };
const gated = { ready: false, held: true };
const ordinalsOf = (states: object[], observed = 2, lacksData = false) =>
  stuckPods(
    setAt(observed),
    states.map((state, ordinal) => replica(ordinal, state)),
    lacksData,
  ).map(({ metadata }) => Number(metadata.name.slice(4)));

test.each<[string, object[], number[]]>([
  ['healthy outdated Pods stay', [old, old], []],
  ['a gated current Pod stays', [old, gated], []],
  [
    'every gated outdated Pod goes',
    [{ ...old, ...gated }, gated, { ...old, ...broken, otherGates: ['Quota'] }],
    [0, 2],
  ],
  ['the first broken outdated Pod goes', [old, { ...old, ...broken }, { ...old, ...broken }], [1]],
  ['it stays while the new revision is unproven', [{ ...old, ...broken }, gated], []],
  [
    'it stays while another Pod is going',
    [
      { ...old, ...broken },
      { ...old, ...TERMINATING },
    ],
    [],
  ],
  ['a Pod is not deleted twice', [{ ...old, ...gated, ...TERMINATING }], []],
])('%s', (_, states, ordinals) => {
  expect(ordinalsOf(states)).toEqual(ordinals);
});

test('nothing goes until the controller has seen the template', () => {
  expect(ordinalsOf([{ ...old, ...gated }], 1)).toEqual([]);
});

test('only gated Pods go for a revision that lacks its data', () => {
  expect(ordinalsOf([{ ...old, ...broken }], 2, true)).toEqual([]);
  expect(ordinalsOf([{ ...old, ...gated }], 2, true)).toEqual([0]);
});

test('a refused creation counts only while Pods are missing and none was made since', () => {
  const failures = ['2030-01-01', '2030-01-03'].map((lastSeen) => ({
    metadata: { name: '' },
    setKey: '',
    setUid: '',
    message: lastSeen,
    lastSeen,
  }));
  const madeOn = (...days: string[]) =>
    creationBlocker(
      setAt(2),
      days.map((creationTimestamp, ordinal) => replica(ordinal, { metadata: { creationTimestamp } })),
      failures,
    )?.message;
  expect(madeOn('2030-01-02')).toBe('2030-01-03');
  expect(madeOn('2030-01-04')).toBeUndefined();
  expect(madeOn('2030-01-02', '2030-01-02')).toBeUndefined();
});
