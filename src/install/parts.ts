import { webhookConfiguration } from '../admission/registration.ts';
import type { Config, RoleName } from '../api/config/config.ts';
import { customResourceDefinitions } from '../api/crds.ts';
import { deployment, disruptionBudget, type Plan, settingsConfigMap } from './deployment.ts';
import type { Manifest } from './manifest.ts';
import { denyIngress, webhookNetwork } from './network.ts';
import { reviewPriority } from './priority.ts';
import { deliveryRbac, roleRbac, serviceAccount, userRbac } from './rbac.ts';

/** In the order to apply them. The registration fails closed, so it comes last. */
export const PARTS = ['namespace', 'crds', 'rbac', 'server', 'registration'] as const;
export type Part = (typeof PARTS)[number];

/** A cell that is not its own project is delivered to from outside. */
function isRemoteCell(roles: readonly RoleName[]): boolean {
  return roles.includes('cell') && !roles.includes('project');
}

function namespaceManifest({ namespace }: Config): Manifest {
  return {
    apiVersion: 'v1',
    kind: 'Namespace',
    metadata: { name: namespace, labels: { 'pod-security.kubernetes.io/enforce': 'restricted' } },
  };
}

const BUILDERS: Record<Part, (plan: Plan) => Manifest[]> = {
  namespace: ({ config }) => [namespaceManifest(config)],
  crds: () => customResourceDefinitions() as unknown as Manifest[],
  rbac: ({ config, roles }) => [
    serviceAccount(config.namespace, config.serviceAccount),
    ...userRbac(),
    ...roles.flatMap((role) => roleRbac(role, config)),
    ...(roles.includes('webhook') ? [reviewPriority(config)] : []),
    ...(isRemoteCell(roles) ? deliveryRbac() : []),
  ],
  server: (plan) => [
    ...settingsConfigMap(plan),
    deployment(plan),
    disruptionBudget(plan.config),
    denyIngress(plan.config),
    ...(plan.roles.includes('webhook') ? webhookNetwork(plan.config) : []),
  ],
  registration: ({ config, roles }) =>
    roles.includes('webhook') ? [webhookConfiguration(config) as Manifest] : [],
};

/** Everything that a cluster needs to run the plan's roles. */
export function manifestsFor(plan: Plan, parts: readonly Part[] = PARTS): Manifest[] {
  return PARTS.filter((part) => parts.includes(part)).flatMap((part) => BUILDERS[part](plan));
}
