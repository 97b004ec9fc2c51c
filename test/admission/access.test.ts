import fc from 'fast-check';
import { expect, test } from 'vitest';
import type { Right } from '../../src/admission/access/author.ts';
import { ListHints, unreadable } from '../../src/admission/access/sources.ts';

const secrets = (length: number) =>
  Array.from({ length }, (_, index) => ({ kind: 'Secret' as const, name: `s${index}` }));

function authorWho(may: (right: Right) => boolean) {
  const asked: string[] = [];
  return {
    name: 'alice',
    asked,
    async may(right: Right) {
      asked.push(right.verb);
      return may(right);
    },
  };
}

test.each([
  [0, 'list', []],
  [1, 'get', ['get']],
  [1, 'list', ['get', 'list']],
  [16, 'list', ['list']],
  [2, 'get', ['list', 'get', 'get']],
])('%i references and the right to %s take the reviews %j', async (count, verb, expected) => {
  const author = authorWho((right) => right.verb === verb);
  expect(await unreadable(author, 'shop', secrets(count))).toEqual([]);
  expect(author.asked).toEqual(expected);
});

test('a list review that was just refused is not sent first again', async () => {
  const hints = new ListHints();
  const author = authorWho(({ verb }) => verb === 'get');
  await unreadable(author, 'shop', secrets(2), hints);
  await unreadable(author, 'shop', secrets(2), hints);
  expect(author.asked).toEqual(['list', 'get', 'get', 'get', 'get']);
});

test('whatever came before, a source passes exactly if its get or its list is allowed now', async () => {
  const answer = fc.constantFrom('yes', 'no', 'error');
  const round = fc.record({ list: answer, gets: fc.array(answer, { maxLength: 4 }) });
  const property = fc.asyncProperty(fc.array(round), async (rounds) => {
    const hints = new ListHints();
    for (const { list, gets } of rounds) {
      const author = authorWho(({ verb, name = '' }) => {
        const given = verb === 'list' ? list : gets[Number(name.slice(1))];
        if (given === 'error') throw new Error('no answer');
        return given === 'yes';
      });
      const refused = await unreadable(author, 'shop', secrets(gets.length), hints);
      expect(refused.map(({ reference, error }) => [reference.name, error !== undefined])).toEqual(
        gets.flatMap((get, index) =>
          get === 'yes' || list === 'yes' ? [] : [[`s${index}`, get === 'error' || list === 'error']],
        ),
      );
    }
  });
  await fc.assert(property, { seed: 1 });
});
