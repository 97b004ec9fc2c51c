import { type KubeObject, keyOf, type Pod } from '../api/objects.ts';
import { pods, resource, sourceResources } from '../api/resources.ts';
import { keysOf, tokenOf } from '../api/sources.ts';
import { type KubeClient, pathOf } from '../kube/client.ts';
import { collect } from '../references/collect.ts';
import { isTrusted } from '../references/trusted.ts';
import { Informer } from '../runtime/informer.ts';
import { type Requeue, WorkQueue } from '../runtime/queue.ts';
import type { Scope } from '../runtime/scope.ts';
import { type Outcome, outcomeOf, shows, statusFor } from './pod-status.ts';

/** A Pod that reached the node before its data. */
export interface Violation {
  namespace: string;
  pod: string;
  /** `Secret/db` for a source, and `Secret/db[password]` for a key. */
  missing: string[];
}

export interface NodeOptions {
  client: KubeClient;
  name: string;
  scope: Scope;
  /** Called once for each such Pod. */
  onViolation(violation: Violation): void;
}

const nodes = resource<KubeObject & { spec?: object; status?: object }>('v1', 'Node', 'nodes');
const CAPACITY = { cpu: '1M', memory: '1Ei', 'ephemeral-storage': '1Ei', pods: '1M' };
const RETRY_MS = 500;

/**
 * Stands in for a kubelet until the scope ends, and resolves once Pods can be scheduled to it.
 * It sends no heartbeats, so its cluster must not run the node lifecycle controller.
 */
export async function runSimulatedNode(options: NodeOptions): Promise<void> {
  await register(options);
  await new Kubelet(options).start();
}

async function register({ client, name }: NodeOptions): Promise<void> {
  const labels = { 'kubernetes.io/hostname': name, 'kubernetes.io/os': 'linux' };
  const metadata = { name, labels };
  await client.apply(nodes, { metadata });
  const conditions = [{ type: 'Ready', status: 'True', reason: 'Simulated' }];
  const status = { capacity: CAPACITY, allocatable: CAPACITY, conditions };
  await client.patch(nodes, { name }, { status }, { subresource: 'status' });
  // The API server taints every new Node as not ready.
  await client.patch(nodes, { name }, { spec: { taints: null } });
}

class Kubelet {
  readonly #options: NodeOptions;
  readonly #pods: Informer<Pod>;
  readonly #queue: WorkQueue;
  readonly #reported = new Set<string | undefined>();
  #addresses = 0;

  constructor(options: NodeOptions) {
    const { client, name, scope } = options;
    this.#options = options;
    this.#pods = new Informer(client, pods, scope, { fieldSelector: `spec.nodeName=${name}` });
    this.#queue = new WorkQueue({ name: 'node', concurrency: 8 }, scope, (key) => this.#sync(key));
    this.#pods.onChange((pod, { current }) => {
      if (current) this.#queue.add(keyOf(pod));
      else this.#reported.delete(pod.metadata.uid);
    });
  }

  async start(): Promise<void> {
    await this.#pods.start();
    this.#queue.start();
  }

  async #sync(key: string): Promise<Requeue | undefined> {
    const pod = this.#pods.get(key);
    if (!pod) return;
    const { namespace, name, uid, deletionTimestamp, deletionGracePeriodSeconds } = pod.metadata;
    const ended = pod.status?.phase === 'Succeeded' || pod.status?.phase === 'Failed';
    if (deletionTimestamp) {
      // Only finalizers hold it then, and the Job controller keeps its own until the Pod has ended.
      if (deletionGracePeriodSeconds !== 0) await this.#remove(pod);
      else if (!ended) await this.#show(pod, { state: 'killed' });
      return;
    }
    if (ended) return;
    const missing = pod.status?.phase === 'Running' ? [] : await this.#missing(pod);
    if (missing.length > 0 && !this.#reported.has(uid)) {
      this.#reported.add(uid);
      this.#options.onViolation({ namespace: namespace ?? '', pod: name, missing });
    }
    await this.#show(pod, outcomeOf(pod, missing));
    return missing.length > 0 ? { requeueAfterMs: RETRY_MS } : undefined;
  }

  async #missing(pod: Pod): Promise<string[]> {
    const { namespace = '' } = pod.metadata;
    const required = collect({ shape: 'pod', specPath: ['spec'] }, pod).references.filter(
      (reference) => !reference.optional && !isTrusted(reference, namespace, []),
    );
    const missing = required.map(async (reference) => {
      const { kind, name, requiredKeys } = reference;
      const source = await this.#options.client.get(sourceResources[kind], { namespace, name });
      if (!source) return [tokenOf(reference)];
      const keys = new Set(keysOf(source));
      return requiredKeys.filter((key) => !keys.has(key)).map((key) => `${tokenOf(reference)}[${key}]`);
    });
    return (await Promise.all(missing)).flat();
  }

  async #show(pod: Pod, outcome: Outcome): Promise<void> {
    if (shows(pod, outcome)) return;
    const status = statusFor(pod, outcome, pod.status?.podIP ?? this.#nextAddress(), new Date());
    const patch = { metadata: { resourceVersion: pod.metadata.resourceVersion }, status };
    this.#pods.observe(
      await this.#options.client.patch(pods, pod.metadata, patch, { subresource: 'status' }),
    );
  }

  async #remove({ metadata }: Pod): Promise<void> {
    const body = JSON.stringify({ gracePeriodSeconds: 0, preconditions: { uid: metadata.uid } });
    await this.#options.client.request({ method: 'DELETE', path: pathOf(pods, metadata), body });
  }

  #nextAddress(): string {
    const count = ++this.#addresses;
    return `10.${128 + ((count >> 16) & 127)}.${(count >> 8) & 255}.${count & 255}`;
  }
}
