import { expect, test } from 'vitest';
import { PodCensus, UNFINISHED } from '../../src/delivery/pods.ts';
import { podSpec } from '../admission/objects.ts';
import { eventually } from '../support/eventually.ts';

test('copies that are judged together share one listing of Pods, and later ones get a new one', async () => {
  let items = [{ metadata: { name: 'web' }, spec: podSpec(['s7']) }];
  let listings = 0;
  const census = new PodCensus({
    async *pages() {
      listings++;
      yield { items };
    },
  });
  const using = (name: string) => census.using({ kind: 'Secret', namespace: 'shop', name }, UNFINISHED);

  const found = await Promise.all(Array.from({ length: 100 }, (_, index) => using(`s${index}`)));
  expect(found.flatMap((pods, index) => pods.map(({ metadata }) => [index, metadata.name]))).toEqual([
    [7, 'web'],
  ]);
  expect(listings).toBe(1);

  items = [];
  await eventually(async () => expect(await using('s7')).toEqual([]));
});
