import type { Config, RoleName } from '../api/config/config.ts';
import { customResourceDefinitions } from '../api/crds.ts';
import type { Manifest } from './manifest.ts';
import { deliveryRbac, roleRbac, serviceAccount, userRbac } from './rbac.ts';

export function namespaceManifest({ namespace }: Config): Manifest {
  return {
    apiVersion: 'v1',
    kind: 'Namespace',
    metadata: { name: namespace, labels: { 'pod-security.kubernetes.io/enforce': 'restricted' } },
  };
}

/** What must exist before `refgate serve` runs these roles, in the order to apply it. */
export function foundation(config: Config, roles: readonly RoleName[]): Manifest[] {
  const isRemoteCell = roles.includes('cell') && !roles.includes('project');
  return [
    namespaceManifest(config),
    ...(customResourceDefinitions() as unknown as Manifest[]),
    serviceAccount(config.namespace, config.serviceAccount),
    ...userRbac(),
    ...roles.flatMap((role) => roleRbac(role, config)),
    ...(isRemoteCell ? deliveryRbac() : []),
  ];
}
