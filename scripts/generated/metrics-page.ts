import { readdir } from 'node:fs/promises';
import { basename } from 'node:path';
import { Registry } from 'prom-client';
import { code, table } from './markdown.ts';

export interface DeclaredMetric {
  name: string;
  help: string;
  type: string;
  labelNames: string[];
}

/** Every metric of the groups that the `metrics.ts` files export. */
export async function declaredMetrics(): Promise<DeclaredMetric[]> {
  const source = new URL('../../src/', import.meta.url);
  const registry = new Registry();
  for (const file of await readdir(source, { recursive: true })) {
    if (basename(file) !== 'metrics.ts') continue;
    for (const [name, group] of Object.entries<(registry: Registry) => unknown>(
      await import(new URL(file, source).href),
    ))
      if (name.endsWith('Metrics')) group(registry);
  }
  return (registry.getMetricsAsArray() as unknown as DeclaredMetric[]).toSorted((a, b) =>
    a.name < b.name ? -1 : 1,
  );
}

export async function metricsPage(): Promise<string[]> {
  return [
    '# Metrics',
    "Served at `/metrics` on `metricsServer.bindAddress`, which the shipped Deployment sets to port 8080, beside Node's own `process_*` and `nodejs_*`. A replica has only the metrics of its roles, and the controllers' only while it leads.",
    table(
      ['Name', 'Type', 'Labels', 'Meaning'],
      (await declaredMetrics()).map(({ name, type, labelNames, help }) => [
        code(name),
        type,
        labelNames.map(code).join(', '),
        help,
      ]),
    ),
  ];
}
