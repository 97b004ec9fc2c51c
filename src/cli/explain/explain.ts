import { type ApiResource, sourceResources } from '../../api/resources.ts';
import { SOURCE_KINDS } from '../../api/sources.ts';
import { JUDGED_RESOURCES } from '../../readiness/judge.ts';
import { kindsOf } from '../../references/kinds.ts';
import { type ClusterFlags, servedKinds, withCluster } from '../cluster/connection.ts';
import { onceReader } from '../cluster/reader.ts';
import { notFound, parseTargets } from '../cluster/targets.ts';
import { readConfigFile } from '../config-file.ts';
import { type DataFormat, printData } from '../output.ts';
import { causeOf } from '../remedies.ts';
import { printLines } from '../terminal.ts';
import { type Branch, branchesOf, canvasOf, captionOf, drawTree, footnotesOf } from '../tree.ts';
import type { Explanation, SourceUse } from './explanation.ts';
import { mermaidOf } from './mermaid.ts';
import { explainSource } from './source.ts';
import { explainWorkload } from './workload.ts';

export interface ExplainFlags extends ClusterFlags {
  output?: DataFormat | 'mermaid';
  config?: string;
}

export async function explain(words: string[], flags: ExplainFlags): Promise<void> {
  const config = await readConfigFile(flags.config);
  const explanations = await withCluster(flags, async ({ client, namespace }) => {
    const served = await servedKinds(client, kindsOf(config));
    const known: ApiResource[] = [
      ...JUDGED_RESOURCES,
      ...Object.values(sourceResources),
      ...served.map(({ resource }) => resource),
    ];
    const reader = onceReader(client);
    return Promise.all(
      parseTargets(words, known, namespace).map(async (target): Promise<Explanation> => {
        const kind = SOURCE_KINDS.find((each) => sourceResources[each] === target.resource);
        if (kind) return explainSource({ kind, namespace, name: target.name }, client, config);
        const object = await reader.get(target.resource, target);
        if (!object) throw notFound(target);
        return explainWorkload(object, reader, config);
      }),
    );
  });
  for (const explanation of explanations) {
    if (flags.output === 'mermaid') printLines(mermaidOf(explanation));
    else if (flags.output) await printData(explanation, flags.output);
    else process.stdout.write(`${drawTree(treeOf(explanation), canvasOf(process.stdout)).join('\n')}\n`);
  }
}

function treeOf(explanation: Explanation): Branch {
  const body =
    'users' in explanation
      ? branchesOf(explanation.users, { withReadyPods: true })
      : [...explanation.sources.map(sourceBranch), ...branchesOf(explanation.parts, { withReadyPods: true })];
  const footnotes = footnotesOf(explanation, 'events' in explanation ? explanation.events : []);
  return { ...explanation, message: captionOf(explanation), children: [...body, ...footnotes] };
}

function sourceBranch({ name, state, reason = '', message = '', cells, awaitedBy }: SourceUse): Branch {
  if (state === 'blocked') return { name, state, message: captionOf({ state, reason, message }) };
  if (state === 'skipped')
    return { name, state: 'note', message: `skipped, being optional: ${causeOf({ reason, message })}` };
  if (state === 'unknown') return { name, state: 'note', message };
  const places = [...cells, ...awaitedBy.map((cell) => `${cell} (awaited)`)];
  return {
    name,
    state: awaitedBy.length > 0 ? 'progressing' : 'ready',
    message: places.length > 0 ? `→ ${places.join(', ')}` : undefined,
  };
}
