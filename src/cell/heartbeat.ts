import { Annotation, HEARTBEAT_LEASE } from '../api/keys.ts';
import { leases } from '../api/resources.ts';
import { version } from '../api/version.ts';
import type { KubeClient } from '../kube/client.ts';
import { messageOf } from '../kube/errors.ts';
import { microTime } from '../runtime/leader.ts';
import { pause, type Scope } from '../runtime/scope.ts';

const INTERVAL_MS = 5000;

/** Tells the projects, until the scope ends, that this cell's reports are current. */
export async function beat(
  client: KubeClient,
  { signal, log }: Scope,
  namespace: string,
  replica: string,
): Promise<void> {
  const metadata = {
    namespace,
    name: HEARTBEAT_LEASE,
    annotations: { [Annotation.version]: version() },
  };
  let failing = false;
  while (!signal.aborted) {
    try {
      await client.apply(leases, {
        metadata,
        spec: { holderIdentity: replica, renewTime: microTime(new Date()) },
      });
      failing = false;
    } catch (error) {
      if (!failing && !signal.aborted) log.warn({ error: messageOf(error) }, 'cannot write the heartbeat');
      failing = true;
    }
    await pause(INTERVAL_MS, signal);
  }
}
