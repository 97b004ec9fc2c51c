import { type Blocker, Reason } from '../../api/conditions.ts';
import { Annotation, Label } from '../../api/keys.ts';
import {
  type ConfigMap,
  controllerOf,
  type KubeEvent,
  type KubeObject,
  keyOf,
  optedIn,
  type Service,
  type StatefulSet,
} from '../../api/objects.ts';
import { errorRecord, type Roster, resolvedRecord, rosterRecord } from '../../api/records.ts';
import { configMaps, pods, services, statefulSets, workloadDeployments } from '../../api/resources.ts';
import { currentResolution, revisionOf } from '../../api/revision.ts';
import type { WorkloadDeployment } from '../../api/workload-deployment.ts';
import { hasCode } from '../../kube/errors.ts';
import type { Informer } from '../../runtime/informer.ts';
import type { CellContext } from '../deployments.ts';
import { podNeeds } from '../needs.ts';
import type { Replicas } from '../replicas/replica.ts';
import { type Runtime, replicasFor, type Standing } from '../runtime.ts';
import { creationBlocker, type FailedCreate, watchFailedCreates } from './failed-creates.ts';
import {
  type Autoscaler,
  autoscalerOf,
  autoscalers,
  haveSameDisks,
  type NetworkPolicy,
  networkPolicies,
  networkPolicyOf,
  ROSTER_FILE,
  rosterMapOf,
  serviceOf,
  statefulSetOf,
} from './objects.ts';
import { Owned } from './owned.ts';
import { rosterNameOf } from './pod-template.ts';
import { isObserved, stuckPods } from './rollout.ts';
import { unsupportedIn } from './unsupported.ts';

/** Why the objects were not written. `retry` is for causes whose end no watch would show. */
interface Refusal {
  blocker: Blocker;
  retry?: boolean;
}

/** One object to write, and what has its name now. */
interface Step {
  owned: Owned<KubeObject>;
  wanted: KubeObject;
  live: KubeObject | undefined;
}

const DISKS_CHANGED: Blocker = {
  reason: Reason.unsupported,
  message:
    'spec.template.spec.volumes: disks cannot be added, changed or removed once they run; revert them, or rename the placement to start on new disks',
};

/** Runs each WorkloadDeployment as a StatefulSet. */
export class Runner implements Runtime {
  readonly replicas: Replicas;
  readonly #context: CellContext;
  readonly #sets: Owned<StatefulSet>;
  readonly #services: Owned<Service>;
  readonly #policies: Owned<NetworkPolicy>;
  readonly #autoscalers: Owned<Autoscaler>;
  readonly #rosters: Owned<ConfigMap>;
  readonly #failedCreates: Informer<KubeEvent, FailedCreate>;

  constructor(context: CellContext, replicas: Replicas) {
    this.replicas = replicas;
    this.#context = context;
    this.#sets = new Owned(context, statefulSets, ({ spec }) => ({ ...spec, replicas: undefined }));
    this.#services = new Owned(context, services, ({ spec }) => {
      const { clusterIPs: _ips, ipFamilies: _families, ipFamilyPolicy: _policy, ...chosen } = spec ?? {};
      return chosen;
    });
    this.#policies = new Owned(context, networkPolicies, ({ spec }) => spec);
    this.#autoscalers = new Owned(context, autoscalers, ({ spec }) => spec);
    this.#rosters = new Owned(context, configMaps, ({ data, binaryData }) => [data, binaryData]);
    this.#failedCreates = watchFailedCreates(context);
  }

  async start(wake: (key: string) => void): Promise<void> {
    const caches = [this.#sets, this.#services, this.#policies, this.#autoscalers, this.#rosters].map(
      ({ cache }) => cache,
    );
    for (const cache of caches) {
      cache.onChange(({ metadata }: KubeObject, { previous }: { previous?: KubeObject }) => {
        const name = previous?.metadata.labels?.[Label.deploymentName];
        if (name) wake(keyOf({ metadata: { namespace: metadata.namespace, name } }));
      });
    }
    this.#failedCreates.onChange(({ setKey }) => wake(setKey));
    await Promise.all([...caches, this.#failedCreates].map((cache) => cache.start()));
  }

  async run(deployment: WorkloadDeployment): Promise<Standing> {
    const refusal = this.#precheck(deployment) ?? (await this.#write(deployment).catch(refusalOf));
    const cached = this.#sets.cache.get(keyOf(deployment));
    const set = cached && isOwnedBy(deployment, cached) ? cached : undefined;
    const replicas = this.replicas.of(deployment);
    const isCurrent = set?.spec?.template.metadata?.labels?.[Label.revision] === revisionOf(deployment);
    if (set && isCurrent && !refusal) {
      const stuck = stuckPods(set, replicas, errorRecord.read(deployment) !== undefined);
      await Promise.all(stuck.map(({ metadata }) => this.#context.client.delete(pods, metadata)));
    }
    const failures = this.#failedCreates.byIndex('set', set?.metadata.uid ?? '');
    return {
      desiredReplicas: replicasFor(deployment.spec.scaleSettings, set?.spec?.replicas),
      blocker: refusal?.blocker ?? (set && creationBlocker(set, replicas, failures)),
      retry: refusal?.retry,
      outdatedNeeds: isCurrent ? [] : podNeeds(set?.spec?.template.spec),
      settled: !set || isObserved(set),
      pristine: isCurrent && set?.metadata.generation === 1,
    };
  }

  #precheck(deployment: WorkloadDeployment): Refusal | undefined {
    const blocker = unsupportedIn(deployment, this.#context.settings.cell);
    if (blocker) return { blocker };
    const hashed =
      optedIn(deployment, Annotation.rollOnChange) ||
      optedIn(deployment, Annotation.protectSources) ||
      resolvedRecord.read(deployment)?.configHash !== undefined;
    // Rolling now, and again when the hash arrives, would restart every Pod twice.
    if (hashed && !currentResolution(deployment))
      return {
        blocker: errorRecord.read(deployment) ?? {
          reason: Reason.resolving,
          message: 'the project has not yet hashed the data of this template',
        },
      };
    return undefined;
  }

  /** Writes nothing unless every name is free, and the StatefulSet last, so that no Pod starts without the rest. */
  async #write(deployment: WorkloadDeployment): Promise<Refusal | undefined> {
    const { metadata } = deployment;
    const rostered = optedIn(deployment, Annotation.roster);
    const roster = rostered ? this.#rosterOf(deployment) : undefined;
    if (rostered && !roster) return { blocker: awaitingRoster(deployment) };
    const rosterAt = { namespace: metadata.namespace, name: rosterNameOf(deployment) };
    const parts = [
      { owned: this.#rosters, at: rosterAt, wanted: roster && rosterMapOf(deployment, roster) },
      { owned: this.#policies, at: metadata, wanted: networkPolicyOf(deployment) },
      { owned: this.#autoscalers, at: metadata, wanted: autoscalerOf(deployment) },
      { owned: this.#services, at: metadata, wanted: serviceOf(deployment) },
    ] as { owned: Owned<KubeObject>; at: KubeObject['metadata']; wanted?: KubeObject }[];
    const [liveSet, ...steps] = await Promise.all([
      this.#sets.find(metadata),
      ...parts.flatMap(({ owned, wanted }) =>
        wanted ? [owned.find(wanted.metadata).then((live): Step => ({ owned, wanted, live }))] : [],
      ),
    ]);
    const foreign = [liveSet, ...steps.map(({ live }) => live)].find(
      (live) => live && !isOwnedBy(deployment, live),
    );
    if (foreign) return { blocker: conflictWith(foreign, deployment), retry: true };
    const set = statefulSetOf(deployment, this.#context.settings, liveSet);
    if (liveSet && !haveSameDisks(liveSet, set)) return { blocker: DISKS_CHANGED };

    await Promise.all(steps.map(({ owned, wanted, live }) => owned.write(wanted, live)));
    await this.#sets.write(set, liveSet, liveSet?.spec?.replicas !== set.spec?.replicas);
    for (const { owned, at, wanted } of parts) {
      if (!wanted)
        await owned.remove({ namespace: at.namespace, name: at.name }, (live) => isOwnedBy(deployment, live));
    }
    return undefined;
  }

  /** The newer of the deployment's roster and the one that its Pods already have. */
  #rosterOf(deployment: WorkloadDeployment): Roster | undefined {
    const { namespace } = deployment.metadata;
    const live = this.#rosters.cache.get(keyOf({ metadata: { namespace, name: rosterNameOf(deployment) } }));
    const text =
      live && isOwnedBy(deployment, live) && this.#rosters.isIntact(live) && live.data?.[ROSTER_FILE];
    const mounted = text ? (JSON.parse(text) as Roster) : undefined;
    const sent = rosterRecord.read(deployment);
    return sent && !(mounted && sent.epoch < mounted.epoch) ? sent : mounted;
  }
}

function isOwnedBy(deployment: WorkloadDeployment, object: KubeObject): boolean {
  return controllerOf(object)?.uid === deployment.metadata.uid;
}

function conflictWith(foreign: KubeObject, { metadata }: WorkloadDeployment): Blocker {
  const owner = controllerOf(foreign);
  const what = `${foreign.kind} ${foreign.metadata.name} in namespace ${metadata.namespace}`;
  return owner?.kind === workloadDeployments.kind && owner.name === metadata.name
    ? { reason: Reason.provisioning, message: `waiting for ${what} of a deleted deployment to go` }
    : {
        reason: Reason.nameConflict,
        message: `${what} belongs to something else; remove it, or rename the placement`,
      };
}

function awaitingRoster(deployment: WorkloadDeployment): Blocker {
  const message = rosterRecord.isMalformed(deployment)
    ? `the annotation ${rosterRecord.key} is malformed`
    : 'waiting for the project to send the roster';
  return { reason: Reason.provisioning, message };
}

/** The cell's own validation, quota or policy said no. Any other error is simply tried again. */
function refusalOf(error: unknown): Refusal {
  if (!hasCode(error, 400, 403, 422)) throw error;
  const reason = error.code === 403 ? Reason.instanceFailing : Reason.unsupported;
  return { blocker: { reason, message: `the cell refused it: ${error.message}` }, retry: true };
}
