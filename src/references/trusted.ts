import type { TrustedSources } from '../api/config/admission.ts';
import type { SourceName } from '../api/sources.ts';

/** Whether a source needs no right, and is for that reason never copied or awaited. */
export function isTrusted(
  { kind, name }: SourceName,
  namespace: string,
  trusted: Readonly<TrustedSources>,
): boolean {
  if (kind === 'ConfigMap' && name === 'kube-root-ca.crt') return true;
  return trusted.some(
    (source) => source.kind === kind && source.name === name && (source.namespace ?? namespace) === namespace,
  );
}

/** The references for which an author needs a right. */
export function guardedReferences<T extends SourceName>(
  references: readonly T[],
  namespace: string,
  { trustedSources }: { readonly trustedSources: Readonly<TrustedSources> },
): T[] {
  return references.filter((reference) => !isTrusted(reference, namespace, trustedSources));
}
