import { kindOf, validateWorkload } from '../../admission/rules/validate.ts';
import { isRecord } from '../../api/objects.ts';
import type { ClusterFlags } from '../cluster/connection.ts';
import { readConfigFile } from '../config-file.ts';
import { type Document, formatPosition, objectsOf } from '../documents/documents.ts';
import { filesAt, readTextFile } from '../documents/files.ts';
import { UsageError } from '../failure.ts';
import { counted, type DataFormat, printData } from '../output.ts';
import { printLines, remark } from '../terminal.ts';
import { type Finding, findingOf } from './finding.ts';
import { sarifOf } from './sarif.ts';
import { misspeltType, ownKindOf, shapeFaults } from './shape.ts';

export interface CheckFlags extends ClusterFlags {
  filename: string[];
  serverSide?: boolean;
  config?: string;
  output?: DataFormat | 'sarif';
}

export async function check(flags: CheckFlags): Promise<void> {
  const config = await readConfigFile(flags.config);
  const findings: Finding[] = [];
  const forServer: Document[] = [];
  const unreadable: string[] = [];
  const counts = { checked: 0, skipped: 0 };

  const inspect = (document: Document): void => {
    const { value } = document;
    if (!isRecord(value) || !(value.apiVersion || value.kind)) return;
    const covered = kindOf(value, config) !== undefined;
    const faults = covered ? validateWorkload(value, config) : misspeltType(value, config);
    for (const fault of [...shapeFaults(value, covered), ...faults])
      findings.push(findingOf(document, fault));
    counts[covered || faults.length > 0 || ownKindOf(value) ? 'checked' : 'skipped']++;
    if (flags.serverSide) forServer.push(document);
  };
  for (const path of filesAt(flags.filename)) {
    try {
      for (const document of objectsOf(await readTextFile(path))) inspect(document);
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
      unreadable.push(error.message);
    }
  }
  const empty = counts.checked + counts.skipped === 0;
  // A renderer that fails leaves an empty pipe, which must not pass for a clean one.
  if (empty && unreadable.length === 0)
    throw new UsageError(
      'the input holds no Kubernetes object; check the path, or the command that feeds the pipe',
    );
  const all =
    flags.serverSide && !empty
      ? findings.concat(await (await import('./server-side.ts')).serverFindings(forServer, config, flags))
      : findings;
  all.sort((a, b) => (a.file === b.file ? a.line - b.line || a.column - b.column : a.file < b.file ? -1 : 1));

  process.exitCode = unreadable.length > 0 ? 2 : Math.min(all.length, 1);
  if (flags.output === 'sarif') await printData(sarifOf(all, unreadable), 'json');
  else if (flags.output) await printData({ ...counts, findings: all, unreadable }, flags.output);
  else if (!empty) printLines([...all.map(describe), summaryOf(all.length, counts)]);
  for (const message of unreadable) remark(message);
}

function describe(finding: Finding): string {
  return [formatPosition(finding), finding.object, finding.field, finding.message].filter(Boolean).join(': ');
}

function summaryOf(findings: number, { checked, skipped }: { checked: number; skipped: number }): string {
  const others = skipped > 0 ? `; passed over ${skipped} of other kinds` : '';
  return `${findings === 0 ? 'no findings' : counted(findings, 'finding')} in ${counted(checked, 'object')}${others}`;
}
