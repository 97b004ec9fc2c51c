import { controllerOf, type Deployment, type KubeObject } from '../../api/objects.ts';
import { type ApiResource, jobs } from '../../api/resources.ts';
import { type LabelSelector, selects } from '../../api/selectors.ts';
import type { SourceId, SourceName } from '../../api/sources.ts';
import { podsUsing, UNFINISHED } from '../../delivery/pods.ts';
import type { KubeClient } from '../../kube/client.ts';
import { isRolledOut } from '../../readiness/input.ts';
import { isFinished } from '../../readiness/job.ts';
import { collect } from '../../references/collect.ts';
import type { WorkloadKind } from '../../references/kinds.ts';

/**
 * Whether a native workload provably has no use left for a source in the project, by reads that pass every cache.
 * One read shows both that its template has dropped the source and that this very template is rolled out.
 */
export async function hasMovedOnHere(
  client: KubeClient,
  kind: WorkloadKind,
  resource: ApiResource,
  { metadata }: KubeObject,
  source: SourceId,
): Promise<boolean> {
  const object = await client.get(resource, metadata);
  if (!object || isFinished(object)) return true;
  if (uses(kind, object, source) || (kind.rolls && !isRolledOut(object))) return false;
  if (kind.group === 'batch' && kind.kind === 'CronJob') {
    const jobShape = { shape: 'pod', specPath: ['spec', 'template', 'spec'] } as const;
    const all = await client.list(jobs, { namespace: source.namespace });
    return !all.some(
      (job) =>
        controllerOf(job)?.uid === object.metadata.uid &&
        !isFinished({ ...job, apiVersion: jobs.apiVersion }) &&
        uses(jobShape, job, source),
    );
  }
  // A status does not count terminating Pods. Without a selector that we understand, any Pod may be the workload's.
  const selector = kind.rolls ? ((object as Deployment).spec?.selector as LabelSelector) : undefined;
  return !(await podsUsing(client, source, UNFINISHED)).some((pod) => selects(selector, pod.metadata.labels));
}

function uses(kind: Pick<WorkloadKind, 'shape' | 'specPath'>, object: unknown, source: SourceName): boolean {
  return collect(kind, object).references.some(
    (reference) => reference.kind === source.kind && reference.name === source.name,
  );
}
