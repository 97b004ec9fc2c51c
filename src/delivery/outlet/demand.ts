import { sameJson } from '../../api/canonical.ts';
import type { Namespace } from '../../api/objects.ts';
import { type SourceId, sourceKey } from '../../api/sources.ts';
import type { WorkloadDeployment } from '../../api/workload-deployment.ts';
import type { Companion, Destination } from '../../resolver/ports.ts';
import type { ProjectView } from '../project-view.ts';

export interface DemandListener {
  companionChanged(companion: Companion): void;
  deploymentChanged(deployment: WorkloadDeployment): void;
  /** Its labels changed, or it is gone. */
  namespaceChanged(namespace: Namespace): void;
}

/** All that a project wants delivered anywhere. Each outlet takes its part. */
export class Demand {
  readonly view: ProjectView;
  /** Where each consumer of data alone is placed. */
  readonly placements = new Map<string, Destination>();
  readonly #companions = new Map<string, Companion>();
  readonly #listeners = new Set<DemandListener>();

  constructor(view: ProjectView) {
    this.view = view;
    view.deployments.onChange((deployment) => {
      for (const listener of this.#listeners) listener.deploymentChanged(deployment);
    });
    view.namespaces.onChange((_, { current, previous }) => {
      const identity = (namespace?: Namespace): unknown => [
        namespace?.metadata.uid,
        namespace?.metadata.labels,
      ];
      if (!previous || sameJson(identity(current), identity(previous))) return;
      for (const listener of this.#listeners) listener.namespaceChanged(previous);
    });
  }

  subscribe(listener: DemandListener, signal: AbortSignal): void {
    this.#listeners.add(listener);
    signal.addEventListener('abort', () => this.#listeners.delete(listener), { once: true });
  }

  companion(source: SourceId): Companion | undefined {
    return this.#companions.get(sourceKey(source));
  }

  companions(): Iterable<Companion> {
    return this.#companions.values();
  }

  sync(companion: Companion): void {
    if (companion.claims.size > 0) this.#companions.set(sourceKey(companion), companion);
    else this.#companions.delete(sourceKey(companion));
    for (const listener of this.#listeners) listener.companionChanged(companion);
  }

  place(consumer: string, destination: Destination | undefined): void {
    if (destination) this.placements.set(consumer, destination);
    else this.placements.delete(consumer);
  }
}
