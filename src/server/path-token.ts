import { randomBytes } from 'node:crypto';
import { WebhookPath } from '../admission/registration.ts';
import {
  type ClientConfig,
  REGISTRATION_NAME,
  type Registration,
  registrations,
} from '../api/installation.ts';
import type { KubeClient } from '../kube/client.ts';
import { hasCode, messageOf } from '../kube/errors.ts';
import { isOlder } from '../kube/versions.ts';
import { Informer } from '../runtime/informer.ts';
import { backoffMs, pause, type Scope } from '../runtime/scope.ts';

const ADDRESS = new RegExp(`^(.*(?:${Object.values(WebhookPath).join('|')}))(?:/([^/]+))?$`);
const BARE = '';
/** How long an API server may go on using a path that has been replaced. */
const GRACE_MS = 5000;
/** Keeps a client that hangs up again and again from causing a write each time. */
const RENEW_EVERY_MS = 10_000;

function addressOf({
  clientConfig,
}: {
  clientConfig: ClientConfig;
}): { base: string; token: string } | undefined {
  const [, base, token = BARE] = ADDRESS.exec(clientConfig.url ?? clientConfig.service?.path ?? '') ?? [];
  return base === undefined ? undefined : { base, token };
}

/**
 * Keeps a random last segment in each path of one cluster's registration. Only the API server and
 * those who may read the registration know it, so nobody else can ask about other users' rights.
 *
 * The API server quotes the URL to its client when a call fails. So the token is replaced at each
 * start and after a call that got no answer.
 */
export class PathToken {
  readonly #client: KubeClient;
  readonly #scope: Scope;
  /** Token → until when it counts. */
  readonly #valid = new Map<string, number>();
  #registration: Registration | undefined;
  #exposed = true;
  #writing = false;
  #renewedAt = 0;
  #lastRead: Promise<unknown> = Promise.resolve();
  #nextRead: Promise<void> | undefined;

  constructor(client: KubeClient, scope: Scope) {
    this.#client = client;
    this.#scope = scope;
  }

  /** Whether the cluster has the registration, as far as is known. */
  get registered(): boolean {
    return this.#registration !== undefined;
  }

  /** Follows the registration until the scope ends. */
  start(): void {
    const informer = new Informer(this.#client, registrations, this.#scope, {
      fieldSelector: `metadata.name=${REGISTRATION_NAME}`,
    });
    informer.onChange((_object, { current }) => this.#observe(current));
    void informer.start();
  }

  accepts(token = BARE): boolean {
    return performance.now() < (this.#valid.get(token) ?? 0);
  }

  /** Reads the registration afresh, since the API server may be ahead of the watch. Callers share reads. */
  refresh(): Promise<void> {
    this.#nextRead ??= this.#lastRead.then(async () => {
      this.#nextRead = undefined;
      const read = this.#client.get(registrations, { name: REGISTRATION_NAME });
      this.#lastRead = read.catch(() => {});
      const registration = await read;
      if (registration) this.#observe(registration);
    });
    return this.#nextRead;
  }

  /** Replaces the token, if this is it. */
  expose(token: string | undefined): void {
    if (!this.accepts(token)) return;
    this.#exposed = true;
    void this.#keep();
  }

  #observe(registration: Registration | undefined): void {
    if (
      registration &&
      !isOlder(this.#registration?.metadata.resourceVersion, registration.metadata.resourceVersion)
    )
      return;
    this.#registration = registration;
    const now = performance.now();
    for (const [token, until] of this.#valid) {
      if (until < now) this.#valid.delete(token);
      else this.#valid.set(token, Math.min(until, now + GRACE_MS));
    }
    for (const token of this.#tokens()) this.#valid.set(token, token === BARE ? now + GRACE_MS : Infinity);
    void this.#keep();
  }

  #tokens(): string[] {
    return this.#registration?.webhooks?.flatMap((webhook) => addressOf(webhook)?.token ?? []) ?? [];
  }

  async #keep(): Promise<void> {
    if (this.#writing) return;
    this.#writing = true;
    const { signal, log } = this.#scope;
    let failures = 0;
    while (
      !signal.aborted &&
      this.#registration &&
      this.#tokens().some((token) => this.#exposed || token === BARE)
    ) {
      const rest =
        this.#renewedAt === 0 || this.#tokens().includes(BARE)
          ? 0
          : this.#renewedAt + RENEW_EVERY_MS - performance.now();
      if (rest > 0) {
        await pause(Math.min(rest, 250), signal);
        continue;
      }
      try {
        await this.#write(this.#registration);
        failures = 0;
      } catch (error) {
        if (!hasCode(error, 409) && !signal.aborted)
          log.error({ error: messageOf(error) }, 'cannot put a token in the registration');
        await pause(backoffMs(++failures, 50, 30_000), signal);
      }
    }
    this.#writing = false;
  }

  async #write({ metadata: { name, resourceVersion }, webhooks = [] }: Registration): Promise<void> {
    const token = randomBytes(16).toString('hex');
    const changes = webhooks.flatMap((webhook) => {
      const base = addressOf(webhook)?.base;
      const path = `${base}/${token}`;
      const clientConfig = webhook.clientConfig.url ? { url: path } : { service: { path } };
      return base === undefined ? [] : [{ name: webhook.name, clientConfig }];
    });
    const patch = { metadata: { resourceVersion }, webhooks: changes };
    const written = await this.#client.patch(registrations, { name }, patch, {
      strategic: true,
      fieldManager: 'refgate-path-token',
    });
    this.#exposed = false;
    this.#renewedAt = performance.now();
    this.#observe(written);
  }
}
