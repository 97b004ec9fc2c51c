import { isAbsolute, relative, sep } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Fault } from '../../api/faults.ts';
import { version } from '../../api/version.ts';
import type { Finding } from './finding.ts';

const RULES: Record<Fault['type'], string> = {
  Required: 'A required field is missing.',
  Invalid: 'A value breaks a rule.',
  Duplicate: 'A value must be unique.',
  Forbidden: 'A field is unknown or not allowed, or the author may not read a source.',
  NotFound: 'A reference names something that does not exist.',
  NotSupported: 'A value is not among the choices.',
  TooMany: 'A limit is passed.',
  InternalError: 'The cluster gave no answer.',
};

/** A SARIF 2.1.0 log. */
export function sarifOf(findings: readonly Finding[], unreadable: readonly string[]): object {
  const rules = Object.entries(RULES).map(([id, text]) => ({ id, shortDescription: { text } }));
  const results = findings.map(({ type, object, field, message, file, line, column }) => ({
    ruleId: type,
    level: 'error',
    message: { text: [object, field, message].filter(Boolean).join(': ') },
    locations: [
      {
        physicalLocation: {
          artifactLocation: { uri: uriOf(file) },
          region: { startLine: line, startColumn: column },
        },
      },
    ],
  }));
  const invocation = {
    executionSuccessful: unreadable.length === 0,
    toolExecutionNotifications: unreadable.map((text) => ({ level: 'error', message: { text } })),
  };
  return {
    $schema: 'https://json.schemastore.org/sarif-2.1.0.json',
    version: '2.1.0',
    runs: [
      {
        tool: { driver: { name: 'refgate', version: version(), rules } },
        invocations: [invocation],
        columnKind: 'utf16CodeUnits',
        results,
      },
    ],
  };
}

/** Relative where it can be, because code scanning matches paths against the checkout. */
function uriOf(file: string): string {
  const path = relative('.', file);
  const steps = path.split(sep);
  return steps[0] === '..' || isAbsolute(path)
    ? pathToFileURL(file).href
    : steps.map(encodeURIComponent).join('/');
}
