import type { Pod } from '../api/objects.ts';
import { pods } from '../api/resources.ts';
import type { SourceId, SourceName } from '../api/sources.ts';
import type { KubeClient } from '../kube/client.ts';
import { collect } from '../references/collect.ts';
import type { WorkloadKind } from '../references/kinds.ts';

export function uses(
  kind: Pick<WorkloadKind, 'shape' | 'specPath'>,
  object: unknown,
  source: SourceName,
): boolean {
  return collect(kind, object).references.some(
    (reference) => reference.kind === source.kind && reference.name === source.name,
  );
}

export const UNFINISHED = 'status.phase!=Succeeded,status.phase!=Failed';
export const NOT_STARTED = 'status.phase=Pending';

/** The Pods in some phases that reference a source, terminating ones included, read past any cache. */
export async function podsUsing(client: KubeClient, source: SourceId, phases: string): Promise<Pod[]> {
  const selection = { namespace: source.namespace, fieldSelector: phases };
  const found: Pod[] = [];
  for await (const { items } of client.pages(pods, selection)) {
    found.push(...items.filter((pod) => uses({ shape: 'pod', specPath: ['spec'] }, pod, source)));
  }
  return found;
}
