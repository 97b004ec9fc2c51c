import type { Config } from '../api/config/config.ts';
import { WEBHOOK_SERVICE } from '../api/installation.ts';
import { POD_LABELS } from './deployment.ts';
import type { Manifest } from './manifest.ts';

/** Egress stays open, because no selector can name an API server. */
function ingressPolicy(name: string, namespace: string, ingress?: object[]): Manifest {
  return {
    apiVersion: 'networking.k8s.io/v1',
    kind: 'NetworkPolicy',
    metadata: { name, namespace },
    spec: { podSelector: { matchLabels: POD_LABELS }, policyTypes: ['Ingress'], ...(ingress && { ingress }) },
  };
}

export function denyIngress({ namespace }: Config): Manifest {
  return ingressPolicy('refgate', namespace);
}

export function webhookNetwork({ namespace }: Config): Manifest[] {
  return [
    {
      apiVersion: 'v1',
      kind: 'Service',
      metadata: { name: WEBHOOK_SERVICE, namespace },
      spec: { selector: POD_LABELS, ports: [{ name: 'webhook', port: 443, targetPort: 'webhook' }] },
    },
    ingressPolicy('refgate-webhook', namespace, [{ ports: [{ port: 'webhook', protocol: 'TCP' }] }]),
  ];
}
