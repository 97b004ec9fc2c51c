import { Label } from '../../api/keys.ts';
import { type KubeObject, keyOf } from '../../api/objects.ts';
import { type ApiResource, configMaps, secrets, workloadDeployments } from '../../api/resources.ts';
import { Informer } from '../../runtime/informer.ts';
import { Priority, WorkQueue } from '../../runtime/queue.ts';
import type { Remote } from '../outlet/mirror.ts';
import type { Outlet } from '../outlet/outlet.ts';
import { type MemberStatus, POLICY_NAME, type ResourceBinding, resourceBindings } from './resources.ts';

const DELIVERED: readonly ApiResource[] = [workloadDeployments, configMaps, secrets];
/** Karmada normally removes a binding with its object. It gets this long to do so. */
const STRANDED_AFTER_MS = 2000;

/** The hub's ResourceBindings: where Karmada reports on each member, and where copies get stranded. */
export class Bindings {
  readonly cache: Informer<ResourceBinding>;
  readonly queue: WorkQueue;
  readonly #remote: Remote;
  readonly #outlet: Outlet;

  constructor(remote: Remote, outlet: Outlet) {
    this.#remote = remote;
    this.#outlet = outlet;
    this.cache = new Informer<ResourceBinding>(remote.client, resourceBindings, remote.scope, {
      transform: ({ metadata, spec: { resource }, status }) =>
        metadata.namespace?.startsWith('ns-') && DELIVERED.some(({ kind }) => kind === resource.kind)
          ? { metadata, spec: { resource }, status: { aggregatedStatus: status?.aggregatedStatus } }
          : undefined,
      indexes: {
        object: ({ metadata, spec: { resource } }) => [
          `${resource.kind}/${metadata.namespace}/${resource.name}`,
        ],
        policy: ({ metadata }) => [`${metadata.namespace}/${metadata.annotations?.[POLICY_NAME]}`],
      },
    });
    this.queue = new WorkQueue({ name: 'resourcebindings', concurrency: 2 }, remote.scope, (key) =>
      this.#sweep(key),
    );
    const suspect = (binding: KubeObject): void =>
      this.queue.addAfter(keyOf(binding), STRANDED_AFTER_MS, Priority.low);
    this.cache.onChange((binding, { previous }) => previous || suspect(binding));
    outlet.onRemoval((kind, copy) => this.cache.byIndex('object', `${kind}/${keyOf(copy)}`).forEach(suspect));
  }

  /** The binding of the hub's object with this `keyOf`. */
  of(kind: string, key: string): ResourceBinding | undefined {
    return this.cache.byIndex('object', `${kind}/${key}`)[0];
  }

  inMember(kind: string, key: string, cluster: string): MemberStatus | undefined {
    return this.of(kind, key)?.status?.aggregatedStatus?.find(({ clusterName }) => clusterName === cluster);
  }

  /** A binding that outlives its object keeps the members' copies alive. */
  async #sweep(key: string): Promise<undefined> {
    const { client, projectId } = this.#remote;
    const binding = this.cache.get(key);
    if (!binding || binding.metadata.deletionTimestamp) return;
    const { namespace } = binding.metadata;
    if (this.#outlet.namespaces.cache.get(`/${namespace}`)?.metadata.labels?.[Label.project] !== projectId)
      return;
    const { kind, name } = binding.spec.resource;
    const resource = DELIVERED.find((delivered) => delivered.kind === kind) as ApiResource;
    if (!(await client.get(resource, { namespace, name }, { metadataOnly: true })))
      await client.delete(resourceBindings, binding.metadata);
  }
}
