import type { Cell } from '../api/cell.ts';
import { ConditionType, findCondition } from '../api/conditions.ts';
import { Label } from '../api/keys.ts';
import type { KubeObject } from '../api/objects.ts';
import {
  cells,
  daemonSets,
  deployments,
  jobs,
  statefulSets,
  workloadDeployments,
  workloads,
} from '../api/resources.ts';
import { judgeReadiness } from '../readiness/judge.ts';
import type { Verdict } from '../readiness/verdict.ts';
import { type ClusterFlags, type Connection, ifReadable, withCluster } from './cluster/connection.ts';
import { onceReader } from './cluster/reader.ts';
import { notFound, parseKind, parseTargets } from './cluster/targets.ts';
import { ageOf } from './duration.ts';
import { type DataFormat, printData, table } from './output.ts';
import { printLines, remark } from './terminal.ts';

export interface GetFlags extends ClusterFlags {
  selector?: string;
  output?: DataFormat;
}

const USUAL = [workloads, deployments, statefulSets, daemonSets];
const KNOWN = [...USUAL, workloadDeployments, jobs, cells];

export async function get(words: string[], flags: GetFlags): Promise<void> {
  const fetch = fetcher(words, flags.selector);
  const { objects, scope } = await withCluster(flags, async (connection) => ({
    objects: await fetch(connection),
    scope: connection.scope,
  }));
  const cellRows = objects.filter(({ kind }) => kind === cells.kind).map((cell) => cellRow(cell as Cell));
  const workloadRows = objects.filter(({ kind }) => kind !== cells.kind).map(workloadRow);
  if (flags.output) return printData({ items: [...workloadRows, ...cellRows] }, flags.output);
  if (objects.length === 0) remark(scope ? `found nothing in namespace ${scope}` : 'found nothing');
  if (workloadRows.length > 0) {
    const rows = workloadRows.map((row) => [
      row.namespace ?? '',
      `${row.kind?.toLowerCase()}/${row.name}`,
      `${row.ready}/${row.desired}`,
      String(row.updated),
      row.state,
      row.reason,
      ageOf(row.created),
    ]);
    const header = ['NAMESPACE', 'NAME', 'READY', 'UP-TO-DATE', 'STATE', 'REASON', 'AGE'];
    printLines(table([header, ...rows].map((row) => row.slice(scope ? 1 : 0))));
  }
  if (cellRows.length > 0) {
    const rows = cellRows.map((row) => [
      row.name,
      row.city ?? '-',
      row.reachable,
      ageOf(row.heartbeat),
      row.version ?? '-',
      ageOf(row.created),
    ]);
    printLines(table([['NAME', 'CITY', 'REACHABLE', 'HEARTBEAT', 'VERSION', 'AGE'], ...rows]));
  }
}

/** Checks the words at once, so that wrong usage needs no cluster. */
function fetcher(words: string[], labelSelector?: string): (connection: Connection) => Promise<KubeObject[]> {
  const [first] = words;
  if (words.length > 1 || first?.includes('/')) {
    parseTargets(words, KNOWN);
    return ({ client, namespace }) =>
      Promise.all(
        parseTargets(words, KNOWN, namespace).map(
          async (target) => (await client.get(target.resource, target)) ?? Promise.reject(notFound(target)),
        ),
      );
  }
  const kinds = first?.split(',').map((word) => parseKind(word, KNOWN));
  return async ({ client, scope }) => {
    const lists = (kinds ?? USUAL).map((resource) =>
      onceReader(client).list<KubeObject>(resource, {
        namespace: resource === cells ? undefined : scope,
        labelSelector,
      }),
    );
    // Of the usual kinds, those that cannot be read are passed over, unless none can.
    const readable = kinds ? [] : await Promise.all(lists.map(ifReadable));
    const skipped = USUAL.filter((_, index) => !readable[index]).map(({ plural }) => plural);
    if (skipped.length === USUAL.length) return (await Promise.all(lists)).flat();
    if (skipped.length > 0) remark(`left out ${skipped.join(', ')}, which cannot be listed`);
    return readable.flatMap((list) => list ?? []);
  };
}

interface Row {
  kind?: string;
  namespace?: string;
  name: string;
  created?: string;
}

function rowOf({ kind, metadata: { namespace, name, creationTimestamp } }: KubeObject): Row {
  return { kind, namespace, name, created: creationTimestamp };
}

function workloadRow(
  object: KubeObject,
): Row & Omit<Verdict, 'progress'> & Record<'desired' | 'ready' | 'updated', number> {
  const { state, reason, message, progress } = judgeReadiness({ object }) as Verdict;
  return { ...rowOf(object), desired: 0, ready: 0, updated: 0, ...progress, state, reason, message };
}

function cellRow(
  cell: Cell,
): Row & { city?: string; reachable: string; heartbeat?: string; version?: string } {
  return {
    ...rowOf(cell),
    city: cell.metadata.labels?.[Label.city],
    reachable: findCondition(cell.status, ConditionType.reachable)?.status ?? 'Unknown',
    heartbeat: cell.status?.lastHeartbeatTime,
    version: cell.status?.version,
  };
}
