import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import * as library from '../src/index.ts';
import { launch } from './support/process.ts';
import { workload } from './support/workload.ts';

test('the example resolves a workload into a back end of its own', async () => {
  expect(await launch(process.execPath, ['examples/library/resolve.js']).ended).toEqual({
    code: 0,
    stderr: '',
    stdout:
      'blocked: SourceNotFound\nresolved: ConfigMap/settings@1\nSecret created: ConfigMap/settings@1, Secret/db@2\nreleased: no copies\n',
  });
});

test('importing it leaves no timer or socket behind', async () => {
  const script =
    "await import('refgate'); setImmediate(() => console.log(process.getActiveResourcesInfo().filter((name) => /Timeout|TCP/.test(name))))";
  expect(await launch(process.execPath, ['--input-type=module', '-e', script]).ended).toEqual({
    code: 0,
    stdout: '[]\n',
    stderr: '',
  });
});

test('the manual names every export', () => {
  const manual = readFileSync('docs/library.md', 'utf8');
  expect(Object.keys(library).filter((name) => !new RegExp(`\`(new )?${name}\\b`).test(manual))).toEqual([]);
});

test('collectReferences and validateWorkload need no config', () => {
  const web = workload({ namespace: 'shop', secrets: ['db'], replicas: 0 });
  expect(library.collectReferences(web)).toMatchObject([{ kind: 'Secret', name: 'db', optional: false }]);
  expect(library.validateWorkload(web)).toMatchObject([
    { field: 'spec.placements[0].scaleSettings.minReplicas' },
  ]);
});

test.each([
  [{ spec: {} }, /no workload kind/],
  [{ apiVersion: 'v1', kind: 'Pod', spec: { volumes: {} } }, /spec\.volumes: must be a list/],
])('collectReferences does not answer "none" for %j', (object, message) => {
  expect(() => library.collectReferences(object)).toThrow(message);
});
