import { styleText } from 'node:util';
import { isStuck, type Part, type Progress, type State, type Verdict } from '../readiness/verdict.ts';
import type { Notice } from './cluster/events.ts';
import { causeOf, remedyFor } from './remedies.ts';
import { printable } from './terminal.ts';

export interface Branch {
  name: string;
  /** `note` is neither good nor bad. */
  state: State | 'warning' | 'note';
  message?: string;
  progress?: Progress;
  children?: Branch[];
}

export interface Canvas {
  width: number;
  colour: boolean;
}

const MARKS = {
  ready: ['✔', 'green'],
  progressing: ['…', 'cyan'],
  blocked: ['!', 'yellow'],
  failed: ['✘', 'red'],
  warning: ['!', 'yellow'],
  note: ['·', 'gray'],
} as const;
const BAR_WIDTH = 10;
const MAX_PODS = 5;
const MAX_EVENTS = 3;

export function canvasOf(stream: NodeJS.WriteStream): Canvas {
  return stream.isTTY
    ? { width: stream.columns || 80, colour: stream.hasColors() }
    : { width: Number.POSITIVE_INFINITY, colour: false };
}

export function describeProgress({ desired, ready, updated }: Progress): string {
  return `${ready}/${desired} ready${updated < desired ? `, ${updated} up to date` : ''}`;
}

/** A verdict in words. Plain progress speaks through its counts. */
export function captionOf({ state, reason, message, progress }: Verdict): string | undefined {
  if (isStuck({ state })) return `${reason}: ${causeOf({ reason, message })}`;
  return progress && /^\d+ of \d+ \w+ are (ready|updated)$|^every /.test(message) ? undefined : message;
}

/** Every cell, and the few Pods that most need a look. */
export function branchesOf(
  parts: readonly Part[] = [],
  { withReadyPods }: { withReadyPods: boolean },
): Branch[] {
  const isPod = ({ name }: Part): boolean => name.startsWith('Pod/');
  const pods = (['failed', 'blocked', 'progressing', 'ready'] as const)
    .filter((state) => withReadyPods || state !== 'ready')
    .flatMap((state) => parts.filter((part) => isPod(part) && part.state === state));
  const branches = [...parts.filter((part) => !isPod(part)), ...pods.slice(0, MAX_PODS)].map(
    (part): Branch => ({
      ...part,
      message: captionOf(part),
      children: branchesOf(part.parts, { withReadyPods }),
    }),
  );
  if (pods.length > MAX_PODS) branches.push({ name: `and ${pods.length - MAX_PODS} more`, state: 'note' });
  return branches;
}

/** The latest events, the warnings and the remedy. */
export function footnotesOf(verdict: Verdict, events: readonly Notice[]): Branch[] {
  const remedy = remedyFor(verdict);
  return [
    ...events.slice(-MAX_EVENTS).map(
      ({ about, reason, message }): Branch => ({
        state: 'warning',
        name: `Event on ${about}`,
        message: `${reason}: ${causeOf({ reason, message })}`,
      }),
    ),
    ...(verdict.warnings ?? []).map((name): Branch => ({ state: 'warning', name })),
    ...(remedy ? [{ state: 'note', name: `Remedy: ${remedy}` } as const] : []),
  ];
}

/** Lines that are safe to print. Text that does not fit beside a name is wrapped below it. */
export function drawTree(root: Branch, canvas: Canvas): string[] {
  return draw(withoutEchoes(root), canvas, '', '');
}

/** A blocker travels up the tree. Where it has been spelt out above, its reason will do. */
function withoutEchoes(branch: Branch, said: readonly string[] = []): Branch {
  const { message = '', children } = branch;
  const [, reason, cause = ''] = /^(\w+): (.+)$/s.exec(message) ?? [];
  return {
    ...branch,
    message: reason && said.some((above) => above.endsWith(cause)) ? reason : message,
    children: children?.map((child) => withoutEchoes(child, [...said, message])),
  };
}

function draw(branch: Branch, canvas: Canvas, lead: string, indent: string): string[] {
  const { state, progress, message, children = [] } = branch;
  const [mark, colour] = MARKS[state];
  const paint = (style: Parameters<typeof styleText>[0], text: string): string =>
    canvas.colour && text ? styleText(style, text) : text;
  const below = `${indent}${children.length > 0 ? '│' : ' '} `;
  const room = Math.max(canvas.width - below.length, 16);
  const counts = progress && [
    canvas.width >= 60 && Number.isFinite(canvas.width) && barOf(progress),
    describeProgress(progress),
  ];
  const pieces = [branch.name, counts?.filter(Boolean).join(' '), message].flatMap((piece) =>
    piece ? printable(piece) : [],
  );
  const rows = [''];
  for (const piece of pieces) {
    const joined = `${rows.at(-1)}  ${piece}`.trimStart();
    if (joined.length <= room) rows[rows.length - 1] = joined;
    else rows.push(...wrap(piece, room));
  }
  const [first, ...rest] = rows.filter(Boolean);
  return [
    `${paint('gray', lead)}${paint(colour, mark)} ${first}`,
    ...rest.map((row) => `${paint('gray', below)}${row}`),
    ...children.flatMap((child, index) =>
      index < children.length - 1
        ? draw(child, canvas, `${indent}├─ `, `${indent}│  `)
        : draw(child, canvas, `${indent}└─ `, `${indent}   `),
    ),
  ];
}

function barOf({ desired, ready, updated }: Progress): string {
  const filled =
    desired === 0 ? BAR_WIDTH : Math.floor((Math.min(ready, updated, desired) / desired) * BAR_WIDTH);
  return '█'.repeat(filled).padEnd(BAR_WIDTH, '░');
}

function wrap(text: string, width: number): string[] {
  return text.match(new RegExp(`\\S.{0,${width - 1}}(?=\\s|$)|\\S{${width}}`, 'gu')) ?? [];
}
