import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import { type Config, ROLES } from '../api/config/config.ts';
import { DEPLOYMENT_NAME, REGISTRATION_NAME, registrations } from '../api/installation.ts';
import type { KubeObject } from '../api/objects.ts';
import {
  type ApiResource,
  cells,
  configMaps,
  deployments,
  instances,
  namespaces,
  pods,
  secrets,
} from '../api/resources.ts';
import type { Address, KubeClient } from '../kube/client.ts';
import { ApiError, hasCode } from '../kube/errors.ts';
import type { WorkloadKind } from '../references/kinds.ts';
import { type GateSite, INSTANCE_GATES, podGates, type Release, releaseOf } from './holds.ts';
import { resourceOf } from './manifest.ts';
import { deliveryRbac, roleRbac } from './rbac.ts';

export interface Change extends Address {
  readonly kind: string;
  /** What is taken off the object. Absent when the object itself is deleted. */
  readonly removes?: readonly string[];
  /** Why the API server refused the change. */
  readonly refusal?: string;
}

export interface UninstallOptions {
  readonly config: Config;
  /** The workload kinds that the cluster serves. */
  readonly kinds: readonly { kind: WorkloadKind; resource: ApiResource }[];
  readonly dryRun?: boolean;
  onChange(change: Change): void;
}

interface Holder {
  readonly collection: ApiResource;
  readonly site?: GateSite;
}

const MAX_SWEEPS = 30;
/** Time for a write that was under way when refgate lost its rights to land. */
const SETTLE_MS = 1000;

/** Stops refgate on one cluster and frees all that waits for it. It deletes no workload and no data. */
export async function uninstall(client: KubeClient, options: UninstallOptions): Promise<void> {
  await shutDown(client, options);
  const holders = holdersOf(options.kinds);
  const refused = new Set<string>();
  for (let sweeps = 1; sweeps <= MAX_SWEEPS; sweeps++) {
    let found = 0;
    for (const holder of holders) found += await sweep(client, holder, refused, options);
    if (options.dryRun || (found === 0 && sweeps > 1)) return;
    await sleep(SETTLE_MS);
  }
  throw new Error('something keeps putting finalizers or gates back; stop it, then uninstall again');
}

/**
 * Rights go first, which stops a replica wherever it runs. Were the registration to go first,
 * the resolver could act on a workload that nobody had checked.
 */
async function shutDown(client: KubeClient, { config, dryRun, onChange }: UninstallOptions): Promise<void> {
  const rbac = [...ROLES.toReversed().flatMap((role) => roleRbac(role, config)), ...deliveryRbac()];
  const doomed: [ApiResource, Address][] = [
    ...rbac
      .filter(({ kind }) => kind.endsWith('Binding'))
      .map((binding): [ApiResource, Address] => [resourceOf(binding), binding.metadata]),
    [registrations, { name: REGISTRATION_NAME }],
    [deployments, { namespace: config.namespace, name: DEPLOYMENT_NAME }],
  ];
  for (const [collection, at] of doomed) {
    const existed = dryRun ? await client.get(collection, at) : await client.delete(collection, at);
    if (existed) onChange({ kind: collection.kind, ...at });
  }
}

/** Owners come before their Pods, so that no new gated Pod follows the last one freed. */
function holdersOf(kinds: UninstallOptions['kinds']): Holder[] {
  const holders = kinds.toReversed().map(({ kind, resource }) => ({
    collection: resource,
    site: kind.shape === 'pod' ? podGates(kind.specPath) : undefined,
  }));
  const plain = [cells, configMaps, secrets, namespaces].map((collection) => ({ collection }));
  return [...holders, { collection: instances, site: INSTANCE_GATES }, ...plain];
}

/** Returns how many objects were still held. One whose change is refused is reported once, then left. */
async function sweep(
  client: KubeClient,
  { collection, site }: Holder,
  refused: Set<string>,
  { dryRun, onChange }: UninstallOptions,
): Promise<number> {
  const { apiVersion, kind } = collection;
  const free = async (
    { metadata: { namespace, name, uid = '' } }: KubeObject,
    { patch, removes }: Release,
  ): Promise<void> => {
    try {
      if (!dryRun) await client.patch(collection, { namespace, name }, patch);
      onChange({ kind, namespace, name, removes });
    } catch (error) {
      if (hasCode(error, 404, 409)) return;
      if (!(error instanceof ApiError)) throw error;
      // The API server may call the webhook for a moment after the registration has gone.
      if (error.code >= 500) return;
      refused.add(uid);
      onChange({ kind, namespace, name, removes, refusal: error.message });
    }
  };
  const fieldSelector = kind === pods.kind ? 'status.phase=Pending' : undefined;
  const limit = pLimit(16);
  let found = 0;
  try {
    for await (const { items } of client.pages(collection, { metadataOnly: !site, fieldSelector })) {
      await limit.map(items, async (object) => {
        const release = releaseOf({ ...object, apiVersion, kind }, site);
        if (!release || refused.has(object.metadata.uid ?? '')) return;
        found++;
        await free(object, release);
      });
    }
  } catch (error) {
    // A kind whose CRD is not installed holds nothing.
    if (!hasCode(error, 404)) throw error;
  }
  return found;
}
