import type { Config } from '../api/config/config.ts';
import { Annotation, Label } from '../api/keys.ts';
import type { KubeObject, Namespace } from '../api/objects.ts';
import { heldByRecord } from '../api/records.ts';
import { namespaces, sourceResources, workloadDeployments } from '../api/resources.ts';
import { SOURCE_KINDS, type SourceId, type SourceKind, type SourceObject } from '../api/sources.ts';
import type { WorkloadDeployment } from '../api/workload-deployment.ts';
import type { KubeClient } from '../kube/client.ts';
import { isOlder } from '../kube/versions.ts';
import { Informer } from '../runtime/informer.ts';
import type { Scope } from '../runtime/scope.ts';

export interface ProjectAccess {
  readonly name: string;
  readonly client: KubeClient;
  readonly config: Config;
  readonly scope: Scope;
}

/** The caches of one project that the controllers and the back end share. */
export class ProjectView implements ProjectAccess {
  /** The UID of the project's `kube-system` namespace, which marks all that it makes elsewhere. */
  readonly id: string;
  readonly name: string;
  readonly client: KubeClient;
  readonly config: Config;
  readonly scope: Scope;
  /** Indexed by `uid`. */
  readonly namespaces: Informer<Namespace>;
  /** Indexed by `owner`, the UID of the Workload that controls it. */
  readonly deployments: Informer<WorkloadDeployment>;
  /** A few fields of every source's metadata, and never a body. Indexed by `holder`. */
  readonly sources: Record<SourceKind, Informer<SourceObject>>;

  /** Resolves once every cache has synced, or the scope has ended. */
  static async open(access: ProjectAccess): Promise<ProjectView> {
    const uid = (await access.client.get(namespaces, { name: 'kube-system' }))?.metadata.uid;
    if (!uid) throw new Error('the project has no kube-system namespace, whose UID would identify it');
    const view = new ProjectView(uid, access);
    const informers = [view.namespaces, view.deployments, ...SOURCE_KINDS.map((kind) => view.sources[kind])];
    await Promise.all(informers.map((informer) => informer.start()));
    return view;
  }

  private constructor(id: string, { name, client, config, scope }: ProjectAccess) {
    this.id = id;
    this.name = name;
    this.client = client;
    this.config = config;
    this.scope = scope;
    this.namespaces = new Informer(client, namespaces, scope, {
      metadataOnly: true,
      indexes: { uid: ({ metadata }) => [metadata.uid ?? ''] },
    });
    this.deployments = new Informer(client, workloadDeployments, scope, {
      // A cluster can be a project and a cell at once. What was delivered to it is not the project's to resolve.
      transform: (deployment) => (deployment.metadata.labels?.[Label.project] ? undefined : deployment),
      indexes: {
        owner: ({ metadata }) =>
          (metadata.ownerReferences ?? []).filter((owner) => owner.controller).map(({ uid }) => uid),
      },
    });
    const watchSources = (kind: SourceKind): Informer<SourceObject> =>
      new Informer(client, sourceResources[kind], scope, {
        metadataOnly: true,
        transform: outline,
        indexes: { holder: (source) => heldByRecord.read(source) ?? [] },
      });
    this.sources = { ConfigMap: watchSources('ConfigMap'), Secret: watchSources('Secret') };
  }

  namespace(name: string): Namespace | undefined {
    return this.namespaces.get(`/${name}`);
  }

  source({ kind, namespace, name }: SourceId): SourceObject | undefined {
    return this.sources[kind].get(`${namespace}/${name}`);
  }

  /**
   * Makes the cache at least as new as the namespace is now. A workload's event can overtake that of
   * its namespace, whose UID and labels decide where data may go.
   */
  async catchUpWith(name: string): Promise<void> {
    const namespace = await this.client.get(namespaces, { name }, { metadataOnly: true });
    if (!namespace) return;
    this.namespaces.observe(namespace);
    if (isOlder(this.namespace(name)?.metadata.resourceVersion, namespace.metadata.resourceVersion)) {
      throw new Error(`the cache is behind on namespace ${name}`);
    }
  }
}

function outline({
  metadata: { name, namespace, resourceVersion, finalizers, deletionTimestamp, labels, annotations },
}: KubeObject): KubeObject {
  const only = (map: Record<string, string> | undefined, key: string): Record<string, string> | undefined =>
    map?.[key] === undefined ? undefined : { [key]: map[key] };
  return {
    metadata: {
      name,
      namespace,
      resourceVersion,
      finalizers,
      deletionTimestamp,
      labels: only(labels, Label.export),
      annotations: only(annotations, Annotation.heldBy),
    },
  };
}
