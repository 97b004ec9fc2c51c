import type { KubeEvent } from '../../api/objects.ts';
import { events } from '../../api/resources.ts';
import type { Snapshot } from '../../readiness/verdict.ts';
import { ifReadable } from './connection.ts';
import type { Reader } from './reader.ts';

export interface Notice {
  /** Such as `Pod/web-0`. */
  about: string;
  reason: string;
  message: string;
}

/** Past their first colon, these quote what a container or its runtime printed. */
const QUOTING = ['Unhealthy', 'ProbeWarning', 'FailedPostStartHook', 'FailedPreStopHook'];

/** The Warning events since a time about an object and what it owns, oldest first. */
export async function warningsAbout(snapshot: Snapshot, reader: Reader, sinceMs: number): Promise<Notice[]> {
  const { object, replicaSets = [], deployments = [], pods = [] } = snapshot;
  const selection = { namespace: object.metadata.namespace ?? 'default', fieldSelector: 'type=Warning' };
  const found = Promise.all(
    [object, ...replicaSets, ...deployments, ...pods].map(({ metadata }) =>
      reader.list(events, selection, metadata.uid),
    ),
  );
  return (
    oldestFirst((await ifReadable(found))?.flat() ?? [])
      .filter((event) => timeOf(event) >= sinceMs)
      // The kubelet's "Error: …" repeats a container's status, with the runtime's text that `judgePod` withholds.
      .filter(({ reason, message }) => !(reason === 'Failed' && message?.startsWith('Error: ')))
      .map(noticeOf)
  );
}

export function oldestFirst(all: readonly KubeEvent[]): KubeEvent[] {
  return all.toSorted(
    (a, b) =>
      timeOf(a) - timeOf(b) || Number(a.metadata.resourceVersion) - Number(b.metadata.resourceVersion),
  );
}

export function noticeOf({ involvedObject: { kind, name }, reason = '', message = '' }: KubeEvent): Notice {
  const withheld = QUOTING.includes(reason) ? message.replace(/[:(].*/s, '').trim() : message;
  return { about: `${kind}/${name}`, reason, message: withheld };
}

function timeOf({ series, lastTimestamp, eventTime, metadata }: KubeEvent): number {
  return Date.parse(
    series?.lastObservedTime ?? lastTimestamp ?? eventTime ?? metadata.creationTimestamp ?? '',
  );
}
