import { readFileSync } from 'node:fs';
import { load } from 'js-yaml';
import { sameJson } from '../../src/api/canonical.ts';
import { Label } from '../../src/api/keys.ts';
import { type KubeObject, keyOf } from '../../src/api/objects.ts';
import { expectedRecord, resolvedRecord } from '../../src/api/records.ts';
import {
  configMaps,
  karmadaClusters,
  resource,
  secrets,
  workloadDeployments,
} from '../../src/api/resources.ts';
import { revisionOf } from '../../src/api/revision.ts';
import { selects } from '../../src/api/selectors.ts';
import { POLICY_NAME, propagationPolicies, resourceBindings } from '../../src/delivery/karmada/resources.ts';
import type { KubeClient } from '../../src/kube/client.ts';
import { pause } from '../../src/runtime/scope.ts';
import { eventually } from '../support/eventually.ts';
import { sharedData } from '../support/shared-data.ts';

const crds = resource('apiextensions.k8s.io/v1', 'CustomResourceDefinition', 'customresourcedefinitions');
const STAND_IN = { 'test.refgate.dev/stand-in': 'true' };

export const bindingName = (kind: string, name: string) => `${name}-${kind.toLowerCase()}`;

/** Karmada's schemas, and two Clusters. A real hub serves those from an aggregated API, which has no CRD. */
export async function installSchemas(hub: KubeClient): Promise<void> {
  const files = [
    'policy.karmada.io_propagationpolicies',
    'work.karmada.io_resourcebindings',
    'config.karmada.io_resourceinterpretercustomizations',
  ];
  for (const file of files)
    await hub.create(
      crds,
      load(readFileSync(sharedData('karmada-crds', `${file}.yaml`), 'utf8')) as KubeObject,
    );
  const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };
  await hub.apply(crds, {
    metadata: { name: 'clusters.cluster.karmada.io' },
    spec: {
      group: 'cluster.karmada.io',
      scope: 'Cluster',
      names: { kind: 'Cluster', plural: 'clusters' },
      versions: [{ name: 'v1alpha1', served: true, storage: true, schema }],
    },
  });
  for (const city of ['DFW', 'IAD']) {
    const status = { conditions: [{ type: 'Ready', status: 'True' }] };
    await eventually(() =>
      hub.apply(karmadaClusters, {
        metadata: { name: city.toLowerCase(), labels: { [Label.city]: city } },
        status,
      }),
    );
  }
}

/**
 * Stands in for Karmada's controllers, as far as the hub shows them: it binds each deployment to the
 * clusters of its policy, and each dependency to those of its users. Every member reports one ready instance.
 */
export async function runStandIn(hub: KubeClient, signal: AbortSignal): Promise<void> {
  while (!signal.aborted) {
    await bindAll(hub).catch(() => {});
    await pause(100, signal);
  }
}

async function bindAll(hub: KubeClient): Promise<void> {
  const ours = { labelSelector: Label.project };
  const [members, policies, deployments, bindings, ...sources] = await Promise.all([
    hub.list(karmadaClusters),
    hub.list(propagationPolicies),
    hub.list(workloadDeployments),
    hub.list(resourceBindings),
    hub.list(configMaps, { ...ours, metadataOnly: true }),
    hub.list(secrets, { ...ours, metadataOnly: true }),
  ]);
  const wanted = new Map<
    string,
    { resource: object; policy?: string; statuses: Map<string, object | undefined> }
  >();
  const bind = (namespace: string | undefined, kind: string, name: string, policy?: string) => {
    const key = `${namespace}/${bindingName(kind, name)}`;
    const binding = wanted.get(key) ?? {
      resource: { apiVersion: 'v1', kind, namespace, name },
      policy,
      statuses: new Map(),
    };
    wanted.set(key, binding);
    return binding.statuses;
  };
  for (const deployment of deployments) {
    const { namespace, name, labels } = deployment.metadata;
    const policy = policies.find(
      ({ metadata, spec }) =>
        metadata.namespace === namespace && selects(spec.resourceSelectors[0]?.labelSelector, labels),
    );
    if (!policy) continue;
    const report = {
      revision: revisionOf(deployment),
      replicas: 1,
      readyReplicas: 1,
      updatedReplicas: 1,
      instances: [],
      inUse: [],
    };
    const tokens = policy.spec.propagateDeps
      ? [...(expectedRecord.read(deployment) ?? []), ...(resolvedRecord.read(deployment)?.retained ?? [])]
      : [];
    for (const { metadata: member } of members.filter(({ metadata }) =>
      selects(policy.spec.placement.clusterAffinity?.labelSelector, metadata.labels),
    )) {
      bind(namespace, 'WorkloadDeployment', name, policy.metadata.name).set(member.name, { report });
      for (const [kind = '', source = ''] of tokens.map((token) => token.split('/'))) {
        if (sources[kind === 'Secret' ? 1 : 0]?.some((copy) => keyOf(copy) === `${namespace}/${source}`))
          bind(namespace, kind, source).set(member.name, undefined);
      }
    }
  }
  const existing = new Map(bindings.map((binding) => [keyOf(binding), binding]));
  const stale = bindings.filter(
    (binding) => !wanted.has(keyOf(binding)) && selects({ matchLabels: STAND_IN }, binding.metadata.labels),
  );
  await Promise.allSettled([
    ...stale.map(({ metadata }) => hub.delete(resourceBindings, metadata)),
    ...[...wanted].map(async ([key, { resource: bound, policy, statuses }]) => {
      const [namespace, name = ''] = key.split('/');
      const aggregatedStatus = [...statuses.keys()]
        .sort()
        .map((clusterName) => ({ clusterName, applied: true, status: statuses.get(clusterName) }));
      if (sameJson(existing.get(key)?.status?.aggregatedStatus, aggregatedStatus)) return;
      const metadata = { namespace, name, labels: STAND_IN, annotations: { [POLICY_NAME]: policy } };
      await hub.apply(resourceBindings, { metadata, spec: { resource: bound } });
      await hub.patch(
        resourceBindings,
        metadata,
        { status: { aggregatedStatus } },
        { subresource: 'status' },
      );
    }),
  ]);
}
