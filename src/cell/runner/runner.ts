import { Label } from '../../api/keys.ts';
import type { KubeEvent } from '../../api/objects.ts';
import { errorRecord } from '../../api/records.ts';
import { pods } from '../../api/resources.ts';
import { revisionOf } from '../../api/revision.ts';
import type { WorkloadDeployment } from '../../api/workload-deployment.ts';
import { isObserved } from '../../readiness/input.ts';
import { replicasFor } from '../../readiness/rollup.ts';
import type { Informer } from '../../runtime/informer.ts';
import type { CellContext } from '../deployments.ts';
import { podNeeds } from '../needs.ts';
import type { Replicas } from '../replicas/replica.ts';
import type { Runtime, Standing } from '../runtime.ts';
import { creationBlocker, type FailedCreate, watchFailedCreates } from './failed-creates.ts';
import { Keeper } from './keeper.ts';
import { awaitingHash, type Refusal, refusedWrite } from './refusals.ts';
import { strandedPods, stuckPods } from './rollout.ts';
import { unsupportedIn } from './unsupported.ts';

/** Runs each WorkloadDeployment as a StatefulSet. */
export class Runner implements Runtime {
  readonly replicas: Replicas;
  readonly #context: CellContext;
  readonly #keeper: Keeper;
  readonly #failedCreates: Informer<KubeEvent, FailedCreate>;

  constructor(context: CellContext, replicas: Replicas) {
    this.replicas = replicas;
    this.#context = context;
    this.#keeper = new Keeper(context);
    this.#failedCreates = watchFailedCreates(context);
  }

  async start(wake: (key: string) => void): Promise<void> {
    this.#failedCreates.onChange(({ setKey }) => wake(setKey));
    await Promise.all([this.#keeper.start(wake), this.#failedCreates.start()]);
  }

  async run(deployment: WorkloadDeployment): Promise<Standing> {
    const { client, settings } = this.#context;
    const refusal: Refusal | undefined =
      unsupportedIn(deployment, settings.cell) ??
      awaitingHash(deployment) ??
      (await this.#keeper.keep(deployment).catch(refusedWrite));
    const set = this.#keeper.setOf(deployment);
    const replicas = this.replicas.of(deployment);
    const isCurrent = set?.spec?.template.metadata?.labels?.[Label.revision] === revisionOf(deployment);
    if (set && isCurrent) {
      const stuck = stuckPods(set, replicas, errorRecord.read(deployment) !== undefined);
      const stranded = strandedPods(set, (key) => this.replicas.cache.get(key));
      await Promise.all([...stuck, ...stranded].map(({ metadata }) => client.delete(pods, metadata)));
    }
    const failures = this.#failedCreates.byIndex('set', set?.metadata.uid ?? '');
    return {
      desiredReplicas: replicasFor(deployment.spec.scaleSettings, set?.spec?.replicas),
      blocker: refusal ?? (set && creationBlocker(set, replicas, failures)),
      retryAfterMs: refusal?.retryAfterMs,
      outdatedNeeds: isCurrent ? [] : podNeeds(set?.spec?.template.spec),
      settled: !set || isObserved(set),
      pristine: isCurrent && set?.metadata.generation === 1,
    };
  }
}
