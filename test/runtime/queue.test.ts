import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { Priority, type Reconcile, WorkQueue } from '../../src/runtime/queue.ts';
import { testScope } from '../support/scope.ts';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

const takes = (ms: number) => new Promise<undefined>((resolve) => setTimeout(resolve, ms));

function queueOf(reconcile: Reconcile, concurrency = 1) {
  const scope = testScope();
  const ran: string[] = [];
  const queue = new WorkQueue({ name: 'test', concurrency }, scope, (key) => {
    ran.push(key);
    return reconcile(key);
  });
  return { queue, ran, scope };
}

test('waits to be started, then runs each key once, by priority', async () => {
  const { queue, ran } = queueOf(() => takes(1));
  for (const key of ['low', 'promoted']) queue.add(key, Priority.low);
  for (const key of ['a', 'b', 'a', 'promoted']) queue.add(key);
  queue.add('a', Priority.low);
  await vi.advanceTimersByTimeAsync(100);
  expect(ran).toEqual([]);
  queue.start();
  await vi.advanceTimersByTimeAsync(100);
  expect(ran).toEqual(['a', 'b', 'promoted', 'low']);
});

test('a key that is added while it runs runs once more, afterwards', async () => {
  const { queue, ran } = queueOf(() => takes(50), 4);
  queue.start();
  queue.add('a');
  await vi.advanceTimersByTimeAsync(10);
  queue.add('a');
  queue.add('a');
  await vi.advanceTimersByTimeAsync(10);
  expect(ran).toEqual(['a']);
  await vi.advanceTimersByTimeAsync(500);
  expect(ran).toEqual(['a', 'a']);
});

test('an urgent key does not wait for busy workers', async () => {
  const { queue, ran } = queueOf(() => takes(1000));
  queue.start();
  for (const key of ['a', 'b']) queue.add(key);
  await vi.advanceTimersByTimeAsync(10);
  queue.add('rotation', Priority.urgent);
  await vi.advanceTimersByTimeAsync(10);
  expect(ran).toEqual(['a', 'rotation']);
});

test('backs off from a key that keeps failing, and stops with its scope', async () => {
  const { queue, ran, scope } = queueOf(() => Promise.reject(new Error('no')));
  queue.start();
  queue.add('a');
  await vi.advanceTimersByTimeAsync(60_000);
  const tries = ran.length;
  expect(tries).toBeGreaterThan(10);
  expect(tries).toBeLessThan(20);
  scope.stop();
  await vi.advanceTimersByTimeAsync(60_000);
  expect(ran).toHaveLength(tries);
});

test('of two delays the earlier holds', async () => {
  const { queue, ran } = queueOf(async () => undefined);
  queue.start();
  for (const delay of [500, 100, 300]) queue.addAfter('a', delay);
  await vi.advanceTimersByTimeAsync(150);
  expect(ran).toEqual(['a']);
  await vi.advanceTimersByTimeAsync(1000);
  expect(ran).toEqual(['a']);
});

test("keys that yield wait for a peer's pressing work, then go one at a time, deferred ones first", async () => {
  const peers = new Set<WorkQueue>();
  const ran: string[] = [];
  const options = { name: 'test', concurrency: 8, peers };
  const data = new WorkQueue(options, testScope(), () => takes(6500));
  const status = new WorkQueue(options, testScope(), (key) => {
    ran.push(key);
    return takes(1000);
  });
  for (const queue of peers) queue.start();

  data.add('burst');
  for (const key of ['a', 'b', 'c', 'd']) status.add(key, Priority.low);
  status.add('record', Priority.deferred);
  await vi.advanceTimersByTimeAsync(4900);
  expect(ran).toEqual([]);
  await vi.advanceTimersByTimeAsync(500);
  expect(ran).toEqual(['record']);
  await vi.advanceTimersByTimeAsync(1000);
  expect(ran).toEqual(['record', 'a']);
  await vi.advanceTimersByTimeAsync(200);
  expect(ran).toEqual(['record', 'a', 'b', 'c', 'd']);
});
