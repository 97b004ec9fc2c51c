import type { Config } from '../api/config/config.ts';
import type { KubeClient } from '../kube/client.ts';
import type { Scope } from '../runtime/scope.ts';
import { ListHints } from './access/sources.ts';
import { Destinations } from './destinations.ts';

/** What admission asks of one project's cluster. */
export interface ProjectCluster {
  readonly client: KubeClient;
  readonly destinations: Destinations;
  readonly hints: ListHints;
}

/** `hub` is for the karmada back end. With a `scope`, the cells are watched until it ends instead of listed each time. */
export function projectCluster(
  config: Config,
  client: KubeClient,
  options: { hub?: KubeClient; scope?: Scope } = {},
): ProjectCluster {
  return { client, destinations: new Destinations(config, client, options), hints: new ListHints() };
}

/** The caller or the project is not known, so no cluster may be asked. The message goes to the caller. */
export class Unidentified extends Error {
  override readonly name = 'Unidentified';
}
