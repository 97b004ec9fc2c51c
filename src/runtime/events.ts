import { fingerprint } from '../api/canonical.ts';
import { timestamp } from '../api/conditions.ts';
import type { KubeObject } from '../api/objects.ts';
import { events } from '../api/resources.ts';
import type { KubeClient } from '../kube/client.ts';
import { hasCode, messageOf } from '../kube/errors.ts';
import type { Scope } from './scope.ts';

export interface Happening {
  type: 'Normal' | 'Warning';
  reason: string;
  message: string;
}

/** Records an Event on an object that has `apiVersion` and `kind`. Events are advice, so this never rejects. */
export async function recordEvent(
  client: KubeClient,
  { log, signal }: Scope,
  object: KubeObject,
  { type, reason, message }: Happening,
): Promise<void> {
  const { name, namespace, uid, resourceVersion } = object.metadata;
  const now = new Date();
  try {
    await client.create(events, {
      metadata: {
        namespace: namespace ?? 'default',
        name: `${name.slice(0, 200).replace(/[-.]+$/, '')}.${fingerprint([uid, reason, message, +now])}`,
      },
      involvedObject: {
        apiVersion: object.apiVersion,
        kind: object.kind,
        name,
        namespace,
        uid,
        resourceVersion,
      },
      type,
      reason,
      message: message.slice(0, 1024),
      source: { component: 'refgate' },
      reportingComponent: 'refgate',
      firstTimestamp: timestamp(now),
      lastTimestamp: timestamp(now),
      count: 1,
    });
  } catch (error) {
    if (!signal.aborted && !hasCode(error, 409))
      log.warn({ namespace, name, reason, error: messageOf(error) }, 'cannot record an event');
  }
}
