import { Reason } from '../../api/conditions.ts';
import type { Config } from '../../api/config/config.ts';
import { controllerOf, type KubeObject, type ReplicaSet } from '../../api/objects.ts';
import { heldByRecord } from '../../api/records.ts';
import { sourceResources, workloadDeployments } from '../../api/resources.ts';
import { type SourceId, tokenOf } from '../../api/sources.ts';
import type { WorkloadDeployment } from '../../api/workload-deployment.ts';
import type { KubeClient } from '../../kube/client.ts';
import { sourceBlocker } from '../../readiness/sources.ts';
import { blocked, isStuck, type Part, progressing, ready } from '../../readiness/verdict.ts';
import { collect, type Reference } from '../../references/collect.ts';
import { exportBan } from '../../resolver/reading.ts';
import { ifReadable } from '../cluster/connection.ts';
import { stateOf } from '../cluster/inventory.ts';
import { onceReader } from '../cluster/reader.ts';
import { visitWorkloads } from '../cluster/references.ts';
import { notFound } from '../cluster/targets.ts';
import { groupBy } from '../grouping.ts';
import { counted } from '../output.ts';
import { remedyFor } from '../remedies.ts';
import type { SourceExplanation } from './explanation.ts';
import { dataDelivery, resolvedSources } from './workload.ts';

/** Who uses a source and where it is. Of the source itself, only key names and metadata are looked at. */
export async function explainSource(
  source: SourceId,
  client: KubeClient,
  config: Config,
): Promise<SourceExplanation> {
  const { namespace } = source;
  const token = tokenOf(source);
  const resource = sourceResources[source.kind];
  const reader = onceReader(client);
  const uses: { object: KubeObject; reference: Reference }[] = [];
  const [read, deployments = [], unlisted] = await Promise.all([
    ifReadable(client.get(resource, source).then((object) => ({ object, state: stateOf(object) }))),
    ifReadable(reader.list(workloadDeployments, { namespace })),
    visitWorkloads(client, config, namespace, (object, kind) => {
      const reference = collect(kind, object).references.find((each) => tokenOf(each) === token);
      if (reference && !isRetired(object, kind.kind))
        uses.push({ object: { kind: kind.kind, metadata: object.metadata }, reference });
    }),
  ]);
  if (read && !read.object && uses.length === 0 && unlisted.length === 0)
    throw notFound({ resource, ...source });

  const byOwner = groupBy(deployments, ({ metadata }) => (controllerOf({ metadata }) ?? metadata).uid ?? '');
  // A ReplicaSet or Pod gets a line of its own only when its controller has moved on.
  const uids = new Set(uses.map(({ object }) => object.metadata.uid));
  const topmost = uses.filter(({ object }) => !uids.has(controllerOf(object)?.uid ?? ''));
  const users = await Promise.all(
    topmost.map(async ({ object, reference }): Promise<Part> => {
      const own: WorkloadDeployment[] = byOwner.get(object.metadata.uid ?? '') ?? [];
      const use = resolvedSources(own).find(({ name }) => name === token);
      const blocker = use?.state === 'blocked' ? use : sourceBlocker(reference, read?.state);
      const keys = reference.keys ? `uses ${reference.keys.join(', ')}` : 'uses every key';
      return {
        name: `${object.kind}/${object.metadata.name}`,
        ...(blocker
          ? blocked(blocker.reason ?? '', blocker.message ?? '')
          : ready('InUse', `${keys}${reference.optional ? ', optionally' : ''}`)),
        parts: [
          ...(use?.cells ?? []).map((cell) => ({ name: `Cell/${cell}`, ...ready('Delivered', 'has it') })),
          ...(use?.awaitedBy ?? []).map((cell) => ({
            name: `Cell/${cell}`,
            ...progressing(Reason.awaitingPropagation, 'lacks it'),
          })),
          ...(await dataDelivery(object, reader)),
        ],
      };
    }),
  );
  users.sort((a, b) => (a.name < b.name ? -1 : 1));

  const fault = users.find(isStuck);
  const absent = read && !read.object ? '; it does not exist' : '';
  const verdict = fault
    ? blocked(fault.reason, fault.message)
    : ready('NoFault', `used by ${counted(users.length, 'workload')}${absent}`);
  const holders = read?.object && heldByRecord.read(read.object);
  const ban = read?.object && exportBan(read.object);
  const warnings = [
    !read && `you may not read ${token}, so its keys were not checked`,
    unlisted.length > 0 && `you may not list ${unlisted.join(', ')}`,
    !!ban && `it ${ban}`,
    !!holders?.length && `protected from deletion for ${holders.join(', ')}`,
  ];
  return {
    name: token,
    namespace,
    ...verdict,
    remedy: remedyFor(verdict),
    users,
    warnings: warnings.filter((text) => text !== false),
  };
}

/** A ReplicaSet that is kept only for its Deployment's history. */
function isRetired(object: KubeObject, kind: string): boolean {
  const { spec, status } = object as ReplicaSet;
  return kind === 'ReplicaSet' && spec?.replicas === 0 && !status?.replicas && !!controllerOf(object);
}
