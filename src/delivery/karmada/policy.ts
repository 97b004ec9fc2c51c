import { sameJson } from '../../api/canonical.ts';
import { Label } from '../../api/keys.ts';
import { configMaps, workloadDeployments } from '../../api/resources.ts';
import type { Step } from '../outlet/mirror.ts';
import type { PropagationPolicy } from './resources.ts';

type PolicySpec = PropagationPolicy['spec'];

export function cityPolicyName(city: string): string {
  return `city-${city.toLowerCase().replace(/[^a-z0-9]/g, '-')}`;
}

/**
 * Selects WorkloadDeployments alone. Karmada lets just one policy claim an object, so a Secret that two
 * cities' policies selected would reach only one of them. As a dependency, it follows each of its users.
 */
export function cityPolicy(city: string): PolicySpec {
  const labelSelector = { matchLabels: { [Label.city]: city } };
  const { apiVersion, kind } = workloadDeployments;
  return {
    resourceSelectors: [{ apiVersion, kind, labelSelector }],
    propagateDeps: true,
    placement: { clusterAffinity: { labelSelector } },
  };
}

export function cityOf(policy: PropagationPolicy | undefined): string | undefined {
  return policy?.spec.resourceSelectors[0]?.labelSelector?.matchLabels?.[Label.city];
}

/** Sends a cell its config. An empty `clusterNames` would mean every cluster, so it always names one. */
export function configPolicy(configMap: string, cluster: string): PolicySpec {
  const { apiVersion, kind } = configMaps;
  return {
    resourceSelectors: [{ apiVersion, kind, name: configMap }],
    placement: { clusterAffinity: { clusterNames: [cluster] } },
  };
}

export function planPolicy(
  key: string,
  projectId: string,
  spec: PolicySpec,
  existing: PropagationPolicy | undefined,
): Step<PropagationPolicy> {
  // Karmada's webhook fills in defaults, which are no difference.
  const essence = ({ resourceSelectors, propagateDeps = false, placement }: PolicySpec): unknown => [
    resourceSelectors.map(({ apiVersion, kind, name, labelSelector }) => ({
      apiVersion,
      kind,
      name,
      labelSelector,
    })),
    propagateDeps,
    placement.clusterAffinity,
  ];
  if (existing && sameJson(essence(existing.spec), essence(spec))) return { keep: true };
  const [namespace, name = ''] = key.split('/');
  const labels = { ...existing?.metadata.labels, [Label.project]: projectId };
  return {
    write: { metadata: { namespace, name, labels, annotations: existing?.metadata.annotations }, spec },
  };
}
