import type { Config } from '../../api/config/config.ts';
import { controllerOf, type KubeObject } from '../../api/objects.ts';
import type { KubeClient } from '../../kube/client.ts';
import { hasCode } from '../../kube/errors.ts';
import { collect, type Reference } from '../../references/collect.ts';
import { kindsOf, type WorkloadKind } from '../../references/kinds.ts';
import { guardedReferences } from '../../references/trusted.ts';
import { servedKinds } from './connection.ts';

/** The references that need a right and that refgate follows: all but the trusted ones. */
export function followedReferences(
  object: KubeObject,
  config: Config,
  kind = kindsOf(config).of(object),
): Reference[] {
  const { references = [] } = kind ? collect(kind, object) : {};
  return guardedReferences(references, object.metadata.namespace ?? '', config);
}

/**
 * Pages through the workloads that someone wrote, leaving out those that another workload's controller made.
 * Returns the plurals of the kinds that the user may not list.
 */
export async function visitWorkloads(
  client: KubeClient,
  config: Config,
  namespace: string | undefined,
  visit: (object: KubeObject, kind: WorkloadKind) => void,
): Promise<string[]> {
  const table = kindsOf(config);
  const unlisted = await Promise.all(
    (await servedKinds(client, table)).map(async ({ kind, resource }) => {
      try {
        for await (const { items } of client.pages(resource, { namespace })) {
          for (const item of items) {
            const owner = controllerOf(item);
            if (!owner || !table.of(owner)) visit(item, kind);
          }
        }
      } catch (error) {
        if (hasCode(error, 403)) return [kind.plural];
        // Before refgate is installed, its kinds are not served.
        if (!hasCode(error, 404)) throw error;
      }
      return [];
    }),
  );
  return unlisted.flat();
}
