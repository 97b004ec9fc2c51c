import { Reason } from '../../api/conditions.ts';
import { Label } from '../../api/keys.ts';
import { labelValue } from '../../api/names.ts';
import type { Namespace } from '../../api/objects.ts';
import { namespaces } from '../../api/resources.ts';
import { Informer } from '../../runtime/informer.ts';
import { WorkQueue } from '../../runtime/queue.ts';
import type { ProjectView } from '../project-view.ts';
import { Obstacle, type Remote } from './mirror.ts';

const PREFIX = 'ns-';

/** Where a project namespace's WorkloadDeployments and their companions go. */
export function mappedName(namespace: Namespace): string {
  return PREFIX + namespace.metadata.uid;
}

/**
 * The namespaces of a cell or hub. A mapped one is made on first use, and deleted only with its project
 * namespace: it may hold the disks of workloads that will come back.
 */
export class RemoteNamespaces {
  readonly cache: Informer<Namespace>;
  readonly queue: WorkQueue;
  readonly #remote: Remote;
  readonly #view: ProjectView;
  readonly #creating = new Map<string, Promise<Namespace>>();

  constructor(remote: Remote, view: ProjectView) {
    this.#remote = remote;
    this.#view = view;
    this.cache = new Informer(remote.client, namespaces, remote.scope, { metadataOnly: true });
    this.queue = new WorkQueue({ name: 'deliver-namespaces', concurrency: 2 }, remote.scope, (name) =>
      this.#reconcile(name),
    );
    this.cache.onChange((namespace) => {
      if (this.#isOurs(namespace)) this.queue.add(namespace.metadata.name);
    });
  }

  /** The project namespace that is mapped to this name. */
  origin(name: string): Namespace | undefined {
    return name.startsWith(PREFIX)
      ? this.#view.namespaces.byIndex('uid', name.slice(PREFIX.length))[0]
      : undefined;
  }

  /** Whether the cell's owner lets data for native kinds into the namespace. */
  accepts(name: string): boolean {
    const { labels, deletionTimestamp } = this.cache.get(`/${name}`)?.metadata ?? {};
    return labels?.[Label.accept] === 'true' && !labels[Label.project] && !deletionTimestamp;
  }

  /** Makes sure that a mapped namespace exists and is ours. */
  async prepare(name: string): Promise<void> {
    const origin = this.origin(name);
    if (!origin) return;
    const namespace = this.cache.get(`/${name}`) ?? (await this.#create(name, origin));
    if (!this.#isOurs(namespace)) {
      const message = `${this.#remote.name} already has a namespace "${name}" that this project did not make; remove it`;
      throw new Obstacle({ reason: Reason.nameConflict, message });
    }
    if (namespace.metadata.deletionTimestamp) throw new Error(`namespace ${name} is still being deleted`);
  }

  #create(name: string, origin: Namespace): Promise<Namespace> {
    const creation =
      this.#creating.get(name) ??
      this.#remote.client
        .create(namespaces, { metadata: { name, labels: this.#labels(origin) } })
        .then((created) => {
          this.cache.observe(created);
          return created;
        })
        .finally(() => this.#creating.delete(name));
    this.#creating.set(name, creation);
    return creation;
  }

  #labels(origin: Namespace): Record<string, string> {
    return {
      [Label.project]: this.#view.id,
      [Label.upstreamNamespace]: origin.metadata.name,
      [Label.upstreamCluster]: labelValue(`cluster-${this.#view.name.replaceAll('/', '_')}`),
      'pod-security.kubernetes.io/enforce': 'baseline',
    };
  }

  #isOurs({ metadata }: Namespace): boolean {
    return metadata.name.startsWith(PREFIX) && metadata.labels?.[Label.project] === this.#view.id;
  }

  async #reconcile(name: string): Promise<undefined> {
    const namespace = this.cache.get(`/${name}`);
    if (!namespace || !this.#isOurs(namespace) || namespace.metadata.deletionTimestamp) return;
    const { labels = {}, resourceVersion } = namespace.metadata;
    const origin = this.origin(name);
    if (origin) {
      // Only what is missing comes back, so a cell's owner may choose another Pod Security level.
      const missing = Object.entries(this.#labels(origin)).filter(([key]) => labels[key] === undefined);
      const metadata = { resourceVersion, labels: Object.fromEntries(missing) };
      if (missing.length > 0) await this.#remote.client.patch(namespaces, { name }, { metadata });
      return;
    }
    // Too much goes with a namespace to take a cache's word for it.
    const upstream = await this.#view.client.get(namespaces, { name: labels[Label.upstreamNamespace] ?? '' });
    if (!upstream || mappedName(upstream) !== name)
      await this.#remote.client.delete(namespaces, namespace.metadata);
  }
}
