import fc from 'fast-check';
import { dump } from 'js-yaml';
import { describe, expect, test } from 'vitest';
import { formatPosition, objectsOf } from '../../../src/cli/documents/documents.ts';

const read = (text: string) => [...objectsOf({ path: 'f', text })];
const values = (text: string) => read(text).map(({ value }) => value);

describe('reads as kubectl does', () => {
  test.each([
    ['[0644, 0o644, 0x1F, 0b11, 1_000, 089, -07, 1e3, .5]', [420, 420, 31, 3, 1000, 89, -7, 1000, 0.5]],
    ['[y, yes, On, no, OFF, ~, "yes"]', [true, true, true, false, false, null, 'yes']],
    [
      '[1:30, 2001-01-01, 1.2.3, 1e, =, !foo bar, !!str 1]',
      ['1:30', '2001-01-01', '1.2.3', '1e', '=', 'bar', '1'],
    ],
    ['{a: 1, a: 2}', { a: 2 }],
    [
      '[&b {a: 1, c: 1}, {<<: *b, a: 2}]',
      [
        { a: 1, c: 1 },
        { a: 2, c: 1 },
      ],
    ],
    ['[&b {a: 1}, {a: 2, <<: *b}]', [{ a: 1 }, { a: 1 }]],
    ['[&b {a: 1}, &c {a: 2}, {<<: [*b, *c]}]', [{ a: 1 }, { a: 2 }, { a: 1 }]],
    ['{\n\t"a": "\\/\\u00e9"\n}', { a: '/é' }],
  ])('%s', (text, value) => expect(values(text)).toEqual([value]));

  test.each([
    ['empty documents and comments', '---\n# Source: a\n---\na: 1\n--- # next\na: 2\n...\n---\n'],
    ['CRLF', 'a: 1\r\n---\r\na: 2\r\n'],
    ['a directive', '%YAML 1.1\n---\na: 1\n---\na: 2'],
    ['a stream of JSON', '{\n  "a": 1\n}\n{"a": 2}\n'],
    ['nested Lists', 'kind: List\nitems: [{a: 1}, {kind: List, items: [{a: 2}]}]'],
  ])('%s', (_name, text) => expect(values(text)).toEqual([{ a: 1 }, { a: 2 }]));

  test('a typed list gives its items their type', () => {
    expect(values('{apiVersion: v1, kind: PodList, items: [{}]}')).toEqual([
      { apiVersion: 'v1', kind: 'Pod' },
    ]);
  });

  test('__proto__ is a key like any other', () => {
    expect(Object.keys(values('__proto__: {a: 1}')[0])).toEqual(['__proto__']);
  });

  test('any JSON value survives both notations', () => {
    const property = fc.property(fc.jsonValue({ maxDepth: 4 }), (inner) => {
      const value = JSON.parse(JSON.stringify({ inner }));
      expect(
        values(`${JSON.stringify(value, undefined, 1)}\n---\n${dump(value, { forceQuotes: true })}`),
      ).toEqual([value, value]);
    });
    fc.assert(property, { seed: 7, numRuns: 300 });
  });
});

describe('positions', () => {
  const text = 'a: 1\n---\nbase: &base\n  x: 1\nlist:\n  - name: n\n  - <<: *base\n    notes: {a.b/c: 1}\n';
  test.each([
    ['list[0].name', 'f:6:5'],
    ['list[1].notes[a.b/c]', 'f:8:13'],
    ['list[1].x', 'f:4:3'],
    ['list[0].absent.field', 'f:6:5'],
    ['absent', 'f:3:1'],
  ])('%s is at %s, with either line end', (field, position) => {
    const found = [text, text.replaceAll('\n', '\r\n')].map((each) =>
      formatPosition(read(each)[1].locate(field)),
    );
    expect(found).toEqual([position, position]);
  });

  test("a List's item", () => {
    expect(read('kind: List\nitems:\n- {}\n- a: {b: 1}')[1].locate('a.b')).toMatchObject({
      line: 4,
      column: 7,
    });
  });
});

describe('refuses', () => {
  const doubling = Array.from({ length: 40 }, (_, n) => `k${n + 1}: &k${n + 1} [*k${n}, *k${n}]`).join('\n');
  test.each([
    ['bad syntax, at its line', 'a: 1\n---\na: 1\n b: 2\n', /^f:4:\d+: /],
    ['an unrendered template', 'a: {{ .Values.a }}\n{{- end }}', /render the template first/],
    ['a Markdown fence', '```yaml\na: 1\n```\n', /remove the Markdown fence/],
    ['a non-breaking space', 'a: 1\nb:\u00a02\nc: 3', /non-breaking spaces/],
    ['aliases that multiply', `k0: &k0 [a]\n${doubling}`, /aliases expand to more than 50000 values/],
    ['an alias of its own parent', 'a: &a [*a]', /aliases expand/],
    ['deep nesting', '['.repeat(5000), /^f:1:\d+: .*(nesting|depth)/i],
  ])('%s', (_name, text, message) => expect(() => read(text)).toThrow(message));

  test.each(['password: "hunter2\nx: [', 'password: *hunter2', 'password: !hunter2 [a]'])(
    'without quoting the file: %j',
    (text) => {
      expect(() => read(text)).toThrow(/^(?!.*hunter2)f:/s);
    },
  );
});
