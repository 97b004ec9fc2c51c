import { expect, test } from 'vitest';
import { readCellConfig } from '../../src/cell/discovery.ts';
import { publishedSettings, settingsOf } from './objects.ts';

test("an older project's settings get the defaults, and karmada needs no hub here", () => {
  const { config } = readCellConfig(publishedSettings('a', 3, { delivery: { backend: 'karmada' } }));
  expect(config).toEqual({ epoch: 3, settings: { ...settingsOf(), delivery: { backend: 'karmada' } } });
});

test("a newer project's keys pass", () => {
  const { config } = readCellConfig(
    publishedSettings('a', 1, { future: 1, cell: { name: 'dfw', future: 1 } }),
  );
  expect(config?.settings.cell.name).toBe('dfw');
});

test.each([
  [undefined, /absent or not JSON/],
  ['{"epoch":', /absent or not JSON/],
  ['null', /must be object/],
  ['{"settings":{}}', /^epoch: is required/],
  ['{"epoch":1,"settings":{"cell":{"networks":"default"}}}', /^settings.cell.networks: must be array/],
])('%s is refused', (text, error) => {
  expect(
    readCellConfig({ metadata: { name: 'a' }, data: text ? { 'config.json': text } : undefined }).error,
  ).toMatch(error);
});
