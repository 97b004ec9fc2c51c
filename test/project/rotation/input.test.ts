import { expect, test } from 'vitest';
import { hashKeyOf } from '../../../src/project/rotation/hash-key.ts';
import { compareInput, inputOf } from '../../../src/project/rotation/input.ts';
import type { Reference } from '../../../src/references/collect.ts';
import type { Reading } from '../../../src/resolver/reading.ts';
import { judge } from '../../../src/resolver/resolution.ts';
import { present, reference } from '../../resolver/fixtures.ts';

interface Situation {
  key: string;
  namespace: string;
  used: Reference;
  reading: Reading;
}

const keyed = reference('db', { keys: ['a', 'b'] });
const start: Situation = {
  key: 'one',
  namespace: 'shop',
  used: keyed,
  reading: present({ a: 'x', b: 'yz' }),
};

function input(changes: Partial<Situation> = {}) {
  const { key, namespace, used, reading } = { ...start, ...changes };
  return inputOf(
    hashKeyOf(Buffer.from(key)),
    { metadata: { namespace, name: 'web' } },
    judge([used], () => reading, undefined),
  );
}

test.each<[string, Partial<Situation>, boolean]>([
  ['a consumed value', { reading: present({ a: 'new', b: 'yz' }) }, true],
  ['a byte that moves between values', { reading: present({ a: 'xy', b: 'z' }) }, true],
  [
    'an optional source that goes',
    { used: { ...keyed, optional: true }, reading: { state: 'absent' } },
    true,
  ],
  ['an unused key', { reading: present({ a: 'x', b: 'yz', c: 'new' }) }, false],
  ['metadata', { reading: present({ b: 'yz', a: 'x' }, { version: '2' }) }, false],
  ['a new hash key', { key: 'two', reading: present({ a: 'new' }) }, false],
  ['other references', { used: reference('other') }, false],
  ['a required source that goes', { reading: { state: 'absent' } }, false],
  [
    'an optional source that may not be read',
    { used: { ...keyed, optional: true }, reading: { state: 'forbidden' } },
    false,
  ],
  ['a failed read', { reading: { state: 'failed', error: 'timeout' } }, false],
])('a roll for %s: %#', (_case, changes, rolls) => {
  expect(compareInput(input().observed, input(changes)).changed).toBe(rolls);
});

test('first sight and a pull secret roll nothing', () => {
  expect(compareInput(undefined, input())).toEqual({ changed: false, observed: input().observed });
  const used = reference('pull', { pullOnly: true });
  expect(
    compareInput(input({ used }).observed, input({ used, reading: present({ a: 'new' }) })).changed,
  ).toBe(false);
});

test('equal data hashes differently under another key, namespace or name', () => {
  const others = [{}, { key: 'two' }, { namespace: 'other' }, { used: { ...keyed, name: 'guess' } }];
  expect(new Set(others.map((changes) => input(changes).observed.hash)).size).toBe(4);
});
