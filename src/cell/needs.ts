import type { InstanceSpec } from '../api/instance.ts';
import type { PodSpec } from '../api/objects.ts';
import { collect, type Reference } from '../references/collect.ts';

/** The part of a reference that a cell acts on, and can afford to cache for every Pod. */
export type Need = Pick<Reference, 'kind' | 'name' | 'optional' | 'requiredKeys' | 'pullOnly'>;

export const podNeeds = (spec: PodSpec | undefined): Need[] => needsOf('pod', spec);
export const instanceNeeds = (spec: InstanceSpec): Need[] => needsOf('instance', spec);

function needsOf(shape: 'pod' | 'instance', spec: unknown): Need[] {
  return collect({ shape, specPath: [] }, spec).references.map(
    ({ kind, name, optional, requiredKeys, pullOnly }) => ({ kind, name, optional, requiredKeys, pullOnly }),
  );
}
