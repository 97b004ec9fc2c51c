import { type FastifyInstance, fastify } from 'fastify';
import type { Registry } from 'prom-client';
import type { Config } from '../api/config/config.ts';
import type { Scope } from '../runtime/scope.ts';
import { stopped } from '../runtime/scope.ts';

export async function probesPlugin(
  app: FastifyInstance,
  { registry, ready }: { registry: Registry; ready(): boolean },
): Promise<void> {
  app.get('/healthz', async () => 'ok\n');
  app.get('/readyz', async (_request, reply) => (ready() ? 'ok\n' : reply.code(503).send('not ready\n')));
  app.get('/metrics', async (_request, reply) =>
    reply.type(registry.contentType).send(await registry.metrics()),
  );
}

/** Listens on all addresses when `host` is empty, on a machine without IPv6 too. */
export async function listen(app: FastifyInstance, host: string, port: number): Promise<string> {
  try {
    return await app.listen({ host: host || '::', port });
  } catch (error) {
    const { code = '' } = error as NodeJS.ErrnoException;
    if (host || !['EAFNOSUPPORT', 'EADDRNOTAVAIL'].includes(code)) throw error;
    return app.listen({ host: '0.0.0.0', port });
  }
}

/** Serves the probes and metrics over plain HTTP until the scope ends. Resolves once it listens. */
export async function serveProbes({
  config,
  scope,
  ready,
}: {
  config: Config;
  scope: Scope;
  ready(): boolean;
}): Promise<void> {
  const [, host = '', port] = /^\[?(.*?)\]?:(\d+)$/.exec(config.metricsServer.bindAddress) ?? [];
  if (port === undefined) return;
  const app = fastify({ forceCloseConnections: true, requestTimeout: 30_000 });
  app.register(probesPlugin, { registry: scope.registry, ready });
  scope.log.info({ address: await listen(app, host, Number(port)) }, 'serving probes and metrics');
  void stopped(scope.signal).then(() => app.close());
}
