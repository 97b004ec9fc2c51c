// What only the cluster can say: whether the user may read the sources, and whether they and the cells exist.
import pLimit from 'p-limit';
import { type Author, selfAuthor } from '../../admission/access/author.ts';
import { accessFaults } from '../../admission/access/faults.ts';
import { addedCities, Destinations } from '../../admission/destinations.ts';
import { skippedNamespaces } from '../../admission/exemptions.ts';
import { inspect, kindOf, textAt } from '../../admission/rules/validate.ts';
import { Reason } from '../../api/conditions.ts';
import type { Config } from '../../api/config/config.ts';
import type { Fault } from '../../api/faults.ts';
import { isRecord, valueAt } from '../../api/objects.ts';
import { cells } from '../../api/resources.ts';
import { SOURCE_KINDS, sourceKey } from '../../api/sources.ts';
import type { KubeClient } from '../../kube/client.ts';
import { sourceBlocker } from '../../readiness/sources.ts';
import type { SourceState } from '../../readiness/verdict.ts';
import type { Reference } from '../../references/collect.ts';
import { type ClusterFlags, ifReadable, withCluster } from '../cluster/connection.ts';
import { takeInventory } from '../cluster/inventory.ts';
import type { Document } from '../documents/documents.ts';
import { remedyFor } from '../remedies.ts';
import { type Finding, findingOf } from './finding.ts';

export function serverFindings(
  documents: readonly Document[],
  config: Config,
  flags: ClusterFlags,
): Promise<Finding[]> {
  return withCluster(flags, async ({ client, namespace: usual }) => {
    const namespaceOf = (value: unknown): string => textAt(value, ['metadata', 'namespace']) || usual;
    const workloads = documents.flatMap((document) => {
      const kind = kindOf(document.value, config);
      const namespace = namespaceOf(document.value);
      return kind ? [{ document, kind, namespace, ...inspect(kind, document.value, namespace, config) }] : [];
    });
    const author = await currentAuthor(client);
    const [stored, registered] = await Promise.all([
      takeInventory(
        client,
        workloads.flatMap(({ namespace, references }) => references.map((each) => ({ ...each, namespace }))),
      ),
      ifReadable(client.list(cells)),
    ]);
    // A source in the same files is applied along with its users.
    const sources = new Map([
      ...stored,
      ...documents.flatMap(({ value }) => declaredSource(value, namespaceOf(value))),
    ]);
    const backend = registered?.length ? 'direct' : 'local';
    const destinations = new Destinations(
      { ...config, delivery: { ...config.delivery, backend } },
      client,
      {},
    );

    const found = await pLimit(16).map(
      workloads,
      async ({ document, kind, namespace, references, typed }) => {
        const exempt =
          config.trustedUsers.includes(author.name) ||
          (kind.shape === 'pod' && skippedNamespaces(config).includes(namespace));
        const faults = [
          ...(exempt ? [] : await accessFaults(document.value, { config, client, author, namespace })),
          ...references.flatMap((reference) =>
            sourceFaults(reference, sources.get(sourceKey({ ...reference, namespace }))),
          ),
          ...(await destinations.cityFaults(addedCities(typed, undefined), namespace)),
        ];
        return faults.map((fault) => findingOf(document, fault));
      },
    );
    return found.flat();
  });
}

/** The user behind the kubeconfig and `--as`. Each question is asked once in a run. */
async function currentAuthor(client: KubeClient): Promise<Author> {
  const review = await client.request({
    method: 'POST',
    path: '/apis/authentication.k8s.io/v1/selfsubjectreviews',
    body: '{}',
  });
  const { name, may } = selfAuthor(client, textAt(review, ['status', 'userInfo', 'username']));
  const answers = new Map<string, Promise<boolean>>();
  return {
    name,
    may(right) {
      const key = JSON.stringify(right);
      const answer = answers.get(key) ?? may(right);
      answers.set(key, answer);
      return answer;
    },
  };
}

function declaredSource(value: unknown, namespace: string): [string, SourceState][] {
  const kind = SOURCE_KINDS.find((each) => each === textAt(value, ['kind']));
  if (!kind || textAt(value, ['apiVersion']) !== 'v1') return [];
  const keys = ['data', 'binaryData', 'stringData']
    .map((field) => valueAt(value, [field]))
    .flatMap((entries) => (isRecord(entries) ? Object.keys(entries) : []));
  return [
    [
      sourceKey({ kind, namespace, name: textAt(value, ['metadata', 'name']) }),
      { found: true, version: '', keys },
    ],
  ];
}

function sourceFaults(reference: Reference, state: SourceState | undefined): Fault[] {
  const blocker = sourceBlocker(reference, state);
  if (!blocker) return [];
  const remedy =
    reference.pullOnly && blocker.reason === Reason.sourceNotFound
      ? 'create it, or remove the reference'
      : remedyFor(blocker);
  return [{ type: 'NotFound', field: reference.paths[0] ?? '', message: `${blocker.message}; ${remedy}` }];
}
