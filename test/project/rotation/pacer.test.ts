import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { RollPacer, type RollRequest } from '../../../src/project/rotation/pacer.ts';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

/** Workloads that ask again whenever they are woken, as a controller's queue makes them. */
function fleet(maxConcurrentRolls = 1) {
  const pacer = new RollPacer({ debounceSeconds: 2, maxConcurrentRolls, rollTimeoutSeconds: 100 });
  const rolled: string[] = [];
  const ask = (id: string, traits: Partial<RollRequest> = {}) => {
    const wake = () => void setTimeout(() => rolled.includes(id) || ask(id, traits));
    if (!pacer.mayRoll(id, { hash: 'h', landed: true, serving: true, wake, ...traits })) return;
    rolled.push(id);
    pacer.cancel(id);
  };
  return { pacer, rolled, ask };
}

test('waits for data to hold still, but not for ever', () => {
  const { rolled, ask } = fleet();
  let seconds = 0;
  for (; rolled.length === 0; seconds++) {
    ask('a', { hash: String(seconds) });
    vi.advanceTimersByTime(1000);
  }
  expect(seconds).toBe(31);
});

test('waits for data to land', () => {
  const { rolled, ask } = fleet();
  ask('a', { landed: false });
  vi.advanceTimersByTime(60_000);
  expect(rolled).toEqual([]);
  ask('a');
  expect(rolled).toEqual(['a']);
});

test('passes a slot on when a roll ends, when it stalls, and past one who no longer needs it', () => {
  const { pacer, rolled, ask } = fleet();
  for (const id of ['a', 'b', 'c', 'd']) ask(id);
  ask('idle', { serving: false });
  vi.advanceTimersByTime(3000);
  expect(rolled).toEqual(['a', 'idle']);
  pacer.forget('b');
  pacer.track('a', false);
  vi.advanceTimersByTime(10);
  expect(rolled).toEqual(['a', 'idle', 'c']);
  vi.advanceTimersByTime(101_000);
  expect(rolled).toEqual(['a', 'idle', 'c', 'd']);
});

test("a former leader's roll keeps its slot", () => {
  const { pacer, rolled, ask } = fleet();
  pacer.track('earlier', true, true);
  ask('a');
  vi.advanceTimersByTime(10_000);
  expect(rolled).toEqual([]);
});
