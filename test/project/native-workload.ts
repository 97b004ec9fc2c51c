import type { PodSpec } from '../../src/api/objects.ts';

export interface NativeShape {
  namespace: string;
  name?: string;
  replicas?: number;
  image?: string;
  /** The key `value` of each is read into the environment. */
  secrets?: string[];
  /** Read whole. */
  configMaps?: string[];
  annotations?: Record<string, string>;
}

export function podSpec({
  image = 'registry.example/app:1',
  secrets = [],
  configMaps = [],
}: Partial<NativeShape>): PodSpec {
  const env = secrets.map((name, index) => ({
    name: `S${index}`,
    valueFrom: { secretKeyRef: { name, key: 'value' } },
  }));
  return {
    containers: [
      { name: 'app', image, env, envFrom: configMaps.map((name) => ({ configMapRef: { name } })) },
    ],
  };
}

export function nativeWorkload(kind: 'Deployment' | 'StatefulSet' | 'DaemonSet', shape: NativeShape) {
  const { namespace, name = 'web', replicas = 1, annotations } = shape;
  const labels = { app: name };
  return {
    metadata: { namespace, name, annotations },
    spec: {
      ...(kind !== 'DaemonSet' && { replicas }),
      selector: { matchLabels: labels },
      template: { metadata: { labels }, spec: podSpec(shape) },
    },
  };
}

export function podUsing(namespace: string, secret: string) {
  return { metadata: { namespace, name: `uses-${secret}` }, spec: podSpec({ secrets: [secret] }) };
}
