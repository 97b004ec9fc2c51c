import { Annotation, CELL_NAMESPACE, HEARTBEAT_LEASE } from '../api/keys.ts';
import type { Lease } from '../api/objects.ts';
import { leases } from '../api/resources.ts';
import { KubeClient } from '../kube/client.ts';
import type { Credentials } from '../kube/credentials.ts';
import { messageOf } from '../kube/errors.ts';
import { pause } from '../runtime/scope.ts';
import type { ProjectAccess } from './project-view.ts';

/** How a cell seems from the project. */
export interface Health {
  /** Why its API server cannot be used, if so. */
  readonly failure?: string;
  /** Whether its refgate has been heard from lately. */
  readonly beating: boolean;
  /** By the project's clock, since a cell's may be wrong. */
  readonly heardAt?: Date;
  readonly version?: string;
}

const PROBE_TIMEOUT_MS = 5000;
const INTERVAL_MS = 1000;

/** Reads a cell's heartbeat until the scope ends. A failure is reported only once it has lasted, so a blip changes no status. */
export async function probe(
  credentials: Credentials,
  { config, scope: { signal } }: Pick<ProjectAccess, 'config' | 'scope'>,
  report: (health: Health) => void,
): Promise<void> {
  // Its own connection, so that a backlog of deliveries is not taken for an outage.
  const client = new KubeClient(credentials, { signal, connections: 1, timeoutMs: PROBE_TIMEOUT_MS });
  const silentAfterMs = config.delivery.silentAfterSeconds * 1000;
  let answeredAt = performance.now();
  let lease: Lease | undefined;
  let heardAt: number | undefined;
  while (!signal.aborted) {
    let failure: string | undefined;
    try {
      const latest = await client.get(leases, { namespace: CELL_NAMESPACE, name: HEARTBEAT_LEASE });
      answeredAt = performance.now();
      const renewTime = latest?.spec?.renewTime;
      if (renewTime && renewTime !== lease?.spec?.renewTime)
        heardAt = lease ? Date.now() : Math.min(Date.parse(renewTime), Date.now());
      lease = latest ?? lease;
    } catch (error) {
      failure = messageOf(error);
    }
    if (!signal.aborted && (!failure || performance.now() - answeredAt >= PROBE_TIMEOUT_MS)) {
      report({
        failure,
        beating: heardAt !== undefined && Date.now() - heardAt < silentAfterMs,
        heardAt: heardAt === undefined ? undefined : new Date(heardAt),
        version: lease?.metadata.annotations?.[Annotation.version],
      });
    }
    await pause(INTERVAL_MS, signal);
  }
}
