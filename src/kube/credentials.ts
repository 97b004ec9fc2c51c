import type { RequestOptions } from 'node:https';
import type { ConnectionOptions } from 'node:tls';
import type { KubeConfig } from '@kubernetes/client-node/dist/config.js';
import { CredentialsError, messageOf } from './errors.ts';
import { findKubeconfig, parseKubeconfig } from './kubeconfig.ts';

/** What a request needs to prove who sends it, and to know who answers. */
export interface Identity {
  readonly headers: Readonly<Record<string, string>>;
  readonly tls: Pick<ConnectionOptions, 'ca' | 'cert' | 'key' | 'servername' | 'rejectUnauthorized'>;
}

export interface Credentials {
  /** The API server's URL, which may have a path. */
  readonly server: string;
  readonly proxy?: string;
  /** The context's namespace. */
  readonly namespace?: string;
  /** Returns the same object until it is renewed. */
  identity(): Promise<Identity>;
  /** Says that the server refused this identity, so that the next one is made afresh. */
  refused(identity: Identity): void;
}

export interface CredentialsChoice {
  /** A file. The default is `$KUBECONFIG`, then `~/.kube/config`, then the Pod's ServiceAccount. */
  kubeconfig?: string;
  context?: string;
  /** A user to impersonate. */
  as?: string;
}

const RENEW_AFTER_MS = 30_000;
/** A server that refuses everything must not make every request run an exec plugin. */
const RETRY_AFTER_MS = 1000;

/** Credentials as kubectl would find them, or the Pod's own. */
export function loadCredentials({ kubeconfig, context, as }: CredentialsChoice = {}): Promise<Credentials> {
  return renewing(() => findKubeconfig(kubeconfig, context), as);
}

export function parseCredentials(kubeconfig: string, allowHostAccess = false): Promise<Credentials> {
  return renewing(() => parseKubeconfig(kubeconfig, allowHostAccess));
}

async function renewing(load: () => Promise<KubeConfig>, as?: string): Promise<Credentials> {
  let config = await load();
  const cluster = config.getCurrentCluster();
  if (!cluster) {
    throw new CredentialsError(
      `the kubeconfig has no usable context ${JSON.stringify(config.currentContext ?? '')}; set current-context or pass --context`,
    );
  }
  let current: Promise<Identity> | undefined;
  let settled: Identity | undefined;
  let madeAt = 0;
  const renew = (identity: Promise<Identity>): Promise<Identity> => {
    madeAt = performance.now();
    current = identity;
    identity.then(
      (value) => {
        settled = value;
      },
      () => {
        madeAt = performance.now() - RENEW_AFTER_MS + RETRY_AFTER_MS;
      },
    );
    return identity;
  };
  const reload = async (): Promise<Identity> => {
    // Only a new KubeConfig forgets a cached token. It must still name the server that we talk to.
    const fresh = await load();
    if (fresh.getCurrentCluster()?.server === cluster.server) config = fresh;
    return identityOf(config, as);
  };
  return {
    server: cluster.server,
    proxy: cluster.proxyUrl,
    namespace: config.getContextObject(config.currentContext)?.namespace,
    identity: () =>
      current && performance.now() - madeAt < RENEW_AFTER_MS ? current : renew(identityOf(config, as)),
    refused(identity) {
      if (identity === settled && performance.now() - madeAt > RETRY_AFTER_MS) renew(reload());
    },
  };
}

async function identityOf(config: KubeConfig, as: string | undefined): Promise<Identity> {
  const options: RequestOptions = {};
  try {
    await config.applyToHTTPSOptions(options);
  } catch (error) {
    throw new CredentialsError(`cannot get credentials: ${messageOf(error).trim().split('\n')[0]}`);
  }
  const headers: Record<string, string> = {};
  for (const [name, value] of Object.entries(options.headers ?? {}))
    headers[name.toLowerCase()] = String(value).trim();
  if (options.auth) headers.authorization = `Basic ${Buffer.from(options.auth).toString('base64')}`;
  if (as) headers['impersonate-user'] = headerValue(as);
  const { ca, cert, key, servername, rejectUnauthorized = true } = options;
  return {
    headers,
    tls: { ca: ca?.toString(), cert: cert?.toString(), key: key?.toString(), servername, rejectUnauthorized },
  };
}

/** The API server reads a header as UTF-8, and Node sends one byte for each character. */
export function headerValue(text: string): string {
  return Buffer.from(text).toString('latin1');
}
