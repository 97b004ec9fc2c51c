import { type ApiResource, resource } from '../api/resources.ts';
import type { KubeClient } from '../kube/client.ts';
import { discover } from '../kube/discovery.ts';
import type { WorkloadKind } from './kinds.ts';

/** Where the API serves a kind. Undefined for a configured one that is not installed. */
export async function servedResource(
  client: KubeClient,
  kind: WorkloadKind,
): Promise<ApiResource | undefined> {
  const { group, version, plural } = kind;
  if (!version) return discover(client, kind);
  return resource(group ? `${group}/${version}` : version, kind.kind, plural);
}
