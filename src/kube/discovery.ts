import type { Collection, KubeClient } from './client.ts';
import { hasCode } from './errors.ts';

interface Group {
  versions: { groupVersion: string }[];
}

interface GroupVersion {
  resources: { name: string }[];
}

/** The preferred version that serves a resource of a named group, or undefined if it is not installed. */
export async function discover<T>(
  client: KubeClient,
  { group, kind, plural }: { group: string; kind: string; plural: string },
): Promise<Collection<T> | undefined> {
  try {
    const { versions } = await client.request<Group>({
      method: 'GET',
      path: `/apis/${encodeURIComponent(group)}`,
    });
    for (const { groupVersion } of versions) {
      const { resources } = await client.request<GroupVersion>({
        method: 'GET',
        path: `/apis/${groupVersion}`,
      });
      if (resources.some(({ name }) => name === plural)) return { apiVersion: groupVersion, kind, plural };
    }
  } catch (error) {
    if (!hasCode(error, 404)) throw error;
  }
  return undefined;
}
