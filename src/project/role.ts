import { KubeClient } from '../kube/client.ts';
import { messageOf } from '../kube/errors.ts';
import { campaign } from '../runtime/leader.ts';
import { forEachProject, type Project } from '../runtime/projects.ts';
import type { Role, RoleContext } from '../runtime/role.ts';
import { backoffMs, childScope, pause } from '../runtime/scope.ts';
import { runProject } from './project.ts';
import { HashKeyStore } from './rotation/hash-key.ts';

/** One leader resolves and delivers for every project. Its lease and its hash key are in the cluster where it runs. */
export function projectRole(context: RoleContext): Role {
  const { config, credentials, replica, scope } = context;
  const lease = { namespace: config.namespace, name: 'refgate-project' };
  return {
    ready: () => true,
    run: () =>
      campaign({ credentials, lease, replica }, scope, (term) => {
        const hashKeys = new HashKeyStore(
          new KubeClient(credentials, { signal: term.signal }),
          config.namespace,
        );
        return forEachProject({ ...context, scope: term }, (project) => serve(context, project, hashKeys));
      }),
  };
}

/** A project that cannot start is tried again, and does not disturb the others. */
async function serve(
  { config }: RoleContext,
  { name, credentials, scope }: Project,
  hashKeys: HashKeyStore,
): Promise<void> {
  for (let failures = 1; !scope.signal.aborted; failures++) {
    const attempt = childScope(scope);
    try {
      await runProject(
        {
          name,
          config,
          scope: attempt,
          client: new KubeClient(credentials, { signal: attempt.signal, connections: 64 }),
        },
        hashKeys,
      );
    } catch (error) {
      if (!scope.signal.aborted) scope.log.error({ error: messageOf(error) }, 'cannot start the project');
    } finally {
      attempt.stop();
    }
    await pause(backoffMs(failures, 200, 5000), scope.signal);
  }
}
