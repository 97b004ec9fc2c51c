import { expect, test } from 'vitest';
import { type Reading, takeReading } from '../../src/resolver/reading.ts';
import { judge } from '../../src/resolver/resolution.ts';
import { present, reference } from './fixtures.ts';

const LIMITS = { perObjectLimitBytes: 10, aggregateLimitBytes: 15 };

test.each<[string, Reading, string | undefined, 'skipped' | 'blocked' | 'used']>([
  ['absent', { state: 'absent' }, 'SourceNotFound', 'skipped'],
  ['forbidden', { state: 'forbidden' }, 'SourceUnauthorized', 'skipped'],
  ['unreadable', { state: 'failed', error: 'timeout' }, 'Resolving', 'blocked'],
  ['banned', present({}, { ban: 'may not leave' }), 'SourceUnauthorized', 'skipped'],
  ['one byte too large', present({}, { size: 11 }), 'SourceTooLarge', 'skipped'],
  ['exactly at the limit', present({}, { size: 10 }), undefined, 'used'],
])('a source that is %s', (_case, reading, reason, whenOptional) => {
  const required = judge([reference('db')], () => reading, LIMITS);
  expect([required.blocker?.reason, required.settled]).toEqual([reason, reason !== 'Resolving']);
  const { outcomes, blocker } = judge([reference('db', { optional: true })], () => reading, LIMITS);
  expect(outcomes[0]?.blocker?.reason).toBe(reason);
  expect(blocker ? 'blocked' : outcomes[0]?.skipped ? 'skipped' : 'used').toBe(whenOptional);
});

test('the aggregate refuses only what does not fit, optional or not', () => {
  const sizes: Record<string, number> = { a: 10, b: 6, c: 5 };
  const { outcomes, blocker } = judge(
    [reference('a'), reference('b', { optional: true }), reference('c')],
    ({ name }) => present({}, { size: sizes[name] }),
    LIMITS,
  );
  expect(outcomes.map(({ source }) => source !== undefined)).toEqual([true, false, true]);
  expect(blocker).toEqual({ reason: 'SourceTooLarge', message: expect.stringContaining('Secret "b"') });
});

test('where nothing is copied there is no limit and no ban', () => {
  expect(
    judge([reference('db')], () => present({}, { size: 1e9, ban: 'no' }), undefined).blocker,
  ).toBeUndefined();
});

test('an inherited property is not a key', () => {
  const { blocker } = judge(
    [reference('db', { requiredKeys: ['constructor', 'here'] })],
    () => present({ here: '' }),
    LIMITS,
  );
  expect(blocker?.message).toBe('Secret "db" has no key "constructor"; add it or correct the reference');
});

test('every missing source is named, up to a point', () => {
  const { blocker } = judge(
    [...'abcdefg'].map((name) => reference(name)),
    () => ({ state: 'absent' }),
    LIMITS,
  );
  expect(blocker?.message).toMatch(/^Secret "a".*Secret "e".*and 2 more$/);
});

test.each([
  ['Secret', { data: { key: 'AAECAw==' } }, 7],
  ['ConfigMap', { data: { key: 'é' }, binaryData: { b: 'AAE=' } }, 8],
] as const)('the size of a %s counts keys and decoded values', async (kind, content, size) => {
  const reading = await takeReading(
    { read: async () => ({ metadata: { name: 'x' }, ...content }) },
    { kind, namespace: 'shop', name: 'x' },
  );
  expect(reading).toMatchObject({ size });
});
