import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseSelector, selects } from '../../src/api/selectors.ts';

const labels = { tier: 'edge', 'example.com/zone': 'a', blank: '' };

test.each([
  ['tier=edge', true],
  ['tier == edge', true],
  ['tier=Edge', false],
  ['tier!=edge', false],
  ['absent!=edge', true],
  ['tier', true],
  ['!tier', false],
  ['!constructor', true],
  ['blank=', true],
  ['absent=', false],
  ['tier in (core, edge)', true],
  ['tier notin (core,edge)', false],
  ['absent notin (a)', true],
  [' tier in (core,edge),\n example.com/zone=a\n', true],
  ['tier=edge,example.com/zone=b', false],
])('%j selects: %s', (text, expected) => {
  const { selector, error } = parseSelector(text);
  expect(error).toBeUndefined();
  expect(selects(selector, labels)).toBe(expected);
});

test.each([
  '',
  '  ',
  ',',
  'a=b,',
  'a=b=c',
  'a in ()',
  'a in (b',
  'tier: edge',
  '*',
  `a=${'b'.repeat(64)}`,
  'a,'.repeat(3000),
])('%#: a malformed selector is an error, never "everything"', (text) => {
  expect(parseSelector(text)).toEqual({ error: expect.any(String) });
});

test('an absent or empty selector selects everything, and both its parts must hold', () => {
  expect(selects(undefined)).toBe(true);
  expect(selects({}, labels)).toBe(true);
  const matchExpressions = [{ key: 'blank', operator: 'Exists' as const }];
  expect(selects({ matchLabels: { tier: 'edge' }, matchExpressions }, labels)).toBe(true);
  expect(selects({ matchLabels: { tier: 'core' }, matchExpressions }, labels)).toBe(false);
});

test('a requirement and its negation never agree', () => {
  const word = fc.constantFrom('a', 'b', 'in', 'x.y-z_1');
  const property = fc.property(word, word, word, fc.dictionary(word, word), (key, one, other, some) => {
    const holds = (text: string) => selects(parseSelector(text).selector, some);
    expect(holds(key)).toBe(!holds(`!${key}`));
    expect(holds(`${key}=${one}`)).toBe(!holds(`${key}!=${one}`));
    expect(holds(`${key} in (${one},${other})`)).toBe(!holds(`${key} notin (${one},${other})`));
    expect(holds(`${key} in (${one},${other})`)).toBe(some[key] === one || some[key] === other);
  });
  fc.assert(property, { seed: 1 });
});
