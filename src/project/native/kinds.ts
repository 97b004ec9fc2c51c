import { messageOf } from '../../kube/errors.ts';
import { kindsOf, type WorkloadKind } from '../../references/kinds.ts';
import { servedResource } from '../../references/served.ts';
import { pause } from '../../runtime/scope.ts';
import type { Collaborators } from '../collaborators.ts';
import { NativeController } from './controller.ts';

const DISCOVERY_INTERVAL_MS = 10_000;

/**
 * Makes the claims of every native and configured kind, and returns what starts their controllers.
 * A kind whose CRD is not installed has no claims, and is taken up when it comes.
 */
export async function claimNativeKinds(collaborators: Collaborators): Promise<() => void> {
  const { client, config, scope } = collaborators.view;
  const open = async (kind: WorkloadKind): Promise<NativeController | undefined> => {
    const served = await servedResource(client, kind);
    const controller = served && new NativeController(collaborators, kind, served);
    await controller?.claimAll();
    return controller;
  };
  const openOnceInstalled = async (kind: WorkloadKind): Promise<void> => {
    scope.log.warn({ group: kind.group, resource: kind.plural }, 'a configured kind is not installed');
    while (!scope.signal.aborted) {
      await pause(DISCOVERY_INTERVAL_MS, scope.signal);
      const controller = await open(kind).catch(
        (error) => void scope.log.debug({ error: messageOf(error) }, 'discovery failed'),
      );
      if (controller) return controller.start();
    }
  };
  const kinds = kindsOf(config).all.filter(({ delivery }) => delivery === 'data');
  const opened = await Promise.all(kinds.map(async (kind) => ({ kind, controller: await open(kind) })));
  return () => {
    for (const { kind, controller } of opened) {
      if (controller) controller.start();
      else void openOnceInstalled(kind);
    }
  };
}
