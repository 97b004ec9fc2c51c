// For terminals: finished objects scroll away, and the rest are redrawn in place.
import { labelOf } from '../cluster/targets.ts';
import { formatDuration } from '../duration.ts';
import { counted } from '../output.ts';
import { type Branch, branchesOf, canvasOf, captionOf, drawTree, footnotesOf } from '../tree.ts';
import type { Standing, View } from './standing.ts';

const eraseAbove = (lines: number): string => (lines > 0 ? `\x1b[${lines}A\r\x1b[J` : '');
/** A line that the terminal wrapped by itself would throw off the count of lines to erase. */
const unwrapped = (text: string): string => `\x1b[?7l${text}\x1b[?7h`;
const block = (lines: readonly string[]): string => lines.map((line) => `${line}\n`).join('');

export function liveView(terminal: NodeJS.WriteStream, timeoutMs: number): View {
  let frame: string[] = [];
  return ({ finished, pending, elapsedMs }) => {
    const canvas = canvasOf(terminal);
    const draw = (branch: Branch): string[] => drawTree(branch, canvas);
    const height = Math.max((terminal.rows || 24) - 2, 1);
    const branches = pending.slice(0, height).map(branchOf);
    let body = branches.flatMap(draw);
    if (body.length > height && pending.length > 1)
      body = branches.flatMap((branch) => draw({ ...branch, children: [] }));
    const footer = `waiting for ${counted(pending.length, 'object')}, ${formatDuration(elapsedMs)} of ${formatDuration(timeoutMs)}`;
    const next = pending.length > 0 ? [...body.slice(0, height), footer] : [];
    if (finished.length === 0 && block(next) === block(frame)) return;
    terminal.write(
      eraseAbove(frame.length) + block(finished.map(branchOf).flatMap(draw)) + unwrapped(block(next)),
    );
    frame = next;
  };
}

function branchOf({ target, verdict, events }: Standing): Branch {
  const children = [...branchesOf(verdict.parts, { withReadyPods: false }), ...footnotesOf(verdict, events)];
  return { ...verdict, name: labelOf(target), message: captionOf(verdict), children };
}
