import { setTimeout as sleep } from 'node:timers/promises';
import type { Cluster } from '../../src/sandbox/cluster.ts';
import { eventually } from './eventually.ts';
import { countWrites } from './metrics.ts';

/** The project copies a cell's heartbeat into the status of its Cell. */
const HEARTBEATS = ['leases', 'cells/status'];

/** Starts counting the writes that are neither leases nor heartbeats. */
export async function countOtherWrites(clusters: Cluster[]): Promise<() => Promise<string[]>> {
  const counters = await Promise.all(clusters.map(countWrites));
  return async () =>
    (await Promise.all(counters.map((counted) => counted()))).flatMap((writes, index) =>
      Object.entries(writes)
        .filter(([resource]) => !HEARTBEATS.includes(resource))
        .map(([resource, count]) => `${clusters[index]?.name}: ${count} to ${resource}`),
    );
}

export function untilQuiet(clusters: Cluster[]): Promise<void> {
  return eventually(async () => {
    const writes = await countOtherWrites(clusters);
    await sleep(1500);
    const seen = await writes();
    if (seen.length > 0) throw new Error(`still writing: ${seen.join('; ')}`);
  });
}
