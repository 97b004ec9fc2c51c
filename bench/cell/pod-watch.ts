import { ConditionType, findCondition } from '../../src/api/conditions.ts';
import type { KubeObject, Pod } from '../../src/api/objects.ts';
import { pods } from '../../src/api/resources.ts';
import type { KubeClient } from '../../src/kube/client.ts';
import { Informer } from '../../src/runtime/informer.ts';
import type { Scope } from '../../src/runtime/scope.ts';

type Stage = 'created' | 'held' | 'released' | 'ready';

const PATIENCE_MS = 600_000;

function stageOf({ spec, status }: Pod): Stage {
  if (findCondition(status, ConditionType.ready)?.status === 'True') return 'ready';
  if (!spec?.schedulingGates?.length) return 'released';
  return findCondition(status, ConditionType.referencedDataReady) ? 'held' : 'created';
}

/** Sees the Pods of a namespace as the scheduler does: through a watch. */
export class PodWatch {
  readonly #cache: Informer<Pod, KubeObject & { stage: Stage }>;
  readonly #reached = { created: new Set(), held: new Set(), released: new Set(), ready: new Set() };
  #onChange = (): void => {};

  constructor(client: KubeClient, scope: Scope, namespace: string) {
    this.#cache = new Informer(client, pods, scope, {
      namespace,
      transform: (pod) => ({ metadata: pod.metadata, stage: stageOf(pod) }),
    });
    this.#cache.onChange(({ metadata, stage }) => {
      this.#reached[stage].add(metadata.uid);
      this.#onChange();
    });
  }

  start(): Promise<void> {
    return this.#cache.start();
  }

  /** Resolves with the time at which this many Pods have been seen at a stage. One caller at a time. */
  until(stage: Stage, count: number): Promise<number> {
    return new Promise((resolve, reject) => {
      const reached = this.#reached[stage];
      const timer = setTimeout(
        () => reject(new Error(`only ${reached.size} of ${count} Pods were ${stage}`)),
        PATIENCE_MS,
      );
      this.#onChange = () => {
        if (reached.size < count) return;
        clearTimeout(timer);
        resolve(performance.now());
      };
      this.#onChange();
    });
  }
}
