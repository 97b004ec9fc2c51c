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

/** The unfinished Pods that reference a source, terminating ones included, read past any cache. */
export async function livePodsUsing(client: KubeClient, source: SourceId): Promise<Pod[]> {
  const selection = {
    namespace: source.namespace,
    fieldSelector: 'status.phase!=Succeeded,status.phase!=Failed',
  };
  const found: Pod[] = [];
  for await (const { items } of client.pages(pods, selection)) {
    found.push(...items.filter((pod) => uses({ shape: 'pod', specPath: ['spec'] }, pod, source)));
  }
  return found;
}
