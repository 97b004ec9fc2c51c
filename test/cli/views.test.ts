import fc from 'fast-check';
import { expect, test } from 'vitest';
import { workloads } from '../../src/api/resources.ts';
import { noticeOf } from '../../src/cli/cluster/events.ts';
import { parseDuration } from '../../src/cli/duration.ts';
import { mermaidOf } from '../../src/cli/explain/mermaid.ts';
import { drawTree } from '../../src/cli/tree.ts';
import { liveView } from '../../src/cli/wait/live-view.ts';
import { streamView } from '../../src/cli/wait/stream-view.ts';

const target = { resource: workloads, namespace: 'shop', name: 'web' };
const progress = { desired: 2, ready: 1, updated: 2 };
const blocker = {
  state: 'blocked',
  reason: 'SourceNotFound',
  message: 'Secret "db" does not exist; create it',
  progress,
};
const stuck = { target, events: [], verdict: { ...blocker, parts: [{ name: 'Cell/dfw', ...blocker }] } };
const done = { target, events: [], verdict: { state: 'ready', reason: 'RolledOut', message: 'done' } };

test('a tree fits its width and holds no control character, whatever the cluster says', () => {
  const text = fc.string({
    unit: fc.constantFrom(...'ab  \n\r\x1b\x9b\x07\u202e'),
    maxLength: 200,
    size: 'max',
  });
  const property = fc.property(text, text, fc.integer({ min: 30, max: 120 }), (name, message, width) => {
    const leaf = { name: `x${name}`, message, state: 'blocked', progress };
    const lines = drawTree(
      { ...leaf, children: [leaf, { ...leaf, children: [leaf] }] },
      { width, colour: false },
    );
    expect(lines.filter((line) => line.length > width || /[\p{Cc}\u202e]/u.test(line))).toEqual([]);
  });
  fc.assert(property, { seed: 3, numRuns: 300 });
});

test('the live view erases exactly what it drew, and draws nothing twice', () => {
  const writes: string[] = [];
  const show = liveView(
    { isTTY: true, columns: 100, rows: 24, hasColors: () => false, write: (text) => writes.push(text) },
    60_000,
  );
  show({ finished: [], pending: [stuck], elapsedMs: 0 });
  show({ finished: [], pending: [stuck], elapsedMs: 10 });
  show({ finished: [done], pending: [], elapsedMs: 20 });
  expect(writes).toEqual([
    [
      '\x1b[?7l! Workload/web  █████░░░░░ 1/2 ready  SourceNotFound: Secret "db" does not exist',
      '├─ ! Cell/dfw  █████░░░░░ 1/2 ready  SourceNotFound',
      '└─ · Remedy: create it',
      'waiting for 1 object, 0s of 60s',
      '\x1b[?7h',
    ].join('\n'),
    '\x1b[4A\r\x1b[J✔ Workload/web  done\n\x1b[?7l\x1b[?7h',
  ]);
});

test('a pipe gets a line for each change', () => {
  const lines: string[] = [];
  const show = streamView((text) => lines.push(text));
  const event = { about: 'Pod/web-0', reason: 'FailedMount', message: 'bell\x07' };
  for (const pending of [stuck, stuck, { ...stuck, events: [event] }])
    show({ finished: [], pending: [pending], elapsedMs: 100 });
  show({ finished: [done], pending: [], elapsedMs: 1500 });
  expect(lines).toEqual([
    '  0.1s Workload/web Cell/dfw blocked: 1/2 ready; SourceNotFound: Secret "db" does not exist\n',
    '  0.1s Workload/web blocked: 1/2 ready; SourceNotFound: Secret "db" does not exist; create it\n',
    '  0.1s Workload/web Pod/web-0 warning: FailedMount: bell\\u0007\n',
    '  1.5s Workload/web ready: done\n',
  ]);
});

test("a probe's output is withheld", () => {
  const event = {
    involvedObject: { kind: 'Pod', name: 'a' },
    reason: 'Unhealthy',
    message: 'Readiness probe failed: password=hunter2',
  };
  expect(noticeOf(event).message).toBe('Readiness probe failed');
});

test('a name stays text in a Mermaid label', () => {
  expect(mermaidOf({ name: 'a"]<b>', state: 'ready', users: [] })[1]).toBe('  n0["a#34;#93;#60;b#62;"]');
});

test.each([
  ['0', 0],
  ['90', 90_000],
  ['1h30m', 5_400_000],
  ['1.5s', 1500],
  ['250ms', 250],
])('the duration %s', (text, ms) => {
  expect(parseDuration(text, '--timeout')).toBe(ms);
});
