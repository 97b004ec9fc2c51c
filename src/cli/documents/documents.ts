import { constructFromEvents, EVENT_ID, parseEvents, YAMLException } from 'js-yaml';
import { isRecord } from '../../api/objects.ts';
import { UsageError } from '../failure.ts';
import { KUBECTL_DIALECT } from './dialect.ts';
import { type Outline, offsetOf, outlineOf } from './outline.ts';

export interface TextFile {
  path: string;
  text: string;
}

export interface Position {
  file: string;
  line: number;
  column: number;
}

export interface Document {
  value: unknown;
  /** Where a field such as `spec.volumes[0].name` is written. */
  locate(field: string): Position;
}

const MAX_DOCUMENT_MIB = 64;
/** A `---` line, or an unindented `{` after a finished JSON object, as in the output of `jq`. */
const BOUNDARY = /^---(?=\s|$)(?<!^%.*\r?\n---)|^\{(?<=\}\r?\n+\{)/gm;
/** What text that does not parse often is, and what to do then. */
const LIKELY_CAUSES: [sign: RegExp, step: string][] = [
  [/^```/m, 'remove the Markdown fence around it'],
  [/(^ *|[:-])\u00a0/m, 'replace its non-breaking spaces with plain ones'],
  [/\{\{/, 'render the template first, or correct the YAML'],
];

export function formatPosition({ file, line, column }: Position): string {
  return `${file}:${line}:${column}`;
}

/** The documents of a YAML or JSON file that are not empty, one at a time. Bad syntax throws `UsageError`. */
export function* documentsOf({ path, text }: TextFile): Generator<Document> {
  const positionAt = positionsIn(path, text);
  const starts = [0, ...Array.from(text.matchAll(BOUNDARY), ({ index }) => index)];
  for (const [index, start] of starts.entries()) {
    const source = text.slice(start, starts[index + 1]);
    const refuse = (offset: number, why: string): UsageError =>
      new UsageError(`${formatPosition(positionAt(start + offset))}: ${why}`);
    if (source.length > MAX_DOCUMENT_MIB * 2 ** 20)
      throw refuse(0, `the document is larger than ${MAX_DOCUMENT_MIB} MiB; split it`);
    let value: unknown;
    try {
      value = parse(source);
    } catch (error) {
      if (!(error instanceof YAMLException)) throw error;
      // The exception's own message quotes the file, which may hold a Secret.
      const step = LIKELY_CAUSES.find(([sign]) => sign.test(source))?.[1] ?? 'correct the YAML';
      throw refuse(error.mark?.position ?? 0, `${error.reason.replace(/ ("|!<).*/s, '')}; ${step}`);
    }
    if (value === undefined || value === null) continue;
    // Few documents have findings, so positions cost a second parse rather than memory.
    let outline: Outline | undefined;
    const locate = (field: string): Position => {
      outline ??= outlineOf(parseEvents(source, {}), source);
      return positionAt(start + offsetOf(outline, field));
    };
    yield { value, locate };
  }
}

/** Like `documentsOf`, with each `List` replaced by its items. */
export function* objectsOf(file: TextFile): Generator<Document> {
  for (const document of documentsOf(file)) yield* flatten(document);
}

function* flatten(document: Document): Generator<Document> {
  const { value, locate } = document;
  if (!isRecord(value) || !Array.isArray(value.items) || !String(value.kind).endsWith('List')) {
    yield document;
    return;
  }
  // The items of a typed list, as the API serves it, leave their type to the list.
  const type =
    value.kind === 'List' ? {} : { apiVersion: value.apiVersion, kind: String(value.kind).slice(0, -4) };
  for (const [index, item] of value.items.entries()) {
    yield* flatten({
      value: isRecord(item) ? { ...type, ...item } : item,
      locate: (field) => locate(`items[${index}].${field}`),
    });
  }
}

function parse(source: string): unknown {
  const events = parseEvents(source, {});
  if (events.some(({ type }) => type === EVENT_ID.ALIAS)) outlineOf(events, source);
  const [value, ...rest] = constructFromEvents(events, { source, ...KUBECTL_DIALECT });
  if (rest.some((other) => other !== null))
    YAMLException.throwAt(source, source.search(/^\.\.\./m), 'a document follows without a --- line');
  return value;
}

function positionsIn(file: string, text: string): (offset: number) => Position {
  let lineStarts: number[] | undefined;
  return (offset) => {
    lineStarts ??= [0, ...Array.from(text.matchAll(/\r\n?|\n/g), (match) => match.index + match[0].length)];
    let [low, high] = [0, lineStarts.length];
    while (high - low > 1) {
      const middle = (low + high) >> 1;
      if ((lineStarts[middle] as number) <= offset) low = middle;
      else high = middle;
    }
    return { file, line: low + 1, column: offset - (lineStarts[low] as number) + 1 };
  };
}
