import type { Blocker } from '../api/conditions.ts';
import type { WorkloadDeployment } from '../api/workload-deployment.ts';
import { replicasFor } from '../readiness/rollup.ts';
import type { Need } from './needs.ts';
import type { Replicas } from './replicas/replica.ts';

/** What a runtime knows of a deployment that its replicas do not show. */
export interface Standing {
  readonly desiredReplicas: number;
  readonly blocker?: Blocker;
  /** When to run again, even if nothing is seen to change. */
  readonly retryAfterMs?: number;
  /** The needs of an outdated template from which replicas may still be made. */
  readonly outdatedNeeds: readonly Need[];
  /** False while replicas may yet be made from templates that are no longer known. */
  readonly settled: boolean;
  /** True if no other revision has ever run. */
  readonly pristine: boolean;
}

/** What makes a deployment's replicas. */
export interface Runtime {
  readonly replicas: Replicas;
  /** Resolves once synced. `wake` takes the key of a deployment to run again. */
  start(wake: (key: string) => void): Promise<void>;
  run(deployment: WorkloadDeployment): Promise<Standing>;
}

/** Another provider makes the Instances and scales them, so there is nothing to do but count. */
export function externalRuntime(replicas: Replicas): Runtime {
  return {
    replicas,
    start: async () => {},
    run: async (deployment) => ({
      desiredReplicas: replicasFor(deployment.spec.scaleSettings, replicas.of(deployment).length),
      outdatedNeeds: [],
      settled: true,
      pristine: false,
    }),
  };
}
