import { isRecord, valueAt } from '../../api/objects.ts';
import { messageOf } from '../../kube/errors.ts';
import { JUDGED_RESOURCES } from '../../readiness/judge.ts';
import { type ClusterFlags, withCluster } from '../cluster/connection.ts';
import { labelOf, notFound, parseTargets, type Target, targetOf } from '../cluster/targets.ts';
import { WatchingReader } from '../cluster/watching-reader.ts';
import { readConfigFile } from '../config-file.ts';
import { formatPosition, objectsOf } from '../documents/documents.ts';
import { filesAt, readTextFile } from '../documents/files.ts';
import { parseDuration } from '../duration.ts';
import { UsageError } from '../failure.ts';
import { abridged, type DataFormat } from '../output.ts';
import { liveView } from './live-view.ts';
import { type Quest, type Standing, standingOf, type View } from './standing.ts';
import { streamView } from './stream-view.ts';

export interface WaitFlags extends ClusterFlags {
  filename?: string[];
  for: 'ready' | 'input';
  timeout: string;
  output?: DataFormat;
  config?: string;
}

/** Rules that depend on time, polled objects and the live view's clock need a look this often. */
const TICK_MS = 250;
const WIDE_FROM = 10;

export async function wait(words: string[], flags: WaitFlags): Promise<void> {
  const timeoutMs = parseDuration(flags.timeout, '--timeout');
  const named = [...parseTargets(words, JUDGED_RESOURCES), ...(await targetsIn(flags.filename ?? []))];
  if (named.length === 0)
    throw new UsageError(
      'there is nothing to wait for; name KIND/NAME, or pass -f with a workload, Service, Ingress or volume',
    );
  const config = await readConfigFile(flags.config);
  const view =
    process.stdout.isTTY && !flags.output && process.env.TERM !== 'dumb'
      ? liveView(process.stdout, timeoutMs)
      : streamView((text) => process.stdout.write(text), flags.output);
  const requestMs = Math.min(Math.max(timeoutMs, 3000), 15_000);
  await withCluster(
    flags,
    async ({ client, namespace }) => {
      const placed = named.map((target) =>
        targetOf(target.resource, target.namespace || namespace, target.name),
      );
      const targets = [...new Map(placed.map((target) => [JSON.stringify(target), target])).values()];
      const reader = new WatchingReader(client, { wide: targets.length >= WIDE_FROM });
      const quest = { input: flags.for === 'input', config, startedAt: Date.now() };
      try {
        await Promise.all(
          targets.map(
            async (target) => (await reader.get(target.resource, target)) ?? Promise.reject(notFound(target)),
          ),
        );
        await follow(targets, reader, quest, timeoutMs, view);
      } finally {
        reader.close();
      }
    },
    { timeoutMs: requestMs },
  );
}

/** Returns when every target has been ready, and throws at the first failure or when time is up. */
async function follow(
  targets: Target[],
  reader: WatchingReader,
  quest: Quest,
  timeoutMs: number,
  view: View,
): Promise<void> {
  let awaited = targets;
  for (;;) {
    const standings = await Promise.all(awaited.map((target) => standingOf(target, reader, quest)));
    const pending = standings
      .filter(({ verdict }) => verdict.state !== 'ready')
      .map((standing) => withOutage(standing, reader.outage));
    const finished = standings.filter(({ verdict }) => verdict.state === 'ready');
    const elapsedMs = Date.now() - quest.startedAt;
    const failure = pending.find(({ verdict }) => verdict.state === 'failed');
    if (pending.length > 0 && !failure && elapsedMs < timeoutMs) {
      view({ finished, pending, elapsedMs });
      awaited = pending.map(({ target }) => target);
      await reader.change(Math.min(TICK_MS, timeoutMs - elapsedMs));
      continue;
    }
    view({ finished: [...finished, ...pending], pending: [], elapsedMs });
    if (failure) throw new Error(`${labelOf(failure.target)} failed: ${failure.verdict.message}`);
    const [first] = pending;
    if (!first) return;
    const labels = abridged(pending.map(({ target }) => labelOf(target)));
    throw new Error(
      `timed out waiting for ${labels}: ${reader.outage ? messageOf(reader.outage) : first.verdict.message}`,
    );
  }
}

function withOutage(standing: Standing, outage: unknown): Standing {
  if (!outage) return standing;
  const warnings = [...(standing.verdict.warnings ?? []), 'lost touch with the API server; still trying'];
  return { ...standing, verdict: { ...standing.verdict, warnings } };
}

/** Passes over the kinds that have no readiness rules. */
async function targetsIn(paths: readonly string[]): Promise<Target[]> {
  const targets: Target[] = [];
  for (const path of filesAt(paths)) {
    for (const { value, locate } of objectsOf(await readTextFile(path))) {
      const resource = JUDGED_RESOURCES.find(
        ({ apiVersion, kind }) => isRecord(value) && value.apiVersion === apiVersion && value.kind === kind,
      );
      if (!resource) continue;
      const name = valueAt(value, ['metadata', 'name']);
      if (typeof name !== 'string' || name === '')
        throw new UsageError(
          `${formatPosition(locate('metadata.name'))}: this ${resource.kind} has no name; wait for it as KIND/NAME`,
        );
      targets.push(targetOf(resource, String(valueAt(value, ['metadata', 'namespace']) ?? ''), name));
    }
  }
  return targets;
}
