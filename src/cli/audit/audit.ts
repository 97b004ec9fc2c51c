import type { Config } from '../../api/config/config.ts';
import { Label } from '../../api/keys.ts';
import { controllerOf } from '../../api/objects.ts';
import { namespaces } from '../../api/resources.ts';
import { kindsOf } from '../../references/kinds.ts';
import { type ClusterFlags, type Connection, ifReadable, withCluster } from '../cluster/connection.ts';
import { takeInventory } from '../cluster/inventory.ts';
import { followedReferences, visitWorkloads } from '../cluster/references.ts';
import { readConfigFile } from '../config-file.ts';
import { abridged, counted, type DataFormat, printData, table } from '../output.ts';
import { printLines, remark } from '../terminal.ts';
import { readRbac } from './rbac.ts';
import {
  type BrokenEntry,
  brokenEntries,
  type RiskEntry,
  riskEntries,
  type SourceEntry,
  sourceEntries,
  type Use,
} from './report.ts';

export interface AuditFlags extends ClusterFlags {
  config?: string;
  output?: DataFormat;
}

interface Report {
  workloads: number;
  sources: SourceEntry[];
  broken: BrokenEntry[];
  couldBeDenied: RiskEntry[];
  /** What the user may not read, and the audit therefore left out. */
  gaps: string[];
}

export async function audit(flags: AuditFlags): Promise<void> {
  const config = await readConfigFile(flags.config);
  const report = await withCluster(flags, (connection) => survey(connection, config));
  // An audit with gaps must not pass for a clean one.
  process.exitCode = Math.min(report.broken.length + report.couldBeDenied.length + report.gaps.length, 1);
  if (flags.output) await printData(report, flags.output);
  else printLines(describe(report));
  if (report.gaps.length > 0)
    remark(
      `the audit is incomplete: it is forbidden to ${report.gaps.join(', or to ')}; ask for those rights`,
    );
}

async function survey({ client, scope }: Connection, config: Config): Promise<Report> {
  const uses: Use[] = [];
  let workloads = 0;
  const [unlisted, rbac, unchecked = []] = await Promise.all([
    visitWorkloads(client, config, scope, (object, workloadKind) => {
      const owner = controllerOf(object);
      // What a workload's controller made repeats that workload, and no user writes it.
      if (owner && kindsOf(config).of(owner)) return;
      const { namespace = '', name } = object.metadata;
      workloads++;
      for (const reference of followedReferences(object, config, workloadKind))
        uses.push({ ...reference, namespace, workload: `${workloadKind.kind}/${name}`, workloadKind });
    }),
    ifReadable(readRbac(client, scope)),
    ifReadable(client.list(namespaces, { labelSelector: `${Label.mode}=off`, metadataOnly: true })),
  ]);
  const order = (a: string, b: string): number => (a < b ? -1 : Number(a > b));
  uses.sort(
    (a, b) =>
      order(a.namespace, b.namespace) ||
      order(a.kind, b.kind) ||
      order(a.name, b.name) ||
      order(a.workload, b.workload),
  );
  const states = await takeInventory(client, uses);
  const sources = sourceEntries(uses, states);
  const unknown = sources.filter(({ state }) => state === 'unknown').length;
  const gaps = [
    unlisted.length > 0 && `list ${abridged(unlisted)}`,
    unknown > 0 && `get ${counted(unknown, 'source')}`,
    !rbac && 'list roles and their bindings',
  ];
  return {
    workloads,
    sources,
    broken: brokenEntries(uses, states),
    couldBeDenied: rbac
      ? await riskEntries(
          uses,
          rbac,
          config,
          unchecked.map(({ metadata }) => metadata.name),
        )
      : [],
    gaps: gaps.filter((gap) => gap !== false),
  };
}

function describe({ workloads, sources, broken, couldBeDenied }: Report): string[] {
  const section = (title: string, header: string[], rows: string[][]): string[] =>
    rows.length === 0 ? [] : [title, ...table([['NAMESPACE', ...header], ...rows]), ''];
  return [
    ...section(
      'References',
      ['SOURCE', 'STATE', 'USED BY'],
      sources.map(({ namespace, source, state, usedBy }) => [namespace, source, state, abridged(usedBy)]),
    ),
    ...section(
      'Broken',
      ['WORKLOAD', 'PROBLEM', 'FIELD'],
      broken.map(({ namespace, workload, message, field = '' }) => [namespace, workload, message, field]),
    ),
    ...section(
      'Could be denied',
      ['SUBJECT', 'MAY WRITE', 'MAY NOT READ'],
      couldBeDenied.map(({ namespace, subject, mayWrite, mayNotRead }) => [
        namespace,
        `${subject.kind} ${subject.name}`,
        abridged(mayWrite),
        abridged(mayNotRead),
      ]),
    ),
    `${counted(workloads, 'workload')}, ${counted(sources.length, 'source')}, ${counted(broken.length, 'broken reference')}, ${counted(couldBeDenied.length, 'subject')} that could be denied`,
  ];
}
