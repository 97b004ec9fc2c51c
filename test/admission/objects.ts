import type { WorkloadKind } from '../../src/references/kinds.ts';

const labels = { app: 'web' };

/** A PodSpec whose one container takes these Secrets and ConfigMaps through `envFrom`. */
export function podSpec(secrets: string[] = [], configMaps: string[] = []) {
  const envFrom = [
    ...secrets.map((name) => ({ secretRef: { name } })),
    ...configMaps.map((name) => ({ configMapRef: { name } })),
  ];
  return { containers: [{ name: 'app', image: 'registry.example/app:1', envFrom }] };
}

export function deployment(namespace: string, spec: object, metadata: object = {}) {
  return {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: { namespace, name: 'web', ...metadata },
    spec: { selector: { matchLabels: labels }, template: { metadata: { labels }, spec } },
  };
}

export function collectionOf({ group, version = 'v1', kind, plural }: WorkloadKind) {
  return { apiVersion: group ? `${group}/${version}` : version, kind, plural };
}

/** The smallest valid object of any kind that holds a PodSpec. */
export function objectOf(kind: WorkloadKind, namespace: string, spec: object, metadata: object = {}) {
  const ends = kind.group === 'batch';
  const selector = { matchLabels: labels };
  const beside: Record<string, object> = {
    ReplicationController: { selector: labels },
    ReplicaSet: { selector },
    Deployment: { selector },
    StatefulSet: { selector },
    DaemonSet: { selector },
    CronJob: { schedule: '* * * * *' },
  };
  const [innermost = 'spec', ...outer] = kind.specPath.toReversed();
  const template = { metadata: { labels }, [innermost]: ends ? { ...spec, restartPolicy: 'Never' } : spec };
  const body = outer.reduce((inner, field) => ({ [field]: inner }), template);
  return {
    ...body,
    ...(beside[kind.kind] && { spec: { ...body.spec, ...beside[kind.kind] } }),
    apiVersion: collectionOf(kind).apiVersion,
    kind: kind.kind,
    metadata: { namespace, name: 'web', ...metadata },
  };
}

/** A CRD that keeps whatever it is given. */
export function schemalessDefinition(
  { group, kind, plural }: Pick<WorkloadKind, 'group' | 'kind' | 'plural'>,
  scope = 'Namespaced',
  version = 'v1',
) {
  const schema = { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };
  return {
    metadata: { name: `${plural}.${group}` },
    spec: {
      group,
      scope,
      names: { kind, plural },
      versions: [{ name: version, served: true, storage: true, schema }],
    },
  };
}

export const definitions = {
  apiVersion: 'apiextensions.k8s.io/v1',
  kind: 'CustomResourceDefinition',
  plural: 'customresourcedefinitions',
};

/** What the API server would send for a write, less the fields that refgate does not read. */
export function reviewOf(object, { username = 'alice', old = undefined as unknown, ...userInfo } = {}) {
  const [version, group = ''] = object.apiVersion.split('/').reverse();
  return {
    apiVersion: 'admission.k8s.io/v1',
    kind: 'AdmissionReview',
    request: {
      uid: '00000000-0000-4000-8000-000000000000',
      kind: { group, version, kind: object.kind },
      operation: old ? 'UPDATE' : 'CREATE',
      namespace: object.metadata?.namespace,
      name: object.metadata?.name,
      userInfo: { username, groups: ['system:authenticated'], ...userInfo },
      object,
      oldObject: old ?? null,
    },
  };
}

/** The WorkloadDeployment that a user could write in place of a Workload. */
export function deploymentOf({ apiVersion, metadata, spec }, cityCode = 'DFW') {
  return {
    apiVersion,
    kind: 'WorkloadDeployment',
    metadata,
    spec: {
      workloadRef: { name: metadata.name, uid: 'none' },
      placementName: 'main',
      cityCode,
      template: spec.template,
      scaleSettings: { minReplicas: 1 },
    },
  };
}

/** A copy with the value at each field path replaced. Undefined removes it. */
export function edited(object, changes: Record<string, unknown>) {
  const copy = structuredClone(object);
  for (const [path, value] of Object.entries(changes)) {
    const steps = [...path.matchAll(/\[([^\]]*)\]|[^.[]+/g)].map(([name, key]) => key ?? name);
    const last = steps.pop() as string;
    let holder = copy;
    for (const step of steps) {
      holder[step] ??= {};
      holder = holder[step];
    }
    if (value === undefined) delete holder[last];
    else holder[last] = structuredClone(value);
  }
  return copy;
}
