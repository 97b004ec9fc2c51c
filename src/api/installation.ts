// The names of what the shipped manifests install.
import type { Config } from './config/config.ts';
import type { KubeObject } from './objects.ts';
import { resource } from './resources.ts';

export const REGISTRATION_NAME = 'refgate';
export const DEPLOYMENT_NAME = 'refgate';
export const WEBHOOK_SERVICE = 'refgate';
export const CERTIFICATE_SECRET = 'refgate-webhook-certificate';
/** The ServiceAccount on a cell whose token a project holds. */
export const DELIVERY_ACCOUNT = 'refgate-delivery';

export interface ClientConfig {
  url?: string;
  service?: { name: string; namespace: string; path?: string; port?: number };
  caBundle?: string;
}

export interface Registration extends KubeObject {
  webhooks?: { name: string; clientConfig: ClientConfig }[];
}

export const registrations = resource<Registration>(
  'admissionregistration.k8s.io/v1',
  'ValidatingWebhookConfiguration',
  'validatingwebhookconfigurations',
);

/** The name under which an API server calls the webhook's Service. */
export function serviceHost({ namespace }: Pick<Config, 'namespace'>, name = WEBHOOK_SERVICE): string {
  return `${name}.${namespace}.svc`;
}

/** How the image starts Node. Left alone, V8 lets garbage take more memory than all of refgate's caches. */
export const NODE_FLAGS = ['--max-semi-space-size=8', '--heap-growing-percent=25'];
