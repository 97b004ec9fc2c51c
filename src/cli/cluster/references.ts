import type { Config } from '../../api/config/config.ts';
import type { KubeObject } from '../../api/objects.ts';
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

/** Pages through the objects of every workload kind. Returns the plurals of those that the user may not list. */
export async function visitWorkloads(
  client: KubeClient,
  config: Config,
  namespace: string | undefined,
  visit: (object: KubeObject, kind: WorkloadKind) => void,
): Promise<string[]> {
  const unlisted = await Promise.all(
    (await servedKinds(client, kindsOf(config))).map(async ({ kind, resource }) => {
      try {
        for await (const { items } of client.pages(resource, { namespace })) {
          for (const item of items) visit(item, kind);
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
