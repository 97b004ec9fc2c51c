import { Annotation } from '../../api/keys.ts';
import { keyOf, optedIn } from '../../api/objects.ts';
import { observedInputRecord } from '../../api/records.ts';
import { workloadDeployments } from '../../api/resources.ts';
import { currentResolution } from '../../api/revision.ts';
import type { WorkloadDeployment } from '../../api/workload-deployment.ts';
import type { Order } from '../../delivery/fleet.ts';
import type { Consumer } from '../../resolver/resolver.ts';
import { Priority, type Requeue, WorkQueue } from '../../runtime/queue.ts';
import { Writer } from '../../runtime/writer.ts';
import { type Collaborators, STATUS_DELAY_MS } from '../collaborators.ts';
import {
  consumerOf,
  DEPLOYMENT_FINALIZERS,
  dataBlocker,
  errorAnnotation,
  finalizersFor,
  resolvedAnnotations,
  stillRetained,
} from './records.ts';
import { hasMovedOn, stampFor } from './rotation.ts';
import { deploymentStatus } from './status.ts';

/** Resolves each WorkloadDeployment, records the result on it, and gathers its status from the cells. */
export class DeploymentController {
  readonly #with: Collaborators;
  readonly #writer: Writer<WorkloadDeployment>;
  readonly #queue: WorkQueue;
  /** For each deployment that awaits its records: the spec for which its sources have been read. */
  readonly #readFor = new Map<string, string>();

  constructor(collaborators: Collaborators) {
    const { view, fleet, resolver, peers } = collaborators;
    this.#with = collaborators;
    this.#writer = new Writer(view.client, workloadDeployments, view.deployments);
    this.#queue = new WorkQueue({ name: 'workloaddeployments', concurrency: 16, peers }, view.scope, (key) =>
      this.#reconcile(key),
    );
    view.deployments.onChange((deployment, { current, previous }) => {
      if (current?.metadata.generation !== previous?.metadata.generation) this.#queue.add(keyOf(deployment));
      else this.#soon(keyOf(deployment));
    });
    resolver.onChange(({ consumers }) => {
      for (const consumer of consumers) this.#soon(consumer);
    });
    fleet.onChange((consumer) => {
      for (const key of consumer ? [consumer] : [...view.deployments.values()].map(keyOf)) this.#soon(key);
    });
  }

  /** Makes the claims of every live deployment. */
  claimAll(): void {
    for (const deployment of this.#with.view.deployments.values()) {
      this.#queue.add(keyOf(deployment), currentResolution(deployment) ? Priority.low : Priority.normal);
      if (!deployment.metadata.deletionTimestamp) this.#claim(deployment);
    }
  }

  start(): void {
    this.#queue.start();
  }

  #soon(key: string): void {
    if (this.#with.view.deployments.get(key)) this.#queue.addAfter(key, STATUS_DELAY_MS, Priority.low);
  }

  #claim(deployment: WorkloadDeployment): Required<Consumer> {
    const { resolver, protection } = this.#with;
    const consumer = consumerOf(deployment);
    resolver.claim(consumer);
    if (optedIn(deployment, Annotation.protectSources)) {
      const sources = [...consumer.references, ...consumer.retained];
      protection.hold(consumer.id, {
        namespace: consumer.namespace,
        sources,
        hasMovedOn: (source) => hasMovedOn(this.#with, deployment, source),
      });
    } else {
      protection.release(consumer.id);
    }
    return consumer;
  }

  async #reconcile(key: string): Promise<Requeue | undefined> {
    const { view, resolver, fleet } = this.#with;
    let deployment = view.deployments.get(key);
    if (!deployment || deployment.metadata.deletionTimestamp) return this.#finalize(key, deployment);
    const { namespace = '' } = deployment.metadata;
    if (!view.namespace(namespace)) await view.catchUpWith(namespace);
    deployment = await this.#keepFinalizers(deployment);

    const consumer = this.#claim(deployment);
    if (await this.#readAhead(deployment, consumer)) return void this.#queue.add(key, Priority.deferred);
    const resolution = await resolver.resolve(consumer, { fresh: false });
    const sources = resolution.outcomes.filter(({ source }) => source).map(({ reference }) => reference);
    const order: Order = { consumer: key, namespace, destination: consumer.destination, sources };
    const standings = fleet.standings(order);
    const blocker = dataBlocker(deployment, resolution, standings);

    const annotations = errorAnnotation(blocker);
    if (resolution.settled) {
      const { configHash, observed, rolls } = await stampFor(this.#with, deployment, resolution, order, () =>
        this.#queue.add(key),
      );
      const retained = stillRetained(deployment, consumer, standings);
      Object.assign(annotations, resolvedAnnotations(deployment, resolution, { retained, configHash }));
      annotations[observedInputRecord.key] = observed && observedInputRecord.format(observed);
      // Nobody may see the new hash beside counts that are about the old one.
      if (rolls) deployment = await this.#writer.setStatus(deployment, { updatedReplicas: 0 });
    }
    const recorded = await this.#writer.setAnnotations(deployment, annotations);
    // New records bring us back here, by when the companions have mostly landed. That saves a status write.
    if (recorded !== deployment) this.#claim(recorded);
    else
      await this.#writer.setStatus(
        deployment,
        deploymentStatus(deployment, { resolution, standings, blocker }, new Date()),
      );
    return undefined;
  }

  /**
   * A new template reads past the watch, which may not have told us yet of a rotation just before it.
   * That sets the companions off. True if it did, so that the rest can wait for other workloads' data.
   */
  async #readAhead(deployment: WorkloadDeployment, consumer: Consumer): Promise<boolean> {
    const spec = `${deployment.metadata.uid}/${deployment.metadata.generation}`;
    if (currentResolution(deployment)) this.#readFor.delete(consumer.id);
    else if (this.#readFor.get(consumer.id) !== spec) {
      await this.#with.resolver.resolve(consumer);
      this.#readFor.set(consumer.id, spec);
      return true;
    }
    return false;
  }

  async #keepFinalizers(deployment: WorkloadDeployment): Promise<WorkloadDeployment> {
    const wanted = finalizersFor(deployment.spec);
    const unwanted = DEPLOYMENT_FINALIZERS.filter((finalizer) => !wanted.includes(finalizer));
    return this.#writer.removeFinalizers(await this.#writer.addFinalizers(deployment, wanted), unwanted);
  }

  async #finalize(key: string, deployment: WorkloadDeployment | undefined): Promise<Requeue | undefined> {
    const { view, resolver, fleet, pacer, protection } = this.#with;
    resolver.release(key);
    protection.release(key);
    pacer.forget(key);
    this.#readFor.delete(key);
    if (!deployment?.metadata.deletionTimestamp) return;
    const { namespace, destination, references, retained } = consumerOf(deployment);
    const cells = fleet.leftovers({
      consumer: key,
      namespace,
      destination,
      sources: [...references, ...retained],
    });
    if (cells.length > 0) {
      const patienceMs =
        Date.parse(deployment.metadata.deletionTimestamp) +
        view.config.delivery.abandonAfterSeconds * 1000 -
        Date.now();
      if (patienceMs > 0) return { requeueAfterMs: Math.min(patienceMs, 1000) };
      view.scope.log.warn(
        { deployment: key, cells },
        'stopped waiting for cells; their copies are swept when they answer',
      );
    }
    await this.#writer.removeFinalizers(deployment, DEPLOYMENT_FINALIZERS);
    return undefined;
  }
}
