import fc from 'fast-check';
import { expect, test } from 'vitest';
import type { Companion } from '../../src/resolver/ports.ts';
import { type Consumer, Resolver } from '../../src/resolver/resolver.ts';
import { reference } from './fixtures.ts';

const id = (name: string) => ({ kind: 'Secret', namespace: 'shop', name }) as const;
const consumer = (name: string, sources: string[]): Consumer => ({
  id: name,
  namespace: 'shop',
  destination: { city: 'DFW' },
  references: sources.map((source) => reference(source)),
});

/** A project whose sources are in a map, and a back end that follows the port's rules to the letter. */
function world(limits = {}) {
  const sources = new Map<string, string | Error>();
  const copies = new Map<string, string | undefined>();
  const reads: string[] = [];
  let version = 0;
  const versions = new Map<string, number>();
  const resolver = new Resolver({
    limits,
    trustedSources: [{ kind: 'Secret', name: 'trusted' }],
    reader: {
      async read({ name }) {
        reads.push(name);
        const [value, resourceVersion] = [sources.get(name), String(versions.get(name))];
        await Promise.resolve();
        if (value instanceof Error) throw value;
        return value === undefined ? undefined : { metadata: { name, resourceVersion }, data: { k: value } };
      },
    },
    backend: {
      copies: true,
      sync({ name, claims, latest, withdrawn }: Companion) {
        if (withdrawn || claims.size === 0) copies.delete(name);
        else if (latest && [...claims.values()].some(({ granted }) => granted))
          copies.set(name, latest.content.data?.k);
      },
    },
  });
  const set = (name: string, value: string | Error | undefined) => {
    versions.set(name, ++version);
    if (value === undefined) sources.delete(name);
    else sources.set(name, value);
  };
  const change = (name: string, value: string | Error | undefined) => {
    set(name, value);
    return resolver.refresh(id(name));
  };
  return { resolver, sources, copies, reads, set, change };
}

test('reads only what is referenced and untrusted, and shares reads among consumers', async () => {
  const { resolver, reads, change } = world();
  await change('unrelated', 'AAAA');
  await Promise.all(
    Array.from({ length: 50 }, (_, index) => resolver.resolve(consumer(`w${index}`, ['db', 'trusted']))),
  );
  await resolver.resolve(consumer('w0', ['db']), { fresh: false });
  expect(reads).toEqual(['db']);
});

test('a fresh resolution never rests on a read that began before it', async () => {
  const { resolver, set } = world();
  set('db', 'old');
  const first = resolver.resolve(consumer('a', ['db']));
  await Promise.resolve();
  set('db', 'new');
  const { outcomes } = await resolver.resolve(consumer('b', ['db']));
  await first;
  expect(outcomes[0]?.source?.content.data).toEqual({ k: 'new' });
});

test.each([
  ['a failed read', new Error('timeout'), 'AAAA'],
  ['a refusal', Object.assign(new Error('no'), { code: 403 }), 'AAAA'],
  ['a confirmed absence', undefined, undefined],
])('after %s the copy is %s', async (_case, value, expected) => {
  const { resolver, copies, set, change } = world();
  set('db', 'AAAA');
  await resolver.resolve(consumer('web', ['db']));
  await change('db', value);
  expect(copies.get('db')).toBe(expected);
});

test("a rotation is held back while it would break the workload's budget", async () => {
  const { resolver, copies, set, change } = world({ aggregateLimitBytes: 12 });
  set('a', 'AAAAAAAA');
  set('b', 'BBBB');
  await resolver.resolve(consumer('web', ['a', 'b']));
  await change('b', 'CCCCCCCC');
  expect(copies.get('b')).toBe('BBBB');
  await change('a', 'AAAA');
  expect(copies.get('b')).toBe('CCCCCCCC');
});

test('after any interleaving, the copies are exactly the claimed sources that exist', async () => {
  const name = fc.constantFrom('a', 'b', 'c');
  const step = fc.oneof(
    fc.record({ resolve: name, sources: fc.subarray(['a', 'b', 'c']) }),
    fc.record({ release: name }),
    fc.record({ change: name, value: fc.constantFrom('AAAA', 'BBBBBBBB', undefined) }),
  );
  await fc.assert(
    fc.asyncProperty(fc.array(fc.tuple(step, fc.nat(4)), { maxLength: 40, size: 'max' }), async (steps) => {
      const { resolver, sources, copies, change } = world();
      const claims = new Map<string, string[]>();
      const pending: Promise<unknown>[] = [];
      for (const [next, ticks] of steps) {
        if ('resolve' in next) {
          claims.set(next.resolve, next.sources);
          pending.push(resolver.resolve(consumer(next.resolve, next.sources)));
        } else if ('release' in next) {
          claims.delete(next.release);
          resolver.release(next.release);
        } else {
          pending.push(change(next.change, next.value));
        }
        for (let tick = 0; tick < ticks; tick++) await Promise.resolve();
      }
      await Promise.all(pending);
      const claimed = new Set([...claims.values()].flat());
      expect(copies).toEqual(new Map([...sources].filter(([source]) => claimed.has(source))));
      expect([...resolver.allTracked()]).toHaveLength(claimed.size);
    }),
    { seed: 1, numRuns: 500 },
  );
});
