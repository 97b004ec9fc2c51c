import { type Config, ownUsernames } from '../api/config/config.ts';
import { REGISTRATION_NAME, type Registration, WEBHOOK_SERVICE } from '../api/installation.ts';
import { Label } from '../api/keys.ts';
import { kindsOf, type WorkloadKind } from '../references/kinds.ts';
import { allOf, anyOf, isChange, isUser, MAY_LIST_BOTH, mentionsRefgate, not } from './conditions.ts';
import { skippedNamespaces, systemUsernames } from './exemptions.ts';

export const TIMEOUT_SECONDS = 10;

/** The path tells the namespace's mode, so the webhook and the API server cannot disagree about it. */
export const WebhookPath = {
  workload: '/validate-compute-datumapis-com-v1alpha-workload',
  deployment: '/validate-compute-datumapis-com-v1alpha-workloaddeployment',
  enforce: '/validate-references',
  warn: '/warn-references',
} as const;

interface Entry {
  name: string;
  path: string;
  kinds: WorkloadKind[];
  condition: { name: string; expression: string };
  failurePolicy: 'Fail' | 'Ignore';
  namespaceSelector?: object;
}

/** The ValidatingWebhookConfiguration, without a `caBundle`. */
export function webhookConfiguration(config: Config): Registration {
  return {
    apiVersion: 'admissionregistration.k8s.io/v1',
    kind: 'ValidatingWebhookConfiguration',
    metadata: { name: REGISTRATION_NAME },
    webhooks: [...ownEntries(config), ...nativeEntries(config)].map(
      ({ name, path, kinds, condition, ...rest }) => ({
        name,
        admissionReviewVersions: ['v1'],
        clientConfig: { service: { name: WEBHOOK_SERVICE, namespace: config.namespace, port: 443, path } },
        sideEffects: 'None',
        timeoutSeconds: TIMEOUT_SECONDS,
        ...rest,
        rules: rulesOf(kinds),
        matchConditions: [condition],
      }),
    ),
  };
}

/** Workloads and WorkloadDeployments are checked in every namespace, whatever its mode. */
function ownEntries(config: Config): Entry[] {
  const own = kindsOf(config).all.filter(({ shape }) => shape === 'instance');
  return own.map((kind) => ({
    name: `v${kind.kind.toLowerCase()}.kb.io`,
    path: kind.kind === 'Workload' ? WebhookPath.workload : WebhookPath.deployment,
    kinds: [kind],
    failurePolicy: 'Fail',
    condition: {
      name: 'changed-by-a-user',
      expression: allOf(not(isUser(ownUsernames(config))), isChange([kind])),
    },
  }));
}

function nativeEntries(config: Config): Entry[] {
  const kinds = kindsOf(config).all.filter(({ shape }) => shape === 'pod');
  const inMode = (operator: string, values: string[]): object => ({
    matchExpressions: [
      { key: 'kubernetes.io/metadata.name', operator: 'NotIn', values: skippedNamespaces(config) },
      { key: Label.mode, operator, values },
    ],
  });
  // A misspelt mode enforces.
  const enforcing = { kinds, path: WebhookPath.enforce, namespaceSelector: inMode('NotIn', ['warn', 'off']) };
  const byUser = [not(isUser(systemUsernames(config))), isChange(kinds)];
  const privileged =
    config.trustedUsers.length > 0 ? anyOf(isUser(config.trustedUsers), MAY_LIST_BOTH) : MAY_LIST_BOTH;
  const annotated = mentionsRefgate(kinds);
  return [
    {
      name: 'references.refgate.dev',
      ...enforcing,
      failurePolicy: 'Fail',
      condition: { name: 'changed-by-a-limited-user', expression: allOf(...byUser, not(privileged)) },
    },
    // Those who need no access check still hear of a misspelt annotation, but never depend on refgate.
    {
      name: 'annotations.refgate.dev',
      ...enforcing,
      failurePolicy: 'Ignore',
      condition: {
        name: 'annotated-by-a-privileged-user',
        expression: allOf(annotated, ...byUser, privileged),
      },
    },
    {
      name: 'warnings.refgate.dev',
      kinds,
      path: WebhookPath.warn,
      namespaceSelector: inMode('In', ['warn']),
      failurePolicy: 'Ignore',
      condition: {
        name: 'changed-by-a-user',
        expression: allOf(...byUser, anyOf(annotated, not(privileged))),
      },
    },
  ];
}

function rulesOf(kinds: readonly WorkloadKind[]): object[] {
  return [...new Set(kinds.map(({ group }) => group))].map((group) => ({
    apiGroups: [group],
    apiVersions: ['*'],
    operations: ['CREATE', 'UPDATE'],
    resources: kinds.filter((kind) => kind.group === group).flatMap(resourcesOf),
  }));
}

function resourcesOf({ group, plural, version, delivery }: WorkloadKind): string[] {
  if (group === '' && plural === 'pods') return [plural, 'pods/ephemeralcontainers'];
  // Unlike a CRD's, the status endpoint of a built-in kind can also change annotations.
  return delivery === 'data' && version !== undefined ? [plural, `${plural}/status`] : [plural];
}
