import { Annotation, Label } from '../../api/keys.ts';
import {
  type ConfigMap,
  type KubeObject,
  keyOf,
  optedIn,
  type Service,
  type StatefulSet,
} from '../../api/objects.ts';
import { type Roster, rosterRecord } from '../../api/records.ts';
import { configMaps, services, statefulSets } from '../../api/resources.ts';
import type { WorkloadDeployment } from '../../api/workload-deployment.ts';
import type { CellContext } from '../deployments.ts';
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
import { awaitingRoster, conflictWith, DISKS_CHANGED, type Refusal } from './refusals.ts';

/** The writes for one of the objects that go with a StatefulSet. */
interface Plan {
  foreign?: KubeObject;
  before?(): Promise<void>;
  after?(): Promise<void>;
}

/** Keeps a deployment's StatefulSet, and the objects that go with it, as they should be. */
export class Keeper {
  readonly #context: CellContext;
  readonly #sets: Owned<StatefulSet>;
  readonly #services: Owned<Service>;
  readonly #policies: Owned<NetworkPolicy>;
  readonly #autoscalers: Owned<Autoscaler>;
  readonly #rosters: Owned<ConfigMap>;

  constructor(context: CellContext) {
    this.#context = context;
    this.#sets = new Owned(context, statefulSets, ({ spec }) => ({ ...spec, replicas: undefined }));
    this.#services = new Owned(context, services, ({ spec }) => {
      const { clusterIPs: _ips, ipFamilies: _families, ipFamilyPolicy: _policy, ...chosen } = spec ?? {};
      return chosen;
    });
    this.#policies = new Owned(context, networkPolicies, ({ spec }) => spec);
    this.#autoscalers = new Owned(context, autoscalers, ({ spec }) => spec);
    this.#rosters = new Owned(context, configMaps, ({ data, binaryData }) => [data, binaryData]);
  }

  /** `wake` hears of the deployment whose object has changed or gone. */
  async start(wake: (key: string) => void): Promise<void> {
    const onChange = (
      { metadata: { namespace } }: KubeObject,
      { previous }: { previous?: KubeObject },
    ): void => {
      const name = previous?.metadata.labels?.[Label.deploymentName];
      if (name) wake(keyOf({ metadata: { namespace, name } }));
    };
    const kinds = [this.#sets, this.#services, this.#policies, this.#autoscalers, this.#rosters];
    for (const { cache } of kinds) cache.onChange(onChange);
    await Promise.all(kinds.map(({ cache }) => cache.start()));
  }

  setOf(deployment: WorkloadDeployment): StatefulSet | undefined {
    return this.#sets.get(deployment, deployment.metadata.name);
  }

  /** Writes nothing unless every name is free. No Pod is ever without the objects that its template counts on. */
  async keep(deployment: WorkloadDeployment): Promise<Refusal | undefined> {
    const { name } = deployment.metadata;
    const rostered = optedIn(deployment, Annotation.roster);
    const roster = rostered ? this.#rosterOf(deployment) : undefined;
    if (rostered && !roster) return awaitingRoster(deployment);
    const [slot, ...plans] = await Promise.all([
      this.#sets.find(deployment, name),
      plan(this.#rosters, deployment, rosterNameOf(deployment), roster && rosterMapOf(deployment, roster)),
      plan(this.#policies, deployment, name, networkPolicyOf(deployment)),
      plan(this.#autoscalers, deployment, name, autoscalerOf(deployment)),
      plan(this.#services, deployment, name, serviceOf(deployment)),
    ]);
    const foreign = slot.foreign ?? plans.find((step) => step.foreign)?.foreign;
    if (foreign) return conflictWith(foreign, deployment);
    const { live } = slot;
    const set = statefulSetOf(deployment, this.#context.settings, live);
    if (live && !haveSameDisks(live, set)) return DISKS_CHANGED;

    await Promise.all(plans.map(({ before }) => before?.()));
    await this.#sets.write(set, live, live?.spec?.replicas !== set.spec?.replicas);
    await Promise.all(plans.map(({ after }) => after?.()));
    return undefined;
  }

  /** The newer of the deployment's roster and the one that its Pods already have. */
  #rosterOf(deployment: WorkloadDeployment): Roster | undefined {
    const live = this.#rosters.get(deployment, rosterNameOf(deployment));
    const text = live && this.#rosters.isIntact(live) && live.data?.[ROSTER_FILE];
    const mounted = text ? (JSON.parse(text) as Roster) : undefined;
    const sent = rosterRecord.read(deployment);
    return sent && !(mounted && sent.epoch < mounted.epoch) ? sent : mounted;
  }
}

/** Without `wanted`, the object called `name` goes. */
async function plan<T extends KubeObject>(
  owned: Owned<T>,
  deployment: WorkloadDeployment,
  name: string,
  wanted: T | undefined,
): Promise<Plan> {
  if (!wanted) return { after: () => owned.remove(deployment, name) };
  const { live, foreign } = await owned.find(deployment, wanted.metadata.name);
  return { foreign, before: () => owned.write(wanted, live) };
}
