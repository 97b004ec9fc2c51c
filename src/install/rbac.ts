import type { Config, RoleName } from '../api/config/config.ts';
import { CERTIFICATE_SECRET, DELIVERY_ACCOUNT, REGISTRATION_NAME } from '../api/installation.ts';
import { CELL_NAMESPACE, COMPUTE_GROUP, HEARTBEAT_LEASE, REFGATE_GROUP } from '../api/keys.ts';
import { KindTable } from '../references/kinds.ts';
import type { Manifest } from './manifest.ts';

export interface Rule {
  apiGroups: string[];
  resources: string[];
  resourceNames?: string[];
  verbs: string[];
}

/** What an identity may do everywhere, and what in single namespaces. */
interface Rights {
  cluster: Rule[];
  namespaced: [namespace: string, rule: Rule][];
}

const RBAC_GROUP = 'rbac.authorization.k8s.io';
const RBAC = `${RBAC_GROUP}/v1`;
const READ = 'get list watch';

export function allow(verbs: string, group: string, resources: string, names?: string[]): Rule {
  return {
    apiGroups: [group],
    resources: resources.split(' '),
    ...(names && { resourceNames: names }),
    verbs: verbs.split(' '),
  };
}

/** RBAC cannot limit `create` by name. */
function leaseRights(namespace: string, ...names: string[]): Rights['namespaced'] {
  return [
    [namespace, allow('create', 'coordination.k8s.io', 'leases')],
    [namespace, allow('get update patch', 'coordination.k8s.io', 'leases', names)],
  ];
}

function webhookRights(config: Config): Rights {
  const { namespace, delivery } = config;
  const { tls, pathToken, clientCAName } = config.webhookServer;
  const editsRegistration = (pathToken && !clientCAName) || !(tls.secretRef || tls.certDir);
  const kinds = new KindTable(config);
  const cluster = [
    allow('create', 'authorization.k8s.io', 'subjectaccessreviews'),
    allow('get', '', 'serviceaccounts'),
    ...(delivery.backend === 'direct'
      ? [allow('get', '', 'namespaces'), allow('list watch', REFGATE_GROUP, 'cells')]
      : []),
    ...kinds.all
      .filter(({ lends }) => lends && kinds.all.some(({ borrowPath }) => borrowPath))
      .map(({ group, plural }) => allow('get', group, plural)),
    ...(editsRegistration
      ? [
          allow(`${READ} patch`, 'admissionregistration.k8s.io', 'validatingwebhookconfigurations', [
            REGISTRATION_NAME,
          ]),
        ]
      : []),
  ];
  if (tls.secretRef) {
    const { name, namespace: home = namespace } = tls.secretRef;
    return { cluster, namespaced: [[home, allow('list watch', '', 'secrets', [name])]] };
  }
  if (tls.certDir) return { cluster, namespaced: [] };
  return {
    cluster,
    namespaced: [
      [namespace, allow('create', '', 'secrets')],
      [namespace, allow('list watch update', '', 'secrets', [CERTIFICATE_SECRET])],
    ],
  };
}

function projectRights(config: Config): Rights {
  const delivered = new KindTable(config).all.filter(({ delivery }) => delivery === 'data');
  return {
    cluster: [
      allow(`${READ} patch`, COMPUTE_GROUP, 'workloads'),
      allow(`${READ} create update patch delete`, COMPUTE_GROUP, 'workloaddeployments'),
      allow('patch', COMPUTE_GROUP, 'workloads/status workloaddeployments/status'),
      allow('list watch patch', REFGATE_GROUP, 'cells'),
      allow('patch', REFGATE_GROUP, 'cells/status'),
      allow(`${READ} patch`, '', 'configmaps secrets'),
      allow(READ, '', 'namespaces'),
      allow('list', '', 'pods'),
      allow('create', '', 'events'),
      ...delivered.map(({ group, plural, rolls }) => allow(rolls ? `${READ} patch` : READ, group, plural)),
    ],
    namespaced: [
      ...leaseRights(config.namespace, 'refgate-project'),
      [config.namespace, allow('create', '', 'secrets')],
    ],
  };
}

function cellRights({ namespace }: Config): Rights {
  const manage = `${READ} create update patch delete`;
  return {
    cluster: [
      allow(READ, COMPUTE_GROUP, 'workloaddeployments'),
      allow(`${READ} patch`, COMPUTE_GROUP, 'instances'),
      allow('patch', COMPUTE_GROUP, 'workloaddeployments/status instances/status'),
      allow(`${READ} patch delete`, '', 'pods'),
      allow('patch', '', 'pods/status'),
      allow(READ, '', 'secrets'),
      allow('get', '', 'serviceaccounts'),
      allow(manage, '', 'configmaps services'),
      allow(manage, 'apps', 'statefulsets'),
      allow(manage, 'autoscaling', 'horizontalpodautoscalers'),
      allow(manage, 'networking.k8s.io', 'networkpolicies'),
      allow('create list watch', '', 'events'),
    ],
    namespaced: leaseRights(namespace, 'refgate-cell', HEARTBEAT_LEASE),
  };
}

const DELIVERY_RIGHTS: Rights = {
  cluster: [
    allow(`${READ} create patch delete`, '', 'namespaces'),
    allow(`${READ} create update delete`, '', 'configmaps secrets'),
    allow(`${READ} create update delete`, COMPUTE_GROUP, 'workloaddeployments'),
    allow('get', 'apps', 'statefulsets'),
    allow('list', '', 'pods'),
  ],
  namespaced: [[CELL_NAMESPACE, allow('get', 'coordination.k8s.io', 'leases', [HEARTBEAT_LEASE])]],
};

const RIGHTS: Record<RoleName, (config: Config) => Rights> = {
  webhook: webhookRights,
  project: projectRights,
  cell: cellRights,
};

export function serviceAccount(namespace: string, name: string): Manifest {
  return { apiVersion: 'v1', kind: 'ServiceAccount', metadata: { name, namespace } };
}

/** What one role of `refgate serve` needs, bound to refgate's ServiceAccount. */
export function roleRbac(role: RoleName, config: Config): Manifest[] {
  return grant(
    `refgate-${role}`,
    RIGHTS[role](config),
    serviceAccount(config.namespace, config.serviceAccount),
  );
}

/** The identity under which a project delivers to a cell. */
export function deliveryRbac(): Manifest[] {
  const account = serviceAccount(CELL_NAMESPACE, DELIVERY_ACCOUNT);
  return [account, ...grant(DELIVERY_ACCOUNT, DELIVERY_RIGHTS, account)];
}

/** Extends Kubernetes' `view`, `edit` and `admin` to refgate's kinds. */
export function userRbac(): Manifest[] {
  const aggregated = (name: string, into: string[], rule: Rule): Manifest => ({
    apiVersion: RBAC,
    kind: 'ClusterRole',
    metadata: {
      name,
      labels: Object.fromEntries(into.map((role) => [`${RBAC_GROUP}/aggregate-to-${role}`, 'true'])),
    },
    rules: [rule],
  });
  return [
    aggregated(
      'refgate-view',
      ['view', 'edit', 'admin'],
      allow(READ, COMPUTE_GROUP, 'workloads workloaddeployments instances'),
    ),
    aggregated(
      'refgate-edit',
      ['edit', 'admin'],
      allow('create update patch delete deletecollection', COMPUTE_GROUP, 'workloads workloaddeployments'),
    ),
  ];
}

function grant(name: string, { cluster, namespaced }: Rights, account: Manifest): Manifest[] {
  const bound = (kind: 'ClusterRole' | 'Role', metadata: Manifest['metadata'], rules: Rule[]): Manifest[] => [
    { apiVersion: RBAC, kind, metadata, rules },
    {
      apiVersion: RBAC,
      kind: `${kind}Binding`,
      metadata,
      roleRef: { apiGroup: RBAC_GROUP, kind, name },
      subjects: [{ kind: account.kind, ...account.metadata }],
    },
  ];
  const rulesIn = (namespace: string): Rule[] =>
    namespaced.filter(([home]) => home === namespace).map(([, rule]) => rule);
  return [
    ...bound('ClusterRole', { name }, cluster),
    ...[...new Set(namespaced.map(([namespace]) => namespace))].flatMap((namespace) =>
      bound('Role', { name, namespace }, rulesIn(namespace)),
    ),
  ];
}
