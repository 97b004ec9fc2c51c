import { fingerprint, sameJson } from '../../api/canonical.ts';
import { Annotation, Label, OPT_INS } from '../../api/keys.ts';
import type { KubeObject } from '../../api/objects.ts';
import { currentResolution } from '../../api/revision.ts';
import type { CellReport, WorkloadDeployment } from '../../api/workload-deployment.ts';
import type { Step } from './mirror.ts';

/** What is remembered of a WorkloadDeployment on a cell or hub. */
export interface DeploymentCopy extends KubeObject {
  readonly specDigest: string;
  readonly report: CellReport | undefined;
}

/** They travel in one write with the spec, and so does their removal. */
const CARRIED = [Annotation.expected, Annotation.error, Annotation.resolved, Annotation.members, ...OPT_INS];
const CARRIED_LABELS = [Label.workloadUid, Label.workloadName, Label.placementName, Label.instanceCity];

export function recogniseDeployment(
  projectId: string,
  { metadata, spec, status }: WorkloadDeployment,
): DeploymentCopy | undefined {
  if (metadata.labels?.[Label.project] !== projectId && metadata.annotations?.[Label.project] !== projectId)
    return undefined;
  return {
    metadata,
    specDigest: fingerprint(spec),
    report: status?.report,
  };
}

/** Whether a copy is wanted here. `original` is undefined if no such WorkloadDeployment is placed here. */
export function isWanted(original: WorkloadDeployment | undefined): original is WorkloadDeployment {
  return original !== undefined && !original.metadata.deletionTimestamp;
}

export function planDeployment(
  projectId: string,
  namespace: string,
  original: WorkloadDeployment | undefined,
  existing: DeploymentCopy | undefined,
): Step<WorkloadDeployment> {
  if (!isWanted(original)) return { delete: true };
  // A template never travels ahead of the record of what it needs.
  if (!currentResolution(original)) return { keep: true };
  const { metadata, spec } = original;
  const labels = {
    ...carry(CARRIED_LABELS, metadata.labels, existing?.metadata.labels),
    [Label.project]: projectId,
    [Label.city]: spec.cityCode,
    [Label.upstreamNamespace]: metadata.namespace ?? '',
  };
  // The annotation repeats the label, so that the copy is still recognised when either is edited away.
  const annotations = {
    ...carry(CARRIED, metadata.annotations, existing?.metadata.annotations),
    [Label.project]: projectId,
  };
  const current =
    existing?.specDigest === fingerprint(spec) &&
    sameJson(existing.metadata.labels, labels) &&
    sameJson(existing.metadata.annotations, annotations);
  return current
    ? { keep: true }
    : { write: { metadata: { namespace, name: metadata.name, labels, annotations }, spec } };
}

/** `onto`, with the given keys as they are in `from`. */
function carry(
  keys: readonly string[],
  from: Record<string, string> = {},
  onto: Record<string, string> = {},
): Record<string, string> {
  const kept = Object.entries(onto).filter(([key]) => !keys.includes(key));
  return Object.fromEntries([...kept, ...Object.entries(from).filter(([key]) => keys.includes(key))]);
}
