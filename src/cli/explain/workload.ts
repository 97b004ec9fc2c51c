import { Reason } from '../../api/conditions.ts';
import type { Config } from '../../api/config/config.ts';
import { Annotation } from '../../api/keys.ts';
import type { KubeObject } from '../../api/objects.ts';
import { events, workloadDeployments } from '../../api/resources.ts';
import { tokenOf } from '../../api/sources.ts';
import type { WorkloadDeployment } from '../../api/workload-deployment.ts';
import { judgeReadiness } from '../../readiness/judge.ts';
import { sourceBlocker } from '../../readiness/sources.ts';
import {
  blocked,
  isStuck,
  type Part,
  progressing,
  ready,
  type SourceState,
} from '../../readiness/verdict.ts';
import { cellsOf } from '../../readiness/workload.ts';
import type { Reference } from '../../references/collect.ts';
import { ifReadable } from '../cluster/connection.ts';
import { oldestFirst, warningsAbout } from '../cluster/events.ts';
import type { Reader } from '../cluster/reader.ts';
import { followedReferences } from '../cluster/references.ts';
import { snapshotOf, sourceStates, withCauses } from '../cluster/snapshot.ts';
import { groupBy } from '../grouping.ts';
import { remedyFor } from '../remedies.ts';
import type { SourceUse, WorkloadExplanation } from './explanation.ts';

const EVENT_LOOKBACK_MS = 15 * 60_000;

export async function explainWorkload(
  object: KubeObject,
  reader: Reader,
  config: Config,
): Promise<WorkloadExplanation> {
  const { name, namespace } = object.metadata;
  const snapshot = await withCauses(await snapshotOf(object, reader), reader);
  const references = followedReferences(object, config);
  const deployments =
    object.kind === workloadDeployments.kind ? [object as WorkloadDeployment] : snapshot.deployments;
  const [notices, delivery, sources] = await Promise.all([
    warningsAbout(snapshot, reader, Date.now() - EVENT_LOOKBACK_MS),
    dataDelivery(object, reader),
    deployments?.some(({ status }) => status?.sources)
      ? resolvedSources(deployments)
      : sourceStates(references, namespace, reader).then((states) =>
          references.map((reference) => plainSource(reference, states.get(tokenOf(reference)))),
        ),
  ]);
  const faults = [
    ...sources.flatMap(({ state, reason = '', message = '' }) =>
      state === 'blocked' ? blocked(reason, message) : [],
    ),
    ...delivery.filter(isStuck).map(({ reason, message }) => blocked(reason, message)),
  ];
  const own = judgeReadiness(snapshot) ?? ready('NoFault', 'none of its sources is known to be missing');
  // Running Pods outlive their sources, but the next one will not start.
  const verdict = { ...own, ...(isStuck(own) ? undefined : faults[0]) };
  return {
    name: `${object.kind}/${name}`,
    namespace,
    ...verdict,
    remedy: remedyFor(verdict),
    sources,
    parts: [...delivery, ...(verdict.parts ?? [])],
    events: verdict.state === 'ready' ? [] : notices,
  };
}

/** From the resolver's own findings, which need no right to the sources. */
export function resolvedSources(deployments: readonly WorkloadDeployment[]): SourceUse[] {
  const uses = deployments.flatMap((deployment) =>
    (deployment.status?.sources ?? []).map((source) => ({ deployment, source })),
  );
  return [...groupBy(uses, ({ source }) => tokenOf(source))].map(([name, group]): SourceUse => {
    const { blocker, optional } = group.find(({ source }) => source.blocker)?.source ?? {};
    if (blocker)
      return { name, state: optional ? 'skipped' : 'blocked', ...blocker, cells: [], awaitedBy: [] };
    const placed = group.flatMap(({ deployment }) => cellsOf(deployment));
    const lacking = new Set(placed.filter(({ missing }) => missing?.includes(name)).map((cell) => cell.name));
    const cells = [...new Set(placed.map((cell) => cell.name))].filter((cell) => !lacking.has(cell));
    return { name, state: 'ready', cells, awaitedBy: [...lacking] };
  });
}

function plainSource(reference: Reference, state: SourceState | undefined): SourceUse {
  const use = { name: tokenOf(reference), cells: [], awaitedBy: [] };
  if (!state) return { ...use, state: 'unknown', message: 'you may not read it' };
  const blocker = sourceBlocker(reference, state);
  if (blocker) return { ...use, state: 'blocked', ...blocker };
  return state.found
    ? { ...use, state: 'ready' }
    : { ...use, state: 'skipped', reason: Reason.sourceNotFound, message: 'it does not exist' };
}

/** For a native workload whose data goes to cells, refgate's latest Event is the only record. */
export async function dataDelivery({ metadata }: KubeObject, reader: Reader): Promise<Part[]> {
  const selector = metadata.annotations?.[Annotation.cells];
  if (selector === undefined) return [];
  const selection = { namespace: metadata.namespace, fieldSelector: 'source=refgate' };
  const known: readonly string[] = ['Delivered', ...Object.values(Reason)];
  const recorded = await ifReadable(reader.list(events, selection, metadata.uid));
  const latest = oldestFirst(recorded ?? []).findLast(({ reason = '' }) => known.includes(reason));
  const { type, reason = '', message = '' } = latest ?? {};
  const verdict = latest
    ? (type === 'Warning' ? blocked : ready)(reason, message)
    : progressing(
        'Unknown',
        recorded
          ? 'no recent Event tells how delivery went'
          : 'you may not read the Events that tell how delivery went',
      );
  return [{ name: `Cells(${selector})`, ...verdict }];
}
