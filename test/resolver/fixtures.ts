import type { SourceKind } from '../../src/api/sources.ts';
import type { Reference } from '../../src/references/collect.ts';
import type { Present } from '../../src/resolver/reading.ts';

export function reference(
  name: string,
  traits: Partial<Reference> = {},
  kind: SourceKind = 'Secret',
): Reference {
  return { kind, name, optional: false, paths: [], requiredKeys: [], pullOnly: false, ...traits };
}

export function present(data: Record<string, string>, traits: Partial<Present> = {}): Present {
  return { state: 'present', content: { data }, version: '1', size: 1, ...traits };
}
