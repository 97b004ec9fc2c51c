// `npm run bench -- [suite…]` runs the files in `suites/`, all but `soak` by default, and prints a Markdown table.
import { readdir } from 'node:fs/promises';
import { cpus, totalmem } from 'node:os';
import type { Suite } from './measure.ts';

const known = (await readdir(new URL('suites', import.meta.url))).map((file) => file.replace(/\.ts$/, ''));
const chosen = process.argv.length > 2 ? process.argv.slice(2) : known.filter((name) => name !== 'soak');
const unknown = chosen.find((name) => !known.includes(name));
if (unknown) {
  console.error(`there is no suite "${unknown}"; choose from ${known.join(', ')}`);
  process.exit(2);
}

console.log(
  `${cpus().length} × ${cpus()[0]?.model}, ${Math.round(totalmem() / 2 ** 30)} GiB, Node ${process.version}`,
);
for (const name of chosen) {
  const { suite }: { suite: Suite } = await import(`./suites/${name}.ts`);
  console.log(`\n${name}\n\n| Measure | refgate | Baseline | Result | Target |\n|---|---|---|---|---|`);
  for await (const { measure, figure, baseline, result, target, met } of suite()) {
    console.log(
      `| ${measure} | ${figure} | ${baseline} | ${result} | ${target}${met === false ? ' (**missed**)' : ''} |`,
    );
  }
}
