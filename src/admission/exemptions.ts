import { type Config, ownUsernames } from '../api/config/config.ts';

/**
 * Kubernetes' controllers that make one workload from another that was already checked. They have
 * the ServiceAccounts with `--use-service-account-credentials`, and the manager's own name without.
 */
const CONTROLLER_USERNAMES: readonly string[] = [
  'system:kube-controller-manager',
  ...['cronjob', 'daemon-set', 'deployment', 'job', 'replicaset', 'replication', 'statefulset'].map(
    (name) => `system:serviceaccount:kube-system:${name}-controller`,
  ),
];

/** Those whose writes of native kinds need no check at all. */
export function systemUsernames(config: Config): string[] {
  return [...CONTROLLER_USERNAMES, ...ownUsernames(config)];
}

/** Where native kinds are not checked, so that the cluster and refgate can always start. */
export function skippedNamespaces({ namespace }: Config): string[] {
  return [...new Set(['kube-system', namespace])];
}
