import { createHmac } from 'node:crypto';
import { fingerprint } from '../../api/canonical.ts';
import { Reason } from '../../api/conditions.ts';
import type { KubeObject } from '../../api/objects.ts';
import type { ObservedInput } from '../../api/records.ts';
import { keysOf, tokenOf } from '../../api/sources.ts';
import type { Outcome, Resolution } from '../../resolver/resolution.ts';
import type { HashKey } from './hash-key.ts';

/** The data that a workload would start on now. */
export interface Input {
  readonly observed: ObservedInput;
  /** False while a source or key that it needs is missing, or an optional source is withheld rather than absent. */
  readonly complete: boolean;
}

export type Comparison = { changed: true } | { changed: false; observed: ObservedInput | undefined };

/**
 * One keyed hash over the consumed keys and their values. It covers the namespace and the sources' names,
 * so nobody can test a guess by hashing a Secret of their own.
 */
export function inputOf(
  key: HashKey,
  { metadata: { namespace, uid } }: KubeObject,
  { outcomes }: Resolution,
): Input {
  // A running container never reads its pull secret, so a new one is no reason to roll.
  const consumed = outcomes.filter(({ reference }) => !reference.pullOnly);
  const hash = createHmac('sha256', key.secret)
    .update(
      JSON.stringify([
        namespace,
        consumed.map((outcome) => [tokenOf(outcome.reference), entriesOf(outcome)]),
      ]),
    )
    .digest('hex')
    .slice(0, 32);
  return {
    complete: consumed.every(
      ({ blocker, skipped }) => !blocker || (skipped && blocker.reason === Reason.sourceNotFound),
    ),
    observed: {
      uid,
      key: key.id,
      references: fingerprint(consumed.map(({ reference }) => [tokenOf(reference), reference.keys])),
      hash,
      versions: Object.fromEntries(
        outcomes.flatMap(({ reference, source }) => (source ? [[tokenOf(reference), source.version]] : [])),
      ),
    },
  };
}

function entriesOf({ reference, source }: Outcome): [string, string][] {
  const content = source?.content ?? {};
  const values = new Map([
    ...Object.entries(content.data ?? {}),
    ...Object.entries(content.binaryData ?? {}),
  ]);
  return (reference.keys ?? keysOf(content).sort()).flatMap((key) =>
    values.has(key) ? [[key, values.get(key) as string]] : [],
  );
}

/**
 * Compares states rather than events, so a change made while refgate was down still counts. With nothing
 * comparable on record (first sight, a new hash key, other references), today's data becomes the record.
 * Nothing rolls onto data on which it could not start.
 */
export function compareInput(known: ObservedInput | undefined, { observed, complete }: Input): Comparison {
  const comparable = known?.key === observed.key && known.references === observed.references;
  if (!complete) return { changed: false, observed: known };
  if (comparable && known.hash !== observed.hash) return { changed: true };
  return { changed: false, observed: { ...observed, stamped: known?.stamped } };
}
