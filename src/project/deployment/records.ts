// What the project records on a WorkloadDeployment, and so tells its cells.
import { fingerprint } from '../../api/canonical.ts';
import { type Blocker, Reason, TERMINAL_REASONS, worstOf } from '../../api/conditions.ts';
import { Finalizer } from '../../api/keys.ts';
import { keyOf } from '../../api/objects.ts';
import { errorRecord, expectedRecord, type Resolved, resolvedRecord } from '../../api/records.ts';
import { currentResolution, revisionOf } from '../../api/revision.ts';
import { parseToken, tokenOf } from '../../api/sources.ts';
import type { CellStanding, WorkloadDeployment } from '../../api/workload-deployment.ts';
import type { Standing } from '../../delivery/fleet.ts';
import { collect, type Reference } from '../../references/collect.ts';
import type { Resolution } from '../../resolver/resolution.ts';
import type { Consumer } from '../../resolver/resolver.ts';

export const DEPLOYMENT_FINALIZERS = [Finalizer.federator, Finalizer.referencedData];

function referencesOf({ template }: WorkloadDeployment['spec']): Reference[] {
  return collect({ shape: 'instance', specPath: ['spec'] }, template).references;
}

export function finalizersFor(spec: WorkloadDeployment['spec']): string[] {
  return referencesOf(spec).length > 0 ? DEPLOYMENT_FINALIZERS : [Finalizer.federator];
}

/** Derived from the object alone, so that after a restart every claim stands before anything is read or deleted. */
export function consumerOf(deployment: WorkloadDeployment): Required<Consumer> {
  const { metadata, spec } = deployment;
  const references = referencesOf(spec);
  const resolved = resolvedRecord.read(deployment);
  const earlier = new Set(
    resolved?.city === spec.cityCode
      ? [...(expectedRecord.read(deployment) ?? []), ...(resolved.retained ?? [])]
      : [],
  );
  for (const reference of references) earlier.delete(tokenOf(reference));
  return {
    id: keyOf(deployment),
    namespace: metadata.namespace ?? '',
    references,
    destination: { city: spec.cityCode },
    retained: [...earlier].sort().map(parseToken),
    versions: currentResolution(deployment)?.versions ?? {},
  };
}

/** A source stays until every placed cell has said, of the current revision, that no instance uses it. */
export function stillRetained(
  deployment: WorkloadDeployment,
  { retained }: Required<Consumer>,
  standings: readonly Standing[],
): string[] {
  const tokens = retained.map(tokenOf);
  if (tokens.length === 0 || !currentResolution(deployment)) return tokens;
  const revision = revisionOf(deployment);
  const reports = standings.map((standing) => (standing as CellStanding).report);
  return tokens.filter((token) =>
    reports.some((report) => report?.revision !== revision || report.inUse.includes(token)),
  );
}

/** The expected set and the resolved record for a settled resolution. A revision keeps the versions that it was first given. */
export function resolvedAnnotations(
  deployment: WorkloadDeployment,
  { outcomes }: Resolution,
  { retained, configHash }: { retained: string[]; configHash: string | undefined },
): Record<string, string | undefined> {
  const before = currentResolution(deployment);
  const pinned = before?.configHash === configHash ? before?.versions : undefined;
  const awaited = outcomes.filter(({ skipped }) => !skipped);
  const versions: Resolved['versions'] = {};
  for (const { reference, source } of awaited) {
    const version = pinned?.[tokenOf(reference)] ?? source?.version;
    if (version !== undefined) versions[tokenOf(reference)] = version;
  }
  const { template, cityCode: city } = deployment.spec;
  return {
    [expectedRecord.key]:
      outcomes.length > 0
        ? expectedRecord.format(awaited.map(({ reference }) => tokenOf(reference)))
        : undefined,
    [resolvedRecord.key]: resolvedRecord.format({
      template: fingerprint(template),
      city,
      versions,
      configHash,
      retained: retained.length > 0 ? retained : undefined,
    }),
  };
}

/** The worst fault of the data itself or of its delivery. */
export function dataBlocker(
  deployment: WorkloadDeployment,
  resolution: Resolution,
  standings: readonly Standing[],
): Blocker | undefined {
  const isConflict = (blocker: Blocker | undefined): boolean => blocker?.reason === Reason.companionConflict;
  const conflicts = standings.map((standing) => (standing as CellStanding).blocker).filter(isConflict);
  // A new leader takes a recorded conflict to last until the companion is seen to land.
  const recorded = errorRecord.read(deployment);
  const pending = standings.some((standing) => standing.live === undefined || standing.missing);
  const lasting = pending && isConflict(recorded) && currentResolution(deployment) ? recorded : undefined;
  return worstOf([resolution.blocker, ...conflicts, lasting]);
}

export function errorAnnotation(blocker: Blocker | undefined): Record<string, string | undefined> {
  return {
    [errorRecord.key]:
      blocker && TERMINAL_REASONS.includes(blocker.reason) ? errorRecord.format(blocker) : undefined,
  };
}
