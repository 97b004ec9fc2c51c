import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { dump } from 'js-yaml';
import { collectReferences, Resolver, validateWorkload } from '../../src/index.ts';
import { REFGATE } from '../../test/support/process.ts';
import { interleave, type Row, timed } from '../measure.ts';
import { generatedDeployment, generatedWorkload } from './inputs.ts';
import { row, timeOf } from './runs.ts';

const objects = (random: () => number, count: number): object[] =>
  Array.from({ length: count }, (_, index) =>
    (index % 2 ? generatedDeployment : generatedWorkload)(random, 'shop', `app-${index}`),
  );

export async function* checkRows(random: () => number): AsyncGenerator<Row> {
  const folder = await mkdtemp(join(tmpdir(), 'refgate-bench-'));
  const sizes = [
    { count: 1, rounds: 41, target: { times: 3 } },
    { count: 5000, rounds: 3, target: { ms: 3000 } },
    { count: 50_000, rounds: 1, target: { ms: 30_000 } },
  ];
  try {
    for (const { count, rounds, target } of sizes) {
      const file = join(folder, `${count}.yaml`);
      await writeFile(
        file,
        objects(random, count)
          .map((object) => dump(object, { noRefs: true }))
          .join('---\n'),
      );
      const { check, bare } = await interleave(rounds, {
        check: () => timeOf([REFGATE, 'check', '-f', file]),
        bare: () => timeOf(['-e', '0']),
      });
      yield row(
        `check, ${count === 1 ? 'one Workload' : `${count} documents`}`,
        check,
        ['node -e 0', bare],
        target,
      );
    }
  } finally {
    await rm(folder, { recursive: true });
  }
}

/** Beside the cost of parsing the same objects, which any caller has already paid. */
export async function* libraryRows(random: () => number): AsyncGenerator<Row> {
  const reader = {
    read: async ({ name }: { name: string }) => ({
      metadata: { name, resourceVersion: '1' },
      data: { value: 'eA==' },
    }),
  };
  for (const count of [100, 10_000]) {
    const all = objects(random, count);
    const texts = all.map((object) => JSON.stringify(object));
    const resolveAll = async (): Promise<void> => {
      const resolver = new Resolver({ reader, backend: { copies: true, sync() {} } });
      for (const [id, object] of all.entries())
        await resolver.resolve({
          id: String(id),
          namespace: 'shop',
          references: collectReferences(object),
          destination: { city: 'DFW' },
        });
    };
    const { parse, ...calls } = await interleave(5, {
      parse: () => timed(() => texts.map((text) => JSON.parse(text))),
      collectReferences: () => timed(() => all.map((object) => collectReferences(object))),
      validateWorkload: () => timed(() => all.map((object) => validateWorkload(object))),
      'Resolver.resolve': () => timed(resolveAll),
    });
    for (const [name, samples] of Object.entries(calls))
      yield row(`${name}, ${count} workloads`, samples, ['JSON.parse', parse]);
  }
}
