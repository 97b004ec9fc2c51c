// For terminals: finished objects scroll away, and the rest are redrawn in place.
import { createLogUpdate } from 'log-update';
import { labelOf } from '../cluster/targets.ts';
import { formatDuration } from '../duration.ts';
import { counted } from '../output.ts';
import { type Branch, branchesOf, canvasOf, captionOf, drawTree, footnotesOf } from '../tree.ts';
import type { Standing } from './standing.ts';
import type { View } from './view.ts';

export function liveView(stream: NodeJS.WriteStream, timeoutMs: number): View {
  const screen = createLogUpdate(stream, { showCursor: true });
  return {
    show({ finished, pending, elapsedMs }) {
      const canvas = canvasOf(stream);
      const draw = (standing: Standing): string[] => drawTree(branchOf(standing), canvas);
      if (finished.length > 0) screen.persist(finished.flatMap(draw).join('\n'));
      if (pending.length === 0) return screen.clear();
      const height = Math.max((stream.rows || 24) - 2, 1);
      const lines = pending.slice(0, height).flatMap(draw).slice(0, height);
      const clock = `${formatDuration(elapsedMs)} of ${formatDuration(timeoutMs)}`;
      screen([...lines, `waiting for ${counted(pending.length, 'object')}, ${clock}`].join('\n'));
    },
    close: () => screen.done(),
  };
}

function branchOf({ target, verdict, events }: Standing): Branch {
  const children = [...branchesOf(verdict.parts, { withReadyPods: false }), ...footnotesOf(verdict, events)];
  return { ...verdict, name: labelOf(target), message: captionOf(verdict), children };
}
