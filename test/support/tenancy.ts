import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { namespaces, resource, serviceAccounts } from '../../src/api/resources.ts';
import { allow, type Rule } from '../../src/install/rbac.ts';
import type { Cluster } from '../../src/sandbox/cluster.ts';

export { allow };

const RBAC = 'rbac.authorization.k8s.io';
const unique = (prefix: string) => `${prefix}-${randomUUID().slice(0, 8)}`;

/** A new namespace that accepts Pods at once. `onCell` is where its Workloads land on a cell. */
export async function freshNamespace(
  { admin }: Cluster,
  { name = unique('test'), labels }: { name?: string; labels?: Record<string, string> } = {},
): Promise<{ namespace: string; onCell: string }> {
  const { metadata } = await admin.create(namespaces, { metadata: { name, labels } });
  await admin.apply(serviceAccounts, { metadata: { namespace: name, name: 'default' } });
  return { namespace: name, onCell: `ns-${metadata.uid}` };
}

/**
 * Grants rules made with `allow`, in one namespace or everywhere, and waits until they hold.
 * The returned function revokes them, and waits likewise: the last rule must be the user's only such right.
 */
export async function grant(
  cluster: Cluster,
  { user, namespace }: { user: string; namespace?: string },
  ...rules: Rule[]
): Promise<() => Promise<void>> {
  const kind = namespace ? 'Role' : 'ClusterRole';
  const collection = (of: string) => resource<never>(`${RBAC}/v1`, of, `${of.toLowerCase()}s`);
  const metadata = { name: unique('grant'), namespace };
  await cluster.admin.apply(collection(kind), { metadata, rules });
  await cluster.admin.apply(collection(`${kind}Binding`), {
    metadata,
    roleRef: { apiGroup: RBAC, kind, name: metadata.name },
    subjects: [{ apiGroup: RBAC, kind: 'User', name: user }],
  });
  const until = async (allowed: boolean, awaited: Rule[]) => {
    for (const rule of awaited) {
      for (let tries = 0; (await can(cluster, { user, namespace }, rule)) !== allowed; tries++) {
        if (tries === 1500)
          throw new Error(`${user}'s right ${JSON.stringify(rule)} never became ${allowed}`);
        await sleep(20);
      }
    }
  };
  await until(true, rules);
  return async () => {
    await cluster.admin.delete(collection(`${kind}Binding`), metadata);
    await until(false, rules.slice(-1));
  };
}

/** Asks about the rule's first verb, resource and name. */
export async function can(
  { admin }: Cluster,
  { user, namespace }: { user: string; namespace?: string },
  { verbs, apiGroups, resources, resourceNames }: Rule,
): Promise<boolean> {
  const [plural, subresource] = resources[0]?.split('/') ?? [];
  const resourceAttributes = {
    namespace,
    verb: verbs[0],
    group: apiGroups[0],
    resource: plural,
    subresource,
    name: resourceNames?.[0],
  };
  const { status } = await admin.request<{ status: { allowed: boolean } }>({
    method: 'POST',
    path: '/apis/authorization.k8s.io/v1/subjectaccessreviews',
    body: JSON.stringify({ spec: { user, resourceAttributes } }),
  });
  return status.allowed;
}
