import { workload } from '../../test/support/workload.ts';

/** Numbers in [0, 1) from a seed, so that a run can be repeated, or made on input that nobody tuned to. */
export function seeded(seed: number): () => number {
  let state = seed % 2_147_483_647 || 1;
  return () => {
    state = (state * 48_271) % 2_147_483_647;
    return state / 2_147_483_647;
  };
}

/** How many sources the generated workloads choose among. */
export const SOURCES = 200;

function someNames(random: () => number, most: number): string[] {
  const count = 1 + Math.floor(random() * most);
  return [...new Set(Array.from({ length: count }, () => `source-${Math.floor(random() * SOURCES)}`))];
}

export function generatedWorkload(random: () => number, namespace: string, name: string): object {
  const volumes = someNames(random, 2).map((source) => ({ name: source, configMap: { name: source } }));
  return workload({ namespace, name, secrets: someNames(random, 3), volumes, cities: ['DFW', 'IAD'] });
}

export function generatedDeployment(random: () => number, namespace: string, name: string) {
  const labels = { app: name };
  const env = someNames(random, 3).map((source, index) => ({
    name: `SECRET_${index}`,
    valueFrom: { secretKeyRef: { name: source, key: 'value' } },
  }));
  const container = {
    name: 'app',
    image: 'registry.example/app:1',
    env,
    envFrom: someNames(random, 2).map((source) => ({ configMapRef: { name: source } })),
    ports: [{ containerPort: 8080 }],
    resources: { requests: { cpu: '100m', memory: '64Mi' } },
  };
  return {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: { namespace, name, labels },
    spec: {
      replicas: 1,
      selector: { matchLabels: labels },
      template: { metadata: { labels }, spec: { containers: [container] } },
    },
  };
}
