import { openFleet } from '../delivery/backends.ts';
import { type ProjectAccess, ProjectView } from '../delivery/project-view.ts';
import { kubeSourceReader } from '../resolver/reading.ts';
import { Resolver } from '../resolver/resolver.ts';
import type { Collaborators } from './collaborators.ts';
import { DeploymentController } from './deployment/controller.ts';
import { claimNativeKinds } from './native/kinds.ts';
import type { HashKeyStore } from './rotation/hash-key.ts';
import { RollPacer } from './rotation/pacer.ts';
import { SourceProtection } from './rotation/protection.ts';
import { followSources } from './source-follower.ts';
import { WorkloadController } from './workload/controller.ts';

/** Runs the controllers of one project until its scope ends. */
export async function runProject(access: ProjectAccess, hashKeys: HashKeyStore): Promise<void> {
  const { client, config, scope } = access;
  const view = await ProjectView.open(access);
  const fleet = await openFleet(view);
  const resolver = new Resolver({
    reader: kubeSourceReader(client),
    backend: fleet,
    limits: config.referencedData,
    trustedSources: config.trustedSources,
  });
  const protection = new SourceProtection(view);
  const collaborators: Collaborators = {
    view,
    resolver,
    fleet,
    hashKeys,
    protection,
    pacer: new RollPacer(config.rotation),
    peers: new Set(),
  };

  // Every live workload makes its claims before anything that sweeps is started.
  const deployments = new DeploymentController(collaborators);
  const startNativeKinds = await claimNativeKinds(collaborators);
  deployments.claimAll();
  if (scope.signal.aborted) return;
  await Promise.all([fleet.start(), new WorkloadController(collaborators).start()]);
  deployments.start();
  startNativeKinds();
  protection.start();
  scope.log.info({ backend: config.delivery.backend }, 'resolving');
  await followSources(view, resolver);
}
