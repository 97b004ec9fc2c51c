import { type Blocker, Reason } from '../../api/conditions.ts';
import { type KubeEvent, type KubeObject, keyOf, type StatefulSet } from '../../api/objects.ts';
import { events } from '../../api/resources.ts';
import { Informer } from '../../runtime/informer.ts';
import type { CellContext } from '../deployments.ts';
import type { Replica } from '../replicas/replica.ts';

export interface FailedCreate extends KubeObject {
  setKey: string;
  setUid: string;
  message: string;
  lastSeen: string;
}

/** A StatefulSet has no condition for Pods that a quota or a policy refuses. Only these events tell. */
export function watchFailedCreates({ client, scope }: CellContext): Informer<KubeEvent, FailedCreate> {
  return new Informer<KubeEvent, FailedCreate>(client, events, scope, {
    fieldSelector: 'involvedObject.kind=StatefulSet,reason=FailedCreate',
    transform: ({
      metadata: { namespace, name, resourceVersion },
      involvedObject,
      message = '',
      lastTimestamp,
    }) => ({
      metadata: { namespace, name, resourceVersion },
      setKey: keyOf({ metadata: { namespace, name: involvedObject.name ?? '' } }),
      setUid: involvedObject.uid ?? '',
      message,
      lastSeen: lastTimestamp ?? '',
    }),
    indexes: { set: ({ setUid }) => [setUid] },
  });
}

/** The latest failure, while the set lacks Pods and has made none since. */
export function creationBlocker(
  set: StatefulSet,
  pods: readonly Replica[],
  failures: readonly FailedCreate[],
): Blocker | undefined {
  const [latest] = failures.toSorted((a, b) => b.lastSeen.localeCompare(a.lastSeen));
  if (!latest || pods.length >= (set.spec?.replicas ?? 0)) return undefined;
  if (pods.some(({ ready, metadata }) => !ready || (metadata.creationTimestamp ?? '') > latest.lastSeen))
    return undefined;
  return { reason: Reason.instanceFailing, message: latest.message };
}
