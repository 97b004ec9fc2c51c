import type { Config } from '../../api/config/config.ts';
import {
  CERTIFICATE_SECRET,
  REGISTRATION_NAME,
  type Registration,
  registrations,
  serviceHost,
} from '../../api/installation.ts';
import type { Secret } from '../../api/objects.ts';
import { secrets } from '../../api/resources.ts';
import type { Pair } from '../../kube/certificates.ts';
import type { KubeClient } from '../../kube/client.ts';
import { Informer } from '../../runtime/informer.ts';
import { type Requeue, WorkQueue } from '../../runtime/queue.ts';
import type { Scope } from '../../runtime/scope.ts';
import { dataOf, isSupplied, keyringIn } from './keyring-secret.ts';
import { decoded, isServable, pairIn } from './pem.ts';
import { AUTHORITY_NAME, bundleFor, type Issued, type Keyring, nextStep, VALID_DAYS } from './renewal.ts';

/** Every replica runs this. They agree through one Secret, whose resourceVersion settles their races. */
export function selfIssue(
  client: KubeClient,
  config: Config,
  scope: Scope,
  offer: (pair: Pair) => void,
): Promise<void> {
  return new Issuer(client, config, scope, offer).start();
}

class Issuer {
  readonly #client: KubeClient;
  readonly #config: Config;
  readonly #scope: Scope;
  readonly #offer: (pair: Pair) => void;
  readonly #secrets: Informer<Secret>;
  readonly #registrations: Informer<Registration>;
  #lastSeen: Keyring | undefined;
  /** Which version of the Secret the registration trusts, and since when by our clock. */
  #trusted: { version?: string; since: number } | undefined;

  constructor(client: KubeClient, config: Config, scope: Scope, offer: (pair: Pair) => void) {
    this.#client = client;
    this.#config = config;
    this.#scope = scope;
    this.#offer = offer;
    this.#secrets = new Informer(client, secrets, scope, {
      namespace: config.namespace,
      fieldSelector: `metadata.name=${CERTIFICATE_SECRET}`,
    });
    this.#registrations = new Informer(client, registrations, scope, {
      fieldSelector: `metadata.name=${REGISTRATION_NAME}`,
    });
  }

  async start(): Promise<void> {
    const queue = new WorkQueue(
      { name: 'certificate', concurrency: 1, maxBackoffMs: 5000 },
      this.#scope,
      () => this.#reconcile(),
    );
    const wake = (): void => queue.add(CERTIFICATE_SECRET);
    this.#secrets.onChange(wake);
    this.#registrations.onChange(wake);
    await Promise.all([this.#secrets.start(), this.#registrations.start()]);
    wake();
    queue.start();
  }

  async #reconcile(): Promise<Requeue | undefined> {
    const [secret] = this.#secrets.values();
    const [registration] = this.#registrations.values();
    if (isSupplied(secret) || isInjected(registration)) return this.#serveSupplied(pairIn(secret));
    const hosts = hostsOf(registration, this.#config);
    const keyring = keyringIn(secret);
    if (!keyring) {
      // Deleting the Secret asks for a new CA. What is being served stays until that one is trusted.
      const fresh = await issue(hosts);
      return this.#save(secret, this.#lastSeen ? { ...this.#lastSeen, next: fresh } : { current: fresh });
    }
    this.#lastSeen = keyring;
    this.#offer({ cert: keyring.current.cert, key: keyring.current.key });

    const version = secret?.metadata.resourceVersion;
    if (
      (registration && (await this.#mendBundles(registration, keyring))) ||
      this.#trusted?.version !== version
    )
      this.#trusted = undefined;
    this.#trusted ??= { version, since: performance.now() };
    const step = nextStep(keyring, {
      now: Date.now(),
      hosts,
      trustedForMs: performance.now() - this.#trusted.since,
    });
    switch (step) {
      case 'replace':
        return this.#save(secret, { current: await issue(hosts) });
      case 'stage':
        return this.#save(secret, { ...keyring, next: await issue(hosts) });
      case 'promote':
        return this.#save(secret, { current: keyring.next as Issued, previousCa: keyring.current.ca });
      case 'retire':
        return this.#save(secret, { current: keyring.current });
      default:
        return { requeueAfterMs: step.waitMs };
    }
  }

  #serveSupplied(pair: Pair): undefined {
    this.#lastSeen = undefined;
    if (isServable(pair)) this.#offer(pair);
    else this.#scope.log.warn({ secret: CERTIFICATE_SECRET }, 'waiting for a usable certificate');
  }

  /** True if it had to write. */
  async #mendBundles({ metadata, webhooks = [] }: Registration, keyring: Keyring): Promise<boolean> {
    const stale = webhooks.flatMap(({ name, clientConfig }) => {
      const caBundle = Buffer.from(bundleFor(keyring, decoded(clientConfig.caBundle))).toString('base64');
      return caBundle === clientConfig.caBundle ? [] : [{ name, clientConfig: { caBundle } }];
    });
    if (stale.length === 0) return false;
    const patch = {
      metadata: { resourceVersion: metadata.resourceVersion },
      '$setElementOrder/webhooks': webhooks.map(({ name }) => ({ name })),
      webhooks: stale,
    };
    this.#registrations.observe(
      await this.#client.patch(registrations, metadata, patch, { strategic: true }),
    );
    return true;
  }

  async #save(secret: Secret | undefined, keyring: Keyring): Promise<undefined> {
    const data = dataOf(keyring);
    const metadata = { namespace: this.#config.namespace, name: CERTIFICATE_SECRET };
    this.#secrets.observe(
      await (secret
        ? this.#client.replace(secrets, { ...secret, data })
        : this.#client.create(secrets, { metadata, type: 'kubernetes.io/tls', data })),
    );
  }
}

/** Whether an injector, such as cert-manager's or OpenShift's, has been asked to keep the `caBundle`. */
function isInjected(registration: Registration | undefined): boolean {
  return Object.keys(registration?.metadata.annotations ?? {}).some((key) =>
    /\/inject-(ca-from|cabundle)/.test(key),
  );
}

/** The names under which the API server calls, whether or not the registration exists yet. */
function hostsOf(registration: Registration | undefined, config: Config): string[] {
  const called = (registration?.webhooks ?? []).map(({ clientConfig: { url = '', service } }) =>
    service ? serviceHost(service, service.name) : new URL(url).hostname.replace(/^\[|\]$/g, ''),
  );
  return [...new Set([serviceHost(config), ...called])];
}

async function issue(hosts: readonly string[]): Promise<Issued> {
  // Slow to load, and most starts find a certificate waiting.
  const { createAuthority, issueServing, validFor } = await import('../../kube/certificates.ts');
  const validity = validFor(VALID_DAYS);
  const authority = await createAuthority(AUTHORITY_NAME, validity);
  return { ...(await issueServing(authority, hosts, validity)), ca: authority.cert };
}
