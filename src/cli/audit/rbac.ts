// Reads RBAC itself, because no review can list the subjects that hold a right.
import type { V1ClusterRole, V1RoleBinding } from '@kubernetes/client-node/dist/gen/models/all.js';
import type { Right } from '../../admission/access/author.ts';
import { keyOf, type Native } from '../../api/objects.ts';
import { type ApiResource, resource } from '../../api/resources.ts';
import type { KubeClient } from '../../kube/client.ts';
import { groupBy } from '../grouping.ts';

export type Role = Native<V1ClusterRole>;
export type Binding = Native<V1RoleBinding>;
type Rule = NonNullable<Role['rules']>[number];

export interface Subject {
  kind: 'User' | 'Group';
  /** A ServiceAccount goes by its username. */
  name: string;
}

interface Grant {
  subject: Subject;
  /** Empty for the whole cluster. */
  namespace: string;
  rules: readonly Rule[];
  /** Kubernetes' own components, which write no one's templates. */
  builtIn: boolean;
}

const collection = <T>(kind: string): ApiResource<T> =>
  resource('rbac.authorization.k8s.io/v1', kind, `${kind.toLowerCase()}s`);

export async function readRbac(client: KubeClient, namespace: string | undefined): Promise<Rbac> {
  const [roles, clusterRoles, bindings, clusterBindings] = await Promise.all([
    client.list(collection<Role>('Role'), { namespace }),
    client.list(collection<Role>('ClusterRole')),
    client.list(collection<Binding>('RoleBinding'), { namespace }),
    client.list(collection<Binding>('ClusterRoleBinding')),
  ]);
  return new Rbac([...roles, ...clusterRoles], [...bindings, ...clusterBindings]);
}

export class Rbac {
  readonly #byNamespace: Map<string, Grant[]>;
  readonly #byHolder: Map<string, Grant[]>;

  constructor(roles: readonly Role[], bindings: readonly Binding[]) {
    const rulesOf = new Map(roles.map((role) => [keyOf(role), role.rules]));
    const grants = bindings.flatMap(({ metadata: { namespace = '', labels }, roleRef, subjects }) => {
      const rules = rulesOf.get(`${roleRef.kind === 'Role' ? namespace : ''}/${roleRef.name}`) ?? [];
      const builtIn = labels?.['kubernetes.io/bootstrapping'] === 'rbac-defaults';
      return (subjects ?? []).map(({ kind, name, namespace: home = namespace }): Grant => {
        const subject: Subject = {
          kind: kind === 'Group' ? 'Group' : 'User',
          name: kind === 'ServiceAccount' ? `system:serviceaccount:${home}:${name}` : name,
        };
        return { subject, namespace, rules, builtIn };
      });
    });
    this.#byNamespace = groupBy(
      grants.filter(({ builtIn }) => !builtIn),
      ({ namespace }) => namespace,
    );
    this.#byHolder = groupBy(grants, ({ namespace, subject }) => holderKey(namespace, subject));
  }

  /** Those whom a binding lets create or change some object of a resource. */
  writersOf(namespace: string, { group, plural }: { group: string; plural: string }): Subject[] {
    const writes = (rule: Rule): boolean =>
      ['create', 'update', 'patch'].some((verb) => covers(rule, { verb, group, resource: plural }));
    return ['', namespace]
      .flatMap((scope) => this.#byNamespace.get(scope) ?? [])
      .filter(({ rules }) => rules.some(writes))
      .map(({ subject }) => subject);
  }

  /** Counts the groups that Kubernetes itself gives a subject. Those of an identity provider are not known. */
  allows(subject: Subject, right: Right): boolean {
    if (subject.kind === 'Group' && subject.name === 'system:masters') return true;
    const holders = [subject, ...impliedGroups(subject).map((name): Subject => ({ kind: 'Group', name }))];
    const permits = (rule: Rule): boolean =>
      covers(rule, right) && (!rule.resourceNames?.length || rule.resourceNames.includes(right.name ?? ''));
    return holders.some((holder) =>
      ['', right.namespace].some((scope) =>
        this.#byHolder.get(holderKey(scope, holder))?.some(({ rules }) => rules.some(permits)),
      ),
    );
  }
}

function holderKey(namespace: string, { kind, name }: Subject): string {
  return `${namespace}/${kind}/${name}`;
}

function impliedGroups({ name }: Subject): string[] {
  const home = /^system:serviceaccounts?:([^:]+)/.exec(name)?.[1];
  return [
    'system:authenticated',
    ...(home ? ['system:serviceaccounts', `system:serviceaccounts:${home}`] : []),
  ];
}

function covers(
  { verbs, apiGroups, resources }: Rule,
  right: Pick<Right, 'verb' | 'group' | 'resource'>,
): boolean {
  const has = (list: string[] | undefined, item: string): boolean =>
    !!list && (list.includes(item) || list.includes('*'));
  return has(resources, right.resource) && has(verbs, right.verb) && has(apiGroups, right.group);
}
