import { controllerOf, type KubeEvent, type KubeObject } from '../../api/objects.ts';
import type { Address, Collection, KubeClient, Selection } from '../../kube/client.ts';
import { SERVICE_NAME_LABEL } from '../../readiness/network.ts';

/** Reads objects, each with its `apiVersion` and `kind`. A refusal throws. */
export interface Reader {
  get<T extends KubeObject>(collection: Collection<T>, address: Address): Promise<T | undefined>;
  /** With `parent`, only the objects that `parentsOf` ties to it. The selectors then merely save traffic. */
  list<T extends KubeObject>(collection: Collection<T>, selection: Selection, parent?: string): Promise<T[]>;
}

/** The UID of an object's controller or of an Event's subject, and the name of an EndpointSlice's Service. */
export function parentsOf(object: KubeObject): string[] {
  const parents = [
    controllerOf(object)?.uid,
    (object as Partial<KubeEvent>).involvedObject?.uid,
    object.metadata.labels?.[SERVICE_NAME_LABEL],
  ];
  return parents.filter((parent) => parent !== undefined);
}

/** Asks the server each question once. */
export function onceReader(client: KubeClient): Reader {
  const answers = new Map<string, Promise<unknown>>();
  const once = <T>(question: unknown[], ask: () => Promise<T>): Promise<T> => {
    const key = JSON.stringify(question);
    const answer = answers.get(key) ?? ask();
    answers.set(key, answer);
    return answer as Promise<T>;
  };
  return {
    get: (collection, address) =>
      once([collection, address.namespace, address.name], () => client.get(collection, address)),
    async list(collection, selection, parent) {
      const { apiVersion, kind } = collection;
      const items = await once([collection, selection], () => client.list(collection, selection));
      return items
        .filter((item) => parent === undefined || parentsOf(item).includes(parent))
        .map((item) => ({ ...item, apiVersion, kind }));
    },
  };
}
