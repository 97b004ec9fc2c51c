import type { Replica } from '../../src/cell/replicas/replica.ts';

/** A ready replica of the revision `new`. */
export function replica(
  ordinal: number,
  { metadata, ...fields }: Partial<Omit<Replica, 'metadata'>> & { metadata?: object } = {},
): Replica {
  return {
    metadata: { name: `web-${ordinal}`, ...metadata },
    revision: 'new',
    templateHash: 'new',
    held: false,
    otherGates: [],
    conditions: [],
    needs: [],
    ready: true,
    ...fields,
  };
}

export const TERMINATING = { metadata: { deletionTimestamp: '2030-01-01T00:00:00Z' } };
