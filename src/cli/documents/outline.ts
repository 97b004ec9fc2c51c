import { EVENT_ID, type Event, getScalarValue, YAMLException } from 'js-yaml';

/** Where a value is written. The offset of a mapping's entry is that of its key. */
export interface Outline {
  offset: number;
  /** How many values it holds once its aliases are expanded. Infinite until it has been read whole. */
  size: number;
  children?: Map<string, Outline>;
}

/** Aliases may expand a document to this many times its written values, or to the floor if that is more. */
const MAX_EXPANSION = 20;
const EXPANSION_FLOOR = 50_000;

/** The outline of the first document in `events`. Throws if its aliases expand it past the limit. */
export function outlineOf(events: readonly Event[], source: string): Outline {
  const limit = Math.max(events.length * MAX_EXPANSION, EXPANSION_FLOOR);
  const anchors = new Map<string, Outline>();
  let next = 1;
  let expanded = 0;

  function read(): Outline {
    const event = events[next++];
    if (!event || !('anchorStart' in event)) return { offset: 0, size: 0 };
    const anchor = source.slice(event.anchorStart, event.anchorEnd);
    if (event.type === EVENT_ID.ALIAS) {
      const { size = 0, children } = anchors.get(anchor) ?? {};
      expanded += size;
      if (expanded > limit)
        YAMLException.throwAt(source, event.anchorStart, `aliases expand to more than ${limit} values`);
      return { offset: event.anchorStart, size, children };
    }
    const node: Outline = {
      offset: 'start' in event ? event.start : event.valueStart,
      size: Number.POSITIVE_INFINITY,
    };
    if (anchor) anchors.set(anchor, node);
    let size = 1;
    if (event.type !== EVENT_ID.SCALAR) {
      node.children = new Map();
      for (let first = events[next]; first && first.type !== EVENT_ID.POP; first = events[next]) {
        const key = event.type === EVENT_ID.MAPPING ? read() : undefined;
        const value = read();
        const name =
          key && first.type === EVENT_ID.SCALAR ? getScalarValue(source, first) : String(node.children.size);
        node.children.set(name, key ? { ...value, offset: key.offset } : value);
        size += value.size;
      }
      next++;
    }
    node.size = size;
    return node;
  }

  return read();
}

/** The offset of a field such as `spec.volumes[0].name`, or of its nearest ancestor that is written. */
export function offsetOf(root: Outline, field: string): number {
  let node = root;
  for (const [plain, bracketed] of field.matchAll(/\[([^\]]*)\]|[^.[]+/g)) {
    const child = childOf(node, bracketed ?? plain);
    if (!child) break;
    node = child;
  }
  return Math.max(node.offset, 0);
}

function childOf({ children }: Outline, name: string): Outline | undefined {
  const own = children?.get(name);
  const merge = children?.get('<<');
  if (own || !merge) return own;
  const merged = merge.children?.has('0') ? [...merge.children.values()] : [merge];
  return merged.map((mapping) => childOf(mapping, name)).find(Boolean);
}
