import type { Right } from '../../admission/access/author.ts';
import { unreadable } from '../../admission/access/sources.ts';
import { skippedNamespaces, systemUsernames } from '../../admission/exemptions.ts';
import type { Blocker } from '../../api/conditions.ts';
import type { Config } from '../../api/config/config.ts';
import { sourceKey, tokenOf } from '../../api/sources.ts';
import { sourceBlocker } from '../../readiness/sources.ts';
import type { SourceState } from '../../readiness/verdict.ts';
import type { Reference } from '../../references/collect.ts';
import type { WorkloadKind } from '../../references/kinds.ts';
import { groupBy } from '../grouping.ts';
import type { Rbac, Subject } from './rbac.ts';

/** One workload's reference to one source. */
export interface Use extends Reference {
  namespace: string;
  /** Such as `Deployment/web`. */
  workload: string;
  workloadKind: WorkloadKind;
}

export interface SourceEntry {
  namespace: string;
  source: string;
  state: 'present' | 'missing' | 'unknown';
  usedBy: string[];
}

export interface BrokenEntry extends Blocker {
  namespace: string;
  workload: string;
  field?: string;
}

export interface RiskEntry {
  namespace: string;
  subject: Subject;
  mayWrite: string[];
  mayNotRead: string[];
}

const distinct = (values: readonly string[]): string[] => [...new Set(values)].sort();

export function sourceEntries(uses: readonly Use[], states: ReadonlyMap<string, SourceState>): SourceEntry[] {
  return [...groupBy(uses, sourceKey)].map(([key, group]) => {
    const [first] = group as [Use];
    const found = states.get(key)?.found;
    return {
      namespace: first.namespace,
      source: tokenOf(first),
      state: found === undefined ? 'unknown' : found ? 'present' : 'missing',
      usedBy: group.map(({ workload }) => workload),
    };
  });
}

export function brokenEntries(uses: readonly Use[], states: ReadonlyMap<string, SourceState>): BrokenEntry[] {
  return uses.flatMap((use) => {
    const blocker = sourceBlocker(use, states.get(sourceKey(use)));
    return blocker
      ? [{ namespace: use.namespace, workload: use.workload, field: use.paths[0], ...blocker }]
      : [];
  });
}

/** Who may edit a workload but may not read all that it references. `unchecked` namespaces have the mode `off`. */
export async function riskEntries(
  uses: readonly Use[],
  rbac: Rbac,
  config: Config,
  unchecked: readonly string[],
): Promise<RiskEntry[]> {
  const exempt = new Set([...systemUsernames(config), ...config.trustedUsers]);
  const skipped = new Set([...skippedNamespaces(config), ...unchecked]);
  const checked = uses.filter(
    ({ namespace, workloadKind }) => workloadKind.shape !== 'pod' || !skipped.has(namespace),
  );
  const risks: RiskEntry[] = [];
  for (const [namespace, local] of groupBy(checked, (use) => use.namespace)) {
    const writes = [
      ...groupBy(local, ({ workloadKind }) => `${workloadKind.group}/${workloadKind.kind}`).values(),
    ].flatMap((group) => {
      const [{ workloadKind }] = group as [Use];
      const sources = [...new Map(group.map((use) => [tokenOf(use), use])).values()];
      return rbac.writersOf(namespace, workloadKind).map((subject) => ({ subject, sources }));
    });
    for (const group of groupBy(writes, ({ subject }) => `${subject.kind}/${subject.name}`).values()) {
      const [{ subject }] = group as [(typeof writes)[number]];
      if (subject.kind === 'User' && exempt.has(subject.name)) continue;
      const author = { name: subject.name, may: async (right: Right) => rbac.allows(subject, right) };
      const refused = await unreadable(
        author,
        namespace,
        group.flatMap(({ sources }) => sources),
      );
      if (refused.length === 0) continue;
      risks.push({
        namespace,
        subject,
        mayWrite: distinct(refused.map(({ reference }) => reference.workloadKind.plural)),
        mayNotRead: distinct(refused.map(({ reference }) => tokenOf(reference))),
      });
    }
  }
  return risks;
}
