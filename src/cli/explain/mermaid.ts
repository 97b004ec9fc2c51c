import type { Part } from '../../readiness/verdict.ts';
import { describeProgress } from '../tree.ts';
import type { Explanation } from './explanation.ts';

type Node = Pick<Part, 'name'> & Partial<Omit<Part, 'state'>> & { state: string };

/** A flowchart of source → cell → Pod. A dotted arrow is a copy that has not arrived. */
export function mermaidOf(explanation: Explanation): string[] {
  const lines = ['flowchart LR'];
  const ids = new Map<string, string>();
  const edges = new Set<string>();
  const declare = (node: Node, key = node.name): string => {
    const known = ids.get(key);
    if (known) return known;
    const id = `n${ids.size}`;
    ids.set(key, id);
    const stuck = node.state === 'blocked' || node.state === 'failed';
    const label = [node.name, node.progress && describeProgress(node.progress), stuck && node.reason];
    lines.push(
      `  ${id}["${label.flatMap((text) => (text ? literal(text) : [])).join('<br>')}"]${stuck ? ':::stuck' : ''}`,
    );
    return id;
  };
  const descend = (from: string, parts: readonly Part[] = []): void => {
    for (const part of parts) {
      // Two cells of one city run Pods of the same names.
      const id = declare(part, part.name.startsWith('Pod/') ? `${from}/${part.name}` : part.name);
      edges.add(`  ${from} --> ${id}`);
      descend(id, part.parts);
    }
  };

  const root = declare(explanation);
  descend(root, 'users' in explanation ? explanation.users : explanation.parts);
  for (const source of 'sources' in explanation ? explanation.sources : []) {
    const id = declare(source);
    const arrows = [
      ...source.cells.map((cell) => ['-->', cell]),
      ...source.awaitedBy.map((cell) => ['-.->', cell]),
    ];
    for (const [arrow, cell] of arrows) edges.add(`  ${id} ${arrow} ${ids.get(`Cell/${cell}`) ?? root}`);
    if (arrows.length === 0) edges.add(`  ${id} ${source.state === 'ready' ? '-->' : '-.->'} ${root}`);
  }
  return [...lines, ...edges, '  classDef stuck stroke:#d33,stroke-width:3px'];
}

/** Mermaid's entity codes keep a name from being read as syntax or markup. */
function literal(text: string): string {
  return text.replace(/[^\w ./,=-]/gu, (character) => `#${character.codePointAt(0)};`);
}
