import { type Blocker, Reason } from '../../api/conditions.ts';
import { Annotation, Finalizer } from '../../api/keys.ts';
import { controllerOf, keyOf, optedIn } from '../../api/objects.ts';
import { rosterRecord } from '../../api/records.ts';
import { workloadDeployments, workloads } from '../../api/resources.ts';
import type { Workload } from '../../api/workload.ts';
import type { WorkloadDeployment } from '../../api/workload-deployment.ts';
import type { ProjectView } from '../../delivery/project-view.ts';
import { hasCode } from '../../kube/errors.ts';
import { isObserved } from '../../readiness/input.ts';
import { Informer } from '../../runtime/informer.ts';
import { Priority, type Requeue, WorkQueue } from '../../runtime/queue.ts';
import { Writer } from '../../runtime/writer.ts';
import { type Collaborators, STATUS_DELAY_MS } from '../collaborators.ts';
import {
  correctedDeployment,
  type DeploymentSpec,
  deploymentName,
  newDeployment,
  slotOf,
  wantedSpecs,
} from './deployments.ts';
import { rosterOf } from './roster.ts';
import { workloadStatus } from './status.ts';

const REFUSAL_RETRY_MS = 10_000;

/** Keeps one WorkloadDeployment for each placement and city of a Workload, and sums their status. */
export class WorkloadController {
  readonly #view: ProjectView;
  readonly #workloads: Informer<Workload>;
  readonly #writer: Writer<Workload>;
  readonly #deploymentWriter: Writer<WorkloadDeployment>;
  readonly #queue: WorkQueue;

  constructor({ view, peers }: Collaborators) {
    const { client, scope } = view;
    this.#view = view;
    this.#workloads = new Informer(client, workloads, scope);
    this.#writer = new Writer(client, workloads, this.#workloads);
    this.#deploymentWriter = new Writer(client, workloadDeployments, view.deployments);
    this.#queue = new WorkQueue({ name: 'workloads', concurrency: 8, peers }, scope, (key) =>
      this.#reconcile(key),
    );
    this.#workloads.onChange((workload, { previous }) => {
      if (workload.metadata.generation !== previous?.metadata.generation) this.#queue.add(keyOf(workload));
      else this.#queue.addAfter(keyOf(workload), STATUS_DELAY_MS, Priority.low);
    });
    view.deployments.onChange((deployment, { previous }) => {
      const owner = controllerOf(deployment) ?? (previous && controllerOf(previous));
      if (owner?.kind === workloads.kind)
        this.#queue.addAfter(`${deployment.metadata.namespace}/${owner.name}`, STATUS_DELAY_MS, Priority.low);
    });
  }

  async start(): Promise<void> {
    await this.#workloads.start();
    this.#queue.start();
  }

  async #reconcile(key: string): Promise<Requeue | undefined> {
    let workload = this.#workloads.get(key);
    if (!workload) return;
    if (workload.metadata.deletionTimestamp) return this.#finalize(workload);

    const refusal = await this.#shape(workload);
    workload = await this.#writer.addFinalizers(workload, [Finalizer.workload]);
    const deployments = this.#owned(workload).filter(({ metadata }) => !metadata.deletionTimestamp);
    const roster = optedIn(workload, Annotation.roster) ? rosterOf(deployments, Date.now()) : undefined;
    const members = { [rosterRecord.key]: roster && rosterRecord.format(roster) };
    await Promise.all(
      deployments.map((deployment) => this.#deploymentWriter.setAnnotations(deployment, members)),
    );
    if (workload.metadata.generation !== this.#workloads.get(key)?.metadata.generation) return;
    // A deployment that has no status for its spec yet soon will, and brings us back here.
    if (refusal || deployments.every(isObserved)) {
      await this.#writer.setStatus(
        workload,
        workloadStatus(workload, { deployments, roster, refusal }, new Date()),
      );
    }
    return refusal && { requeueAfterMs: REFUSAL_RETRY_MS };
  }

  /** Creates, corrects and deletes deployments. Returns what stands in the way, if anything. */
  async #shape(workload: Workload): Promise<Blocker | undefined> {
    const { client } = this.#view;
    const unmatched = new Map(wantedSpecs(workload).map((spec) => [slotOf(spec), spec]));
    const writes: Promise<Blocker | undefined>[] = [];
    for (const existing of this.#owned(workload)) {
      const spec = unmatched.get(slotOf(existing.spec));
      const leaving = existing.metadata.deletionTimestamp !== undefined;
      if (leaving) continue;
      unmatched.delete(slotOf(existing.spec));
      const corrected = spec && correctedDeployment(workload, existing, spec);
      if (corrected) writes.push(this.#attempt(client.replace(workloadDeployments, corrected)));
      if (!spec) writes.push(client.delete(workloadDeployments, existing.metadata).then(() => undefined));
    }
    const named = new Set<string>();
    for (const spec of unmatched.values()) writes.push(this.#create(workload, spec, named));
    return (await Promise.all(writes)).find(Boolean);
  }

  async #create(workload: Workload, spec: DeploymentSpec, named: Set<string>): Promise<Blocker | undefined> {
    const { client, deployments } = this.#view;
    const holder = (name: string): WorkloadDeployment | undefined =>
      deployments.get(`${workload.metadata.namespace}/${name}`);
    // A predecessor on its way out is waited for, so that the name, and with it any disks, stay the same.
    const isPredecessor = (other: WorkloadDeployment): boolean =>
      other.metadata.deletionTimestamp !== undefined && slotOf(other.spec) === slotOf(spec);
    const name = deploymentName(spec, (plain) => {
      const other = holder(plain);
      return named.has(plain) || (other !== undefined && !isPredecessor(other));
    });
    named.add(name);
    const other = holder(name);
    if (!other) return this.#attempt(client.create(workloadDeployments, newDeployment(workload, spec, name)));
    return isPredecessor(other)
      ? { reason: Reason.provisioning, message: `WorkloadDeployment "${name}" is still being deleted` }
      : {
          reason: Reason.nameConflict,
          message: `WorkloadDeployment "${name}" belongs to something else; delete it or rename the placement`,
        };
  }

  async #attempt(write: Promise<WorkloadDeployment>): Promise<Blocker | undefined> {
    try {
      this.#view.deployments.observe(await write);
      return undefined;
    } catch (error) {
      if (!hasCode(error, 400, 403, 413, 422)) throw error;
      return {
        reason: Reason.deliveryFailed,
        message: `the project refused a WorkloadDeployment: ${error.message}`,
      };
    }
  }

  async #finalize(workload: Workload): Promise<undefined> {
    // With `kubectl delete --cascade=orphan`, the deployments are meant to stay.
    const doomed = workload.metadata.finalizers?.includes('orphan') ? [] : this.#owned(workload);
    if (doomed.length === 0) await this.#writer.removeFinalizers(workload, [Finalizer.workload]);
    const staying = doomed.filter(({ metadata }) => !metadata.deletionTimestamp);
    await Promise.all(staying.map(({ metadata }) => this.#view.client.delete(workloadDeployments, metadata)));
  }

  #owned({ metadata: { uid = '', namespace } }: Workload): WorkloadDeployment[] {
    return this.#view.deployments
      .byIndex('owner', uid)
      .filter(({ metadata }) => metadata.namespace === namespace);
  }
}
