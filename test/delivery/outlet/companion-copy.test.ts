import { expect, test } from 'vitest';
import { Annotation } from '../../../src/api/keys.ts';
import type { SourceObject } from '../../../src/api/sources.ts';
import { type CopyPlan, planCopy, recogniseCopy } from '../../../src/delivery/outlet/companion-copy.ts';
import type { Claim, Companion } from '../../../src/resolver/ports.ts';

const content = { type: 'Opaque', data: { k: 'AAAA' } };
const claim = (traits: Partial<Claim> = {}) =>
  new Map([['shop/web', { destination: { city: 'DFW' }, granted: true, ...traits }]]);

function plan(changes: Partial<CopyPlan> = {}, source: Partial<Companion> = {}) {
  const companion = {
    kind: 'Secret',
    namespace: 'shop',
    name: 'db',
    claims: claim(),
    latest: { content, version: '10' },
    withdrawn: false,
    ...source,
  } as const;
  return planCopy({
    projectId: 'p',
    namespace: 'ns-1',
    companion,
    claims: claim(),
    lingering: [],
    existing: undefined,
    ...changes,
  });
}

const { write: delivered } = plan() as { write: SourceObject };
const existing = recogniseCopy('p', delivered);
const stamped = (version: string) => ({
  recreate: false,
  write: { metadata: { annotations: { [Annotation.sourceVersion]: version } } },
});

test.each<[string, Partial<CopyPlan>, Partial<Companion>, object]>([
  ['nothing changed', {}, {}, { keep: true }],
  ["only the source's metadata changed", {}, { latest: { content, version: '11' } }, { keep: true }],
  [
    'a consumer waits for that newer version',
    { claims: claim({ minVersion: '11' }) },
    { latest: { content, version: '11' } },
    stamped('11'),
  ],
  [
    'a restore set versions back',
    { claims: claim({ minVersion: '10' }) },
    { latest: { content: { ...content, data: {} }, version: '3' } },
    stamped('10'),
  ],
  [
    'the source is retyped',
    {},
    { latest: { content: { ...content, type: 'other' }, version: '11' } },
    { recreate: true },
  ],
  ['the source is unreadable', {}, { latest: undefined }, { keep: true }],
  [
    'no claim is granted',
    { claims: claim({ granted: false }) },
    { latest: { content: {}, version: '11' } },
    { keep: true },
  ],
  [
    'only old Pods use it',
    { claims: new Map(), lingering: ['shop/old'] },
    { latest: { content: {}, version: '11' } },
    { keep: true },
  ],
  ['nothing here claims it', { claims: new Map() }, {}, { delete: true }],
  ['the source is withdrawn', { lingering: ['shop/old'] }, { withdrawn: true }, { delete: true }],
])('when %s', (_case, changes, source, expected) => {
  expect(plan({ existing, ...changes }, source)).toMatchObject(expected);
});

test('a companion is recognised by its own project under its own name, and holds no data in the cache', () => {
  expect(JSON.stringify(existing)).not.toContain('AAAA');
  expect(recogniseCopy('other', delivered)).toBeUndefined();
  expect(
    recogniseCopy('p', { ...delivered, metadata: { ...delivered.metadata, name: 'backup' } }),
  ).toBeUndefined();
});

test('referenced-by stays within the limit on annotations', () => {
  const claims = new Map(
    Array.from({ length: 20_000 }, (_, index) => [
      `${'n'.repeat(63)}/Deployment.apps/${'w'.repeat(248)}${index}`,
      { destination: { city: 'DFW' }, granted: true },
    ]),
  );
  expect(
    JSON.stringify((plan({ claims }) as { write: SourceObject }).write.metadata.annotations).length,
  ).toBeLessThan(256 * 1024);
});
