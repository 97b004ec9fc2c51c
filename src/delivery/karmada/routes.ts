import { cellConfigName } from '../../api/cell-config.ts';
import { type Blocker, Reason } from '../../api/conditions.ts';
import { CELL_NAMESPACE, Label } from '../../api/keys.ts';
import { type ConfigMap, keyOf } from '../../api/objects.ts';
import { configMaps, type KarmadaCluster } from '../../api/resources.ts';
import type { Informer } from '../../runtime/informer.ts';
import { Mirror, type Remote, type Step } from '../outlet/mirror.ts';
import type { Outlet } from '../outlet/outlet.ts';
import type { ProjectView } from '../project-view.ts';
import { planConfig } from '../published-config.ts';
import type { Bindings } from './bindings.ts';
import { cityOf, cityPolicy, cityPolicyName, configPolicy, planPolicy } from './policy.ts';
import { POLICY_NAME, type PropagationPolicy, propagationPolicies } from './resources.ts';

export interface Hub {
  readonly remote: Remote;
  readonly view: ProjectView;
  readonly outlet: Outlet;
  readonly clusters: Informer<KarmadaCluster>;
  readonly bindings: Bindings;
  notify(consumer: undefined): void;
}

/** Deciding on a policy reads every deployment, so a mass deletion must not do it for each. */
const TEARDOWN_DELAY_MS = 200;

/**
 * What tells Karmada where things go: a policy for each city of a namespace, and each member's config with
 * a policy of its own. A policy is deleted last, because the copies of an object that has none are frozen.
 */
export class Routes {
  readonly #hub: Hub;
  readonly #policies: Mirror<PropagationPolicy, PropagationPolicy>;
  readonly #configs: Mirror<ConfigMap, ConfigMap>;
  /** A member's config and its policy are named `<prefix><member>`. */
  readonly #prefix: string;

  constructor(hub: Hub) {
    const { remote, outlet, clusters, bindings } = hub;
    this.#hub = hub;
    this.#prefix = `${cellConfigName(remote.projectId)}-`;
    this.#policies = new Mirror(remote, {
      resource: propagationPolicies,
      conflict: Reason.nameConflict,
      recognise: (policy) =>
        policy.metadata.labels?.[Label.project] === remote.projectId ? policy : undefined,
      plan: (key, existing) =>
        key.startsWith(`${CELL_NAMESPACE}/`)
          ? this.#planConfigPolicy(key, existing)
          : this.#planCityPolicy(key, existing),
      changed: (_key, cause) => cause === 'problem' && hub.notify(undefined),
    });
    this.#configs = new Mirror(remote, {
      resource: configMaps,
      namespace: CELL_NAMESPACE,
      conflict: Reason.nameConflict,
      recognise: (config) => (config.metadata.name.startsWith(this.#prefix) ? config : undefined),
      plan: (key, existing) => planConfig(hub.view, key, this.#member(key), existing),
      changed: (key) => this.#policies.queue.add(key),
    });
    clusters.onChange(({ metadata }) =>
      this.#configs.queue.add(`${CELL_NAMESPACE}/${this.#prefix}${metadata.name}`),
    );
    outlet.deployments.cache.onChange(({ metadata: { namespace } }, { current, previous }) => {
      const [left, entered] = [previous, current].map((copy) => copy?.metadata.labels?.[Label.city]);
      const keyFor = (city: string): string => `${namespace}/${cityPolicyName(city)}`;
      if (entered && cityOf(this.#policies.cache.get(keyFor(entered))) !== entered)
        this.#policies.queue.add(keyFor(entered));
      if (left && left !== entered) this.#policies.queue.addAfter(keyFor(left), TEARDOWN_DELAY_MS);
    });
    bindings.cache.onChange(({ metadata }, { current }) => {
      const policy = metadata.annotations?.[POLICY_NAME];
      if (policy && !current)
        this.#policies.queue.addAfter(`${metadata.namespace}/${policy}`, TEARDOWN_DELAY_MS);
    });
  }

  get mirrors(): Pick<
    Mirror<PropagationPolicy, PropagationPolicy> | Mirror<ConfigMap, ConfigMap>,
    'cache' | 'queue'
  >[] {
    return [this.#policies, this.#configs];
  }

  /** Why a city's deployments in a hub namespace go nowhere, if so. */
  problem(namespace: string, city: string): Blocker | undefined {
    const key = `${namespace}/${cityPolicyName(city)}`;
    const routed = cityOf(this.#policies.cache.get(key)) ?? city;
    if (routed === city) return this.#policies.problem(key);
    return {
      reason: Reason.nameConflict,
      message: `cities "${routed}" and "${city}" would share one PropagationPolicy; spell them alike`,
    };
  }

  #member(key: string): KarmadaCluster | undefined {
    return this.#hub.clusters.get(`/${key.slice(`${CELL_NAMESPACE}/${this.#prefix}`.length)}`);
  }

  #planConfigPolicy(key: string, existing: PropagationPolicy | undefined): Step<PropagationPolicy> {
    const config = this.#configs.cache.get(key);
    if (!config) return { delete: true };
    const { name } = config.metadata;
    return planPolicy(
      key,
      this.#hub.remote.projectId,
      configPolicy(name, name.slice(this.#prefix.length)),
      existing,
    );
  }

  #planCityPolicy(key: string, existing: PropagationPolicy | undefined): Step<PropagationPolicy> {
    const { outlet, bindings, remote } = this.#hub;
    const cities = new Set<string>();
    for (const { metadata } of outlet.deployments.cache.values()) {
      const city = metadata.labels?.[Label.city];
      if (city && keyOf({ metadata: { ...metadata, name: cityPolicyName(city) } }) === key) cities.add(city);
    }
    const routed = cityOf(existing);
    const [city] = routed && cities.has(routed) ? [routed] : cities;
    if (city) return planPolicy(key, remote.projectId, cityPolicy(city), existing);
    return bindings.cache.byIndex('policy', key).length > 0 ? { keep: true } : { delete: true };
  }
}
