import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { tokenOf } from '../../src/api/sources.ts';
import { collect } from '../../src/references/collect.ts';
import { KindTable } from '../../src/references/kinds.ts';
import { SITES } from '../admission/sites.ts';
import { hasSharedData, sharedData } from '../support/shared-data.ts';

const kinds = new KindTable({ kinds: [{ group: 'example.com', kind: 'App', path: 'spec' }] });
const inPod = (spec: unknown) => collect(kinds.find('', 'Pod'), { spec });
const inApp = (spec: unknown) => collect(kinds.find('example.com', 'App'), { spec });
const key = (name: string, optional?: boolean) => ({
  valueFrom: { secretKeyRef: { name: 'db', key: name, optional } },
});

test.each(SITES)('finds $path', ({ path, kind, spec }) => {
  expect(inPod(spec('x')).references).toMatchObject([{ kind, name: 'x', paths: [`spec.${path}`] }]);
});

test('a source is optional only if every use is, and keeps the keys of each', () => {
  expect(
    inPod({ containers: [{ env: [key('b', true), key('a'), key('b', true)] }] }).references,
  ).toMatchObject([{ optional: false, keys: ['a', 'b'], requiredKeys: ['a'] }]);
  expect(inPod({ containers: [{ env: [key('a', true)] }] }).references).toMatchObject([
    { optional: true, requiredKeys: [] },
  ]);
});

test('one use of the whole source means all its keys', () => {
  const [reference] = inPod({
    containers: [{ envFrom: [{ secretRef: { name: 'db' } }] }, { env: [key('a')] }],
  }).references;
  expect(reference).toMatchObject({ keys: undefined, requiredKeys: ['a'] });
});

test('a pull secret that is also mounted is not pull-only, and is never optional', () => {
  const imagePullSecrets = [{ name: 'a', optional: true }, { name: 'b' }];
  expect(inPod({ imagePullSecrets, volumes: [{ secret: { secretName: 'b' } }] }).references).toMatchObject([
    { name: 'a', pullOnly: true, optional: false },
    { name: 'b', pullOnly: false },
  ]);
});

test('nulls and empty names are absent', () => {
  const spec = {
    containers: [
      null,
      { env: null, envFrom: [{ secretRef: { name: '' } }, { configMapRef: { name: null } }] },
    ],
  };
  expect(inApp(spec)).toEqual({ references: [], faults: [] });
});

test.each([
  ['spec', 'text'],
  ['spec.volumes', { volumes: { 0: { secret: { secretName: 'db' } } } }],
  ['spec.volumes[0]', { volumes: [[{ secret: { secretName: 'db' } }]] }],
  ['spec.volumes[0].secret.secretName', { volumes: [{ secret: { secretName: ['db'] } }] }],
  ['spec.Volumes', { Volumes: [{ secret: { secretName: 'db' } }] }],
  ['spec.volumes[0].secret.ſecretName', { volumes: [{ secret: { secretName: 'mine', ſecretName: 'db' } }] }],
])('what could hide a reference at %s is a fault', (field, spec) => {
  expect(inApp(spec).faults).toMatchObject([{ type: 'Invalid', field }]);
});

test('names of Object.prototype are names like any other', () => {
  const spec = JSON.parse(
    '{"__proto__":{"volumes":1},"imagePullSecrets":[{"name":"__proto__"},{"name":"constructor"}]}',
  );
  expect(inApp(spec)).toMatchObject({
    references: [{ name: '__proto__' }, { name: 'constructor' }],
    faults: [],
  });
});

describe('for any', () => {
  test('mix of sites, the result is the sorted set of what was put in', () => {
    const uses = fc.array(fc.tuple(fc.constantFrom(...SITES), fc.constantFrom('a', 'b', 'B', 'a.b', 'a-b')));
    const property = fc.property(uses, (chosen) => {
      const merged: Record<string, unknown[]> = {};
      for (const [{ spec }, name] of chosen) {
        for (const [list, entries] of Object.entries(spec(name)))
          merged[list] = [...(merged[list] ?? []), ...entries];
      }
      const { references } = inPod(merged);
      expect(references.map(tokenOf)).toEqual(
        [...new Set(chosen.map(([{ kind }, name]) => `${kind}/${name}`))].sort(),
      );
      expect(references.flatMap(({ paths }) => paths)).toHaveLength(chosen.length);
    });
    fc.assert(property, { seed: 1 });
  });

  test('JSON in place of a name, it is absent, a reference or a fault', () => {
    const property = fc.property(fc.constantFrom(...SITES), fc.jsonValue(), ({ spec }, name) => {
      const { references, faults } = inApp(spec(name as string));
      expect(references.length + faults.length).toBe(name === null || name === '' ? 0 : 1);
    });
    fc.assert(property, { seed: 2 });
  });
});

test.skipIf(!hasSharedData)('agrees with the references of public workloads', () => {
  const lines = readFileSync(sharedData('manifests', 'workloads.jsonl'), 'utf8').trim().split('\n');
  for (const { source, object, references } of lines.map((line) => JSON.parse(line))) {
    expect(collect(kinds.of(object), object).references.map(tokenOf), source).toEqual(references.toSorted());
  }
});
