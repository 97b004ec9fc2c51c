import { readFileSync, unwatchFile, watchFile } from 'node:fs';
import type { Server } from 'node:https';
import { resolve } from 'node:path';
import type { TLSSocket } from 'node:tls';
import { type FastifyInstance, fastify } from 'fastify';
import { TIMEOUT_SECONDS } from '../admission/registration.ts';
import type { Config } from '../api/config/config.ts';
import type { Pair } from '../kube/certificates.ts';
import { messageOf } from '../kube/errors.ts';
import { pause, type Scope } from '../runtime/scope.ts';
import { Connections } from './connections.ts';
import { admissionPlugin, type PluginOptions } from './plugin.ts';
import { listen, probesPlugin } from './probes.ts';

/** The HTTPS listener: certificates that change while it runs, and a stop that drops no request. */
export class WebhookServer {
  readonly #settings: Config['webhookServer'];
  readonly #scope: Scope;
  readonly #app: FastifyInstance;
  readonly #connections: Connections;
  readonly #clientCAFile: string | undefined;
  #pair: Pair | undefined;

  constructor(options: PluginOptions, scope: Scope, ready: () => boolean) {
    this.#settings = options.config.webhookServer;
    this.#scope = scope;
    const { clientCAName, tls } = this.#settings;
    this.#clientCAFile = clientCAName && resolve(tls.certDir ?? '', clientCAName);
    const app = fastify({
      // The kubelet's probes have no certificate, so each admission request is checked instead of the handshake.
      https: { requestCert: Boolean(clientCAName), rejectUnauthorized: false },
      // Longer than the API server keeps an idle connection, or a request could meet a closing socket.
      keepAliveTimeout: 120_000,
      requestTimeout: 30_000,
      return503OnClosing: false,
    }) as unknown as FastifyInstance;
    this.#connections = new Connections(app.server);
    if (clientCAName) {
      app.addHook('onRequest', ({ method, socket }, reply, done) => {
        if (method !== 'POST' || (socket as TLSSocket).authorized) done();
        else
          reply
            .code(403)
            .send('the caller needs a client certificate signed by webhookServer.clientCAName\n');
      });
    }
    app.register(probesPlugin, { registry: scope.registry, ready });
    app.register(admissionPlugin, options);
    this.#app = app;
  }

  /** New connections get the new pair. Open ones carry on. */
  use(pair: Pair): void {
    const ca = this.#clientCAFile && readFileSync(this.#clientCAFile);
    (this.#app.server as Server).setSecureContext({ ...pair, ca });
    this.#pair = pair;
  }

  async listen(): Promise<void> {
    const address = await listen(this.#app, this.#settings.host, this.#settings.port);
    if (this.#clientCAFile)
      watchFile(this.#clientCAFile, { interval: 1000, persistent: false }, this.#reload);
    this.#scope.log.info({ address }, 'serving the webhook');
  }

  /** Answers on while the Service's endpoints catch up, and asks callers to reconnect elsewhere. */
  async drain(): Promise<void> {
    this.#connections.stopKeepingAlive();
    if (this.#clientCAFile) unwatchFile(this.#clientCAFile, this.#reload);
    if (this.#app.server.listening) await pause(this.#settings.drainSeconds * 1000, this.#scope.signal);
    await Promise.all([this.#app.close(), this.#connections.closeWhenQuiet(TIMEOUT_SECONDS * 1000)]);
  }

  readonly #reload = (): void => {
    try {
      if (this.#pair) this.use(this.#pair);
    } catch (error) {
      this.#scope.log.error({ error: messageOf(error) }, 'cannot reload the client CA');
    }
  };
}
