import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { generatedFiles } from '../../scripts/generated/files.ts';
import { declaredMetrics } from '../../scripts/generated/metrics-page.ts';
import { NODE_FLAGS } from '../../src/api/installation.ts';
import { packageRoot } from '../../src/api/version.ts';

const read = (path: string) => readFile(join(packageRoot(), path), 'utf8');

test.each(Object.entries(await generatedFiles()))(
  '%s is what `npm run generate` writes',
  async (path, text) => {
    expect(await read(path)).toBe(text);
  },
);

test.each(['alerts.yaml', 'dashboard.json'])('%s names only metrics that exist', async (file) => {
  const declared = (await declaredMetrics()).flatMap(({ name, type }) =>
    type === 'histogram' ? ['bucket', 'count', 'sum'].map((suffix) => `${name}_${suffix}`) : [name],
  );
  const named =
    (await read(`manifests/components/prometheus/${file}`)).match(/\b(refgate|compute)_\w+/g) ?? [];
  expect(named.length).toBeGreaterThan(0);
  expect(named.filter((name) => !declared.includes(name))).toEqual([]);
});

test('the image starts Node as the sandbox does, where its memory is measured', async () => {
  const entrypoint = JSON.parse(/^ENTRYPOINT (.*)$/m.exec(await read('Dockerfile'))?.[1] ?? '[]');
  expect(entrypoint.slice(0, -1)).toEqual(['node', ...NODE_FLAGS]);
});
