import { DirectFleet } from './direct/direct-fleet.ts';
import type { Fleet } from './fleet.ts';
import { LocalFleet } from './local.ts';
import type { ProjectView } from './project-view.ts';

/** The back end that the project's config names. It writes nothing until it is started. */
export async function openFleet(view: ProjectView): Promise<Fleet> {
  return view.config.delivery.backend === 'local' ? new LocalFleet(view) : new DirectFleet(view);
}
