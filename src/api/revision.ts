import { fingerprint } from './canonical.ts';
import { Annotation } from './keys.ts';
import { optedIn } from './objects.ts';
import { type Resolved, resolvedRecord } from './records.ts';
import type { WorkloadDeployment } from './workload-deployment.ts';

/** Names what an instance runs: the template, the data that it was rolled for, and whether it has a roster. */
export function revisionOf(deployment: WorkloadDeployment): string {
  const { configHash } = resolvedRecord.read(deployment) ?? {};
  return fingerprint([deployment.spec.template, configHash, optedIn(deployment, Annotation.roster)]);
}

/** The resolver's record, unless it is about an earlier template. */
export function currentResolution(deployment: WorkloadDeployment): Resolved | undefined {
  const resolved = resolvedRecord.read(deployment);
  return resolved?.template === fingerprint(deployment.spec.template) ? resolved : undefined;
}
