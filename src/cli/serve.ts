import { randomBytes } from 'node:crypto';
import { hostname } from 'node:os';
import { collectDefaultMetrics, Registry } from 'prom-client';
import { type Config, checkConfig, type RoleName } from '../api/config/config.ts';
import { version } from '../api/version.ts';
import { type CredentialsChoice, loadCredentials } from '../kube/credentials.ts';
import { processLog } from '../runtime/log.ts';
import type { Role, RoleContext } from '../runtime/role.ts';
import { childScope } from '../runtime/scope.ts';
import { serveProbes } from '../server/probes.ts';
import { readConfigFile } from './config-file.ts';
import { UsageError } from './failure.ts';
import { terminationSignal } from './termination.ts';

export interface ServeOptions extends CredentialsChoice {
  roles: RoleName[];
  config?: string;
  metricsBindAddress?: string;
}

/** A process loads only the roles that it runs. */
async function loadRole(name: RoleName, context: RoleContext, options: ServeOptions): Promise<Role> {
  switch (name) {
    case 'project':
      return (await import('../project/role.ts')).projectRole(context);
    case 'cell': {
      const configured = options.config !== undefined || options.roles.includes('project');
      return (await import('../cell/role.ts')).cellRole(context, { configured });
    }
    case 'webhook':
      return (await import('../server/role.ts')).webhookRole(context);
  }
}

/** Runs until SIGTERM or SIGINT, then drains. If one role fails, the others drain and the error is thrown. */
export async function serve(options: ServeOptions): Promise<void> {
  const termination = terminationSignal();
  const config = withProbesAt(await readConfigFile(options.config), options.metricsBindAddress);
  const credentials = await loadCredentials(options);
  const replica = process.env.POD_NAME || `${hostname()}-${randomBytes(4).toString('hex')}`;
  const log = processLog(config.logLevel, { replica });
  const registry = new Registry();
  collectDefaultMetrics({ register: registry, eventLoopMonitoringPrecision: 100 });
  const serving = childScope({ log, registry, signal: termination, watchSeconds: config.watchSeconds });
  // The probes outlast the roles, so that the replica shows as alive but unready while it drains.
  const probing = childScope({ ...serving, signal: new AbortController().signal });
  log.info({ version: version(), roles: options.roles, server: credentials.server }, 'starting');

  const roles = await Promise.all(
    options.roles.map((role) =>
      loadRole(role, { config, credentials, replica, scope: childScope(serving, { role }) }, options),
    ),
  );
  const ready = (): boolean => !serving.signal.aborted && roles.every((role) => role.ready());
  let failure: unknown;
  const fail = (error: unknown): void => {
    failure ??= error;
    serving.stop();
  };
  const probes = serveProbes({ config, scope: probing, ready }).catch(fail);
  await Promise.all(roles.map((role) => role.run().catch(fail)));
  probing.stop();
  await probes;
  if (failure) throw failure;
  log.info('stopped');
}

function withProbesAt(config: Config, bindAddress = config.metricsServer.bindAddress): Config {
  const { value, faults } = checkConfig({
    ...config,
    metricsServer: { ...config.metricsServer, bindAddress },
  });
  if (faults) throw new UsageError('--metrics-bind-address must be host:port, or 0 for none');
  return value;
}
