import { type CellSettings, cellSettings } from '../api/cell-config.ts';
import { KubeClient } from '../kube/client.ts';
import { campaign } from '../runtime/leader.ts';
import type { Role, RoleContext } from '../runtime/role.ts';
import { childScope, type Scope } from '../runtime/scope.ts';
import { DeploymentController } from './controller.ts';
import { watchDeployments } from './deployments.ts';
import { Discovery } from './discovery.ts';
import { Companions } from './gate/companions.ts';
import { GateController } from './gate/controller.ts';
import { beat } from './heartbeat.ts';
import { instanceKind } from './replicas/instances.ts';
import { podKind } from './replicas/pods.ts';
import { Replicas } from './replicas/replica.ts';
import { Runner } from './runner/runner.ts';
import { externalRuntime } from './runtime.ts';

/** Unless `configured`, the role is unready and opens no gate until a project has published its settings. */
export function cellRole(context: RoleContext, { configured }: { configured: boolean }): Role {
  const { config, credentials, scope, replica } = context;
  const discovery = new Discovery(new KubeClient(credentials, { signal: scope.signal }), scope);

  async function lead(term: Scope): Promise<void> {
    while (!term.signal.aborted) {
      const { settings } = discovery;
      if (!settings) term.log.info('waiting for a project to publish the settings of this cell');
      const epoch = childScope(term);
      const changed = discovery.changed(term.signal).then(epoch.stop);
      await Promise.all([changed, settings && runCell(context, settings, epoch)]);
    }
  }

  return {
    ready: () => discovery.settings !== undefined,
    async run() {
      await discovery.start(configured ? cellSettings(config) : undefined);
      await campaign(
        { credentials, replica, lease: { namespace: config.namespace, name: 'refgate-cell' } },
        scope,
        lead,
      );
    },
  };
}

/** Runs the controllers under one set of settings, until the scope ends. */
async function runCell(
  { config, credentials, replica }: RoleContext,
  settings: CellSettings,
  scope: Scope,
): Promise<void> {
  const { name: cell, city, runtime: runtimeName } = settings.cell;
  scope.log.info(
    { cell, city, runtime: runtimeName, backend: settings.delivery.backend },
    'serving the cell',
  );
  const client = new KubeClient(credentials, { signal: scope.signal });
  const context = { client, scope, settings, deployments: watchDeployments(client, scope, settings) };
  const pods = new Replicas(context, podKind);
  const runtime =
    runtimeName === 'external'
      ? externalRuntime(new Replicas(context, instanceKind))
      : new Runner(context, pods);
  const gated = [...new Set([pods, runtime.replicas])];
  const companions = new Companions(context);
  const gates = gated.map((replicas) => new GateController(context, replicas, companions));
  const controller = new DeploymentController(context, runtime);

  const synced = Promise.all([context.deployments.start(), ...gated.map(({ cache }) => cache.start())]);
  const running = controller.start(synced);
  await Promise.all([synced, companions.start()]);
  for (const gate of gates) gate.start();
  await running;
  await beat(client, scope, config.namespace, replica);
}
