import { readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { dump, loadAll, YAML11_SCHEMA } from 'js-yaml';
import { describe, expect, test } from 'vitest';
import { launch, REFGATE, refgate } from '../support/process.ts';
import { hasSharedData, sharedData } from '../support/shared-data.ts';
import { workload } from '../support/workload.ts';
import { useScratch } from './scratch.ts';

const GOOD = 'test/cli/fixtures/workload.yaml';
const FAULTY = 'test/cli/fixtures/faulty.yaml';
const write = useScratch();
const piped = (input: string, ...args: string[]) =>
  launch(process.execPath, [REFGATE, 'check', '-f', '-', ...args], input).ended;
const fieldsIn = ({ stdout }) =>
  JSON.parse(stdout)
    .findings.map(({ field }) => field)
    .sort();

test('a good file passes', async () => {
  expect(await refgate('check', '-f', GOOD)).toEqual({
    code: 0,
    stdout: 'no findings in 1 object\n',
    stderr: '',
  });
});

test('each finding has its place, object, field and remedy', async () => {
  const { code, stdout } = await refgate('check', '-f', FAULTY);
  expect(code).toBe(1);
  expect(stdout.trimEnd().split('\n')).toEqual([
    expect.stringMatching(
      /^test\/cli\/fixtures\/faulty\.yaml:18:19: Workload\/web: .*\.mountPath: .*; use an absolute path/,
    ),
    expect.stringMatching(/:24:13: Workload\/web: .*configMap\.optinal: is not a known field; /),
    expect.stringMatching(/:29:9: Workload\/web: .*\.minReplicas: /),
    expect.stringMatching(/:43:5: Deployment\/api: metadata\.annotations\[refgate\.dev\/roll-on-chnage\]: /),
    '4 findings in 2 objects; passed over 1 of other kinds',
  ]);
});

test('the findings do not depend on how the file was saved', async () => {
  const text = readFileSync(FAULTY, 'utf8');
  const items = loadAll(text, { schema: YAML11_SCHEMA });
  const forms = [
    `\ufeff${text.replaceAll('\n', '\r\n')}`,
    Buffer.from(`\ufeff${text}`, 'utf16le'),
    `# Source: chart\n---\n${text.replaceAll('\n', ' # note\n')}---\n`,
    items.map((item) => dump(item, { indent: 4, forceQuotes: true })).join('---\n'),
    JSON.stringify({ apiVersion: 'v1', kind: 'List', items }, undefined, '\t'),
  ];
  const paths = [FAULTY, ...forms.map((form, index) => write(`form-${index}.yaml`, form))];
  const [clean, ...others] = await Promise.all(
    paths.map(async (path) => fieldsIn(await refgate('check', '-f', path, '-o', 'json'))),
  );
  expect(clean).toHaveLength(4);
  expect(others).toEqual(forms.map(() => clean));
});

test.each([
  [
    'a misspelt metadata field',
    { ...workload({ namespace: 'a' }), metadata: { name: 'a', anotations: {} } },
    ['metadata.anotations'],
  ],
  [
    'a version that is not served',
    { ...workload({ namespace: 'a' }), apiVersion: 'compute.datumapis.com/v1' },
    ['apiVersion'],
  ],
  ['a kind in the wrong case', { ...workload({ namespace: 'a' }), kind: 'workload' }, ['kind']],
  ['a group in the wrong case', { apiVersion: 'Apps/v1', kind: 'Deployment' }, ['apiVersion']],
  ['no apiVersion', { ...workload({ namespace: 'a' }), apiVersion: undefined }, ['apiVersion']],
  [
    'an unknown field of a Cell',
    {
      apiVersion: 'refgate.dev/v1alpha1',
      kind: 'Cell',
      metadata: { name: 'a' },
      spec: { kubeconfigSecretRef: { name: 'a' }, city: 'DFW', namespaceSelector: null },
    },
    ['spec.city'],
  ],
])('reports %s', async (_name, object, fields) => {
  expect(fieldsIn(await piped(JSON.stringify(object), '-o', 'json'))).toEqual(fields);
});

test('--config adds kinds', async () => {
  const job = '{apiVersion: example.com/v1, kind: Task, metadata: {name: t}, spec: {pod: {volumes: oops}}}';
  const config = write('config.yaml', 'kinds: [{group: example.com, kind: Task, path: spec.pod}]');
  expect(fieldsIn(await piped(job, '-o', 'json'))).toEqual([]);
  expect(fieldsIn(await piped(job, '-o', 'json', '--config', config))).toEqual(['spec.pod.volumes']);
});

test('a folder is read whole, and one broken file does not hide the findings of the rest', async () => {
  const broken = write('folder/a.yml', 'a: [');
  write('folder/deep/b.yaml', readFileSync(FAULTY));
  write('folder/notes.txt', '[');
  const { code, stdout, stderr } = await refgate('check', '-f', dirname(broken));
  expect(code).toBe(2);
  expect(stdout).toContain('4 findings');
  expect(stderr).toMatch(/^refgate: .*a\.yml:\d+:\d+: .*\n$/);
});

test('-o sarif locates each result and declares its rule', async () => {
  const { version, runs } = JSON.parse((await refgate('check', '-f', FAULTY, '-o', 'sarif')).stdout);
  const [{ tool, results }] = runs;
  expect(version).toBe('2.1.0');
  expect(results[0].locations[0].physicalLocation).toEqual({
    artifactLocation: { uri: FAULTY },
    region: { startLine: 18, startColumn: 19 },
  });
  expect(tool.driver.rules.map(({ id }) => id)).toEqual(
    expect.arrayContaining(results.map(({ ruleId }) => ruleId)),
  );
});

test.each([[[]], [['-o', 'json']], [['-o', 'yaml']]])(
  'names cannot steer the terminal (%j)',
  async (args) => {
    const { stdout } = await piped(
      JSON.stringify(workload({ namespace: 'a', name: '\x1b[2J\x9b\u202e', replicas: 0 })),
      ...args,
    );
    expect(stdout).toContain('minReplicas');
    expect([...stdout].filter((character) => '\x1b\x9b\u202e'.includes(character))).toEqual([]);
  },
);

describe.skipIf(!hasSharedData)('public manifests', () => {
  test('have no findings', async () => {
    const lines = readFileSync(sharedData('manifests', 'workloads.jsonl'), 'utf8').trim().split('\n');
    const { stdout } = await piped(lines.map((line) => dump(JSON.parse(line).object)).join('---\n'));
    expect(stdout).toBe('no findings in 215 objects\n');
  });
});
