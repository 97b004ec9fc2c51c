import { loadCredentials } from '../kube/credentials.ts';
import { DirectFleet } from './direct/direct-fleet.ts';
import type { Fleet } from './fleet.ts';
import { KarmadaFleet } from './karmada/karmada-fleet.ts';
import { LocalFleet } from './local.ts';
import type { ProjectView } from './project-view.ts';

/** The back end that the project's config names. It writes nothing until it is started. */
export async function openFleet(view: ProjectView): Promise<Fleet> {
  const { backend, hubKubeconfig } = view.config.delivery;
  if (backend === 'karmada')
    return new KarmadaFleet(view, await loadCredentials({ kubeconfig: hubKubeconfig }));
  return backend === 'direct' ? new DirectFleet(view) : new LocalFleet(view);
}
