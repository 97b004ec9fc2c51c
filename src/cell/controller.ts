import { fingerprint, sameJson } from '../api/canonical.ts';
import { withFindings } from '../api/conditions.ts';
import { keyOf } from '../api/objects.ts';
import { workloadDeployments } from '../api/resources.ts';
import type { CellReport, DeploymentStatus, WorkloadDeployment } from '../api/workload-deployment.ts';
import { deploymentFindings, sumCounts } from '../readiness/rollup.ts';
import { type Requeue, WorkQueue } from '../runtime/queue.ts';
import { type CellContext, isLocal } from './deployments.ts';
import { deploymentKeyOf } from './replicas/replica.ts';
import { releasesData, reportOf } from './report.ts';
import type { Runtime, Standing } from './runtime.ts';

/** Changes within this time share one status write. A larger deployment has a larger report, so it waits longer. */
function gatherMs(deployment: WorkloadDeployment): number {
  return Math.min(50 + 5 * (deployment.status?.report?.replicas ?? 0), 1000);
}

/** Hands each deployment to the runtime, and reports what came of it. */
export class DeploymentController {
  readonly #context: CellContext;
  readonly #runtime: Runtime;
  readonly #queue: WorkQueue;
  /** The fingerprint of the report that each deployment should have, which tells our writes from others'. */
  readonly #reported = new Map<string, string>();

  constructor(context: CellContext, runtime: Runtime) {
    this.#context = context;
    this.#runtime = runtime;
    this.#queue = new WorkQueue({ name: 'cell', concurrency: 8 }, context.scope, (key) =>
      this.#reconcile(key),
    );
    context.deployments.onChange((deployment, { current, previous }) => {
      const key = keyOf(deployment);
      if (!current) this.#reported.delete(key);
      else if (!previous || !sameJson(inputsOf(previous), inputsOf(current))) this.#queue.add(key);
      else if (this.#reported.get(key) !== fingerprint(this.#ownStatus(current.status))) this.#wake(key);
    });
    runtime.replicas.cache.onChange((replica) => this.#wake(deploymentKeyOf(replica) ?? ''));
  }

  /** `synced` settles once the deployments and their replicas are cached. */
  async start(synced: Promise<unknown>): Promise<void> {
    await Promise.all([synced, this.#runtime.start((key) => this.#wake(key))]);
    this.#queue.start();
  }

  #wake(key: string): void {
    const deployment = this.#context.deployments.get(key);
    if (deployment) this.#queue.addAfter(key, gatherMs(deployment));
  }

  async #reconcile(key: string): Promise<Requeue | undefined> {
    const deployment = this.#context.deployments.get(key);
    if (!deployment || deployment.metadata.deletionTimestamp) return undefined;
    const standing = await this.#runtime.run(deployment);
    const report = await this.#report(deployment, standing);
    if (report) await this.#write(deployment, report);
    return standing.retryAfterMs ? { requeueAfterMs: standing.retryAfterMs } : undefined;
  }

  /** The project deletes old companions on a report's word, so one that lets any go never rests on a cache. */
  async #report(deployment: WorkloadDeployment, standing: Standing): Promise<CellReport | undefined> {
    const { replicas } = this.#runtime;
    const current = replicas.kind.revisionOf(deployment);
    const previous = deployment.status?.report;
    const report = reportOf(deployment, standing, replicas.of(deployment), current);
    if (!releasesData(previous, report)) return report;
    if (!standing.settled) return undefined;
    if (!previous && standing.pristine) return report;
    return reportOf(deployment, standing, await replicas.fetch(deployment), current);
  }

  async #write(deployment: WorkloadDeployment, report: CellReport): Promise<void> {
    const { client, deployments, settings } = this.#context;
    const { uid, resourceVersion, generation } = deployment.metadata;
    const counts = sumCounts([report]);
    const findings = deploymentFindings(counts, [report.blocker], generation);
    const conditions = withFindings(deployment.status?.conditions, findings, new Date());
    const status = this.#ownStatus({ report, ...counts, observedGeneration: generation, conditions });
    this.#reported.set(keyOf(deployment), fingerprint(status));
    if (sameJson(status, this.#ownStatus(deployment.status))) return;
    const patch = {
      // A patch replaces the whole list of conditions, but leaves the project's other fields alone.
      metadata: isLocal(settings) ? { uid } : { resourceVersion },
      status: { ...status, report: { ...report, blocker: report.blocker ?? null } },
    };
    deployments.observe(
      await client.patch(workloadDeployments, deployment.metadata, patch, { subresource: 'status' }),
    );
  }

  /** With `local` delivery this is also the project's deployment, and the rest of its status is the project's. */
  #ownStatus(status: DeploymentStatus = {}): DeploymentStatus {
    const { location: _, ...whole } = status;
    return isLocal(this.#context.settings) ? { report: status.report } : whole;
  }
}

function inputsOf({ metadata: { uid, generation, labels, annotations } }: WorkloadDeployment): unknown {
  return [uid, generation, labels, annotations];
}
