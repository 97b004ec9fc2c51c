import { posix } from 'node:path';
import { fingerprint } from '../api/canonical.ts';
import type { Config, RoleName } from '../api/config/config.ts';
import { CERTIFICATE_SECRET, DEPLOYMENT_NAME } from '../api/installation.ts';
import { version } from '../api/version.ts';
import type { Manifest } from './manifest.ts';

export interface Plan {
  readonly roles: readonly RoleName[];
  readonly config: Config;
  /** The file that `config` was read from. Without one, a cell takes its settings from its project. */
  readonly configText?: string;
  readonly image?: string;
}

export const POD_LABELS = { 'app.kubernetes.io/name': 'refgate' };

const CONFIG_MAP = 'refgate-config';
const CONFIG_FILE = '/etc/refgate/config/config.yaml';
const PROBES_PORT = 8080;
/** The image's `node` user. */
const USER_ID = 1000;

export function settingsConfigMap({ config, configText }: Plan): Manifest[] {
  if (configText === undefined) return [];
  const metadata = { name: CONFIG_MAP, namespace: config.namespace };
  return [
    { apiVersion: 'v1', kind: 'ConfigMap', metadata, data: { [posix.basename(CONFIG_FILE)]: configText } },
  ];
}

export function deployment(plan: Plan): Manifest {
  const { config, configText } = plan;
  const mounts = mountsOf(plan);
  return {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: { name: DEPLOYMENT_NAME, namespace: config.namespace, labels: POD_LABELS },
    spec: {
      replicas: 2,
      strategy: { rollingUpdate: { maxSurge: 1, maxUnavailable: 0 } },
      selector: { matchLabels: POD_LABELS },
      template: {
        metadata: {
          labels: POD_LABELS,
          // The config is read once, so a change must roll the Pods.
          ...(configText !== undefined && { annotations: { 'refgate.dev/config': fingerprint(configText) } }),
        },
        spec: {
          serviceAccountName: config.serviceAccount,
          enableServiceLinks: false,
          nodeSelector: { 'kubernetes.io/os': 'linux' },
          securityContext: {
            runAsNonRoot: true,
            runAsUser: USER_ID,
            runAsGroup: USER_ID,
            seccompProfile: { type: 'RuntimeDefault' },
          },
          topologySpreadConstraints: ['kubernetes.io/hostname', 'topology.kubernetes.io/zone'].map(
            (topologyKey) => ({
              topologyKey,
              maxSkew: 1,
              whenUnsatisfiable: 'ScheduleAnyway',
              labelSelector: { matchLabels: POD_LABELS },
            }),
          ),
          containers: [container(plan, mounts)],
          ...(mounts.length > 0 && { volumes: mounts.map(({ name, source }) => ({ name, ...source })) }),
        },
      },
    },
  };
}

function container(
  { roles, config, configText, image = `refgate:${version()}` }: Plan,
  mounts: Mount[],
): object {
  return {
    name: 'refgate',
    image,
    args: [
      'serve',
      `--roles=${roles.join(',')}`,
      `--metrics-bind-address=:${PROBES_PORT}`,
      ...(configText === undefined ? [] : [`--config=${CONFIG_FILE}`]),
    ],
    env: [{ name: 'POD_NAME', valueFrom: { fieldRef: { fieldPath: 'metadata.name' } } }],
    ports: [
      { name: 'webhook', containerPort: config.webhookServer.port },
      { name: 'metrics', containerPort: PROBES_PORT },
    ],
    readinessProbe: { httpGet: { path: '/readyz', port: 'metrics' }, periodSeconds: 2, timeoutSeconds: 2 },
    livenessProbe: { httpGet: { path: '/healthz', port: 'metrics' }, periodSeconds: 10, timeoutSeconds: 5 },
    // No CPU limit: a throttled webhook slows down every write that it checks.
    resources: { requests: { cpu: '100m', memory: '192Mi' }, limits: { memory: '1Gi' } },
    securityContext: {
      allowPrivilegeEscalation: false,
      readOnlyRootFilesystem: true,
      capabilities: { drop: ['ALL'] },
    },
    ...(mounts.length > 0 && {
      volumeMounts: mounts.map(({ name, mountPath }) => ({ name, mountPath, readOnly: true })),
    }),
  };
}

interface Mount {
  name: string;
  mountPath: string;
  source: object;
}

/** Each path that the config names is backed by a Secret of a fixed name. */
function mountsOf({ config: { delivery, discovery, webhookServer }, configText }: Plan): Mount[] {
  const mount = (name: string, mountPath: string | undefined, source: object): Mount[] =>
    mountPath ? [{ name, mountPath, source }] : [];
  const hub = delivery.hubKubeconfig ? posix.parse(delivery.hubKubeconfig) : undefined;
  return [
    ...mount('config', configText === undefined ? undefined : posix.dirname(CONFIG_FILE), {
      configMap: { name: CONFIG_MAP },
    }),
    ...mount('hub', hub?.dir, {
      secret: { secretName: 'refgate-hub', items: [{ key: 'kubeconfig', path: hub?.base }] },
    }),
    ...mount('projects', discovery.kubeconfigDir, { secret: { secretName: 'refgate-projects' } }),
    ...mount('certificate', webhookServer.tls.certDir, { secret: { secretName: CERTIFICATE_SECRET } }),
  ];
}

export function disruptionBudget({ namespace }: Config): Manifest {
  return {
    apiVersion: 'policy/v1',
    kind: 'PodDisruptionBudget',
    metadata: { name: DEPLOYMENT_NAME, namespace },
    spec: {
      maxUnavailable: 1,
      unhealthyPodEvictionPolicy: 'AlwaysAllow',
      selector: { matchLabels: POD_LABELS },
    },
  };
}
