import { Label } from '../api/keys.ts';
import { sourceResources } from '../api/resources.ts';
import { keysOf, type SourceId, type SourceKind, type SourceObject } from '../api/sources.ts';
import type { KubeClient } from '../kube/client.ts';
import { messageOf } from '../kube/errors.ts';
import type { Content, SourceReader } from './ports.ts';

export interface Present {
  readonly state: 'present';
  readonly content: Content;
  readonly version: string;
  /** Bytes of keys and decoded values. */
  readonly size: number;
  /** Why it may not leave the project, if so. */
  readonly ban?: string;
}

/** What the last read of a source found. */
export type Reading =
  Present | { readonly state: 'absent' | 'forbidden' } | { readonly state: 'failed'; readonly error: string };

export function kubeSourceReader(client: KubeClient): SourceReader {
  return { read: (source) => client.get(sourceResources[source.kind], source) };
}

/** Never rejects: a failure is a reading too. */
export async function takeReading(reader: SourceReader, id: SourceId): Promise<Reading> {
  try {
    const source = await reader.read(id);
    if (!source) return { state: 'absent' };
    const content = contentOf(source);
    const version = source.metadata.resourceVersion ?? '0';
    return { state: 'present', content, version, size: sizeOf(id.kind, content), ban: exportBan(source) };
  } catch (error) {
    const { code } = Object(error);
    return code === 401 || code === 403
      ? { state: 'forbidden' }
      : { state: 'failed', error: messageOf(error) };
  }
}

export function contentOf({ type, data, binaryData }: Content): Content {
  return { type, data, binaryData };
}

export function exportBan({ type, metadata }: SourceObject): string | undefined {
  if (type === 'kubernetes.io/service-account-token') {
    return 'is a service-account token, which never leaves the project; reference another Secret';
  }
  // "False" or "no" is surely meant as a ban too, and the wrong guess would be a leak.
  const label = metadata.labels?.[Label.export];
  if (label === undefined || label === 'true') return undefined;
  return `is labelled ${Label.export}=${label}, so it may not leave the project; remove the label or the reference`;
}

export function sameReading(left: Reading | undefined, right: Reading): boolean {
  if (left?.state === 'present' && right.state === 'present') return left.version === right.version;
  return left?.state === right.state;
}

function sizeOf(kind: SourceKind, content: Content): number {
  const bytes = (texts: string[], encoding: BufferEncoding): number =>
    texts.reduce((sum, text) => sum + Buffer.byteLength(text, encoding), 0);
  return (
    bytes(keysOf(content), 'utf8') +
    bytes(Object.values(content.data ?? {}), kind === 'Secret' ? 'base64' : 'utf8') +
    bytes(Object.values(content.binaryData ?? {}), 'base64')
  );
}
