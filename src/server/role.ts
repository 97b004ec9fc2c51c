import type { Role, RoleContext } from '../runtime/role.ts';
import { childScope, stopped } from '../runtime/scope.ts';
import { servingCertificates } from './certificates/serving.ts';
import { WebhookServer } from './https.ts';
import { Projects } from './projects.ts';

export function webhookRole(context: RoleContext): Role {
  const { config, scope } = context;
  // Requests are answered during the drain, so their clients must outlive the role's own scope.
  const serving = childScope({ ...scope, signal: new AbortController().signal });
  const projects = new Projects({ ...context, scope: serving });
  let listening = false;
  const ready = (): boolean => listening && projects.ready && !scope.signal.aborted;

  async function serve(server: WebhookServer): Promise<void> {
    await servingCertificates(context, (pair) => server.use(pair));
    if (scope.signal.aborted) return;
    await server.listen();
    listening = true;
    await stopped(scope.signal);
  }

  async function run(): Promise<void> {
    const server = new WebhookServer(
      {
        config,
        log: scope.log,
        registry: scope.registry,
        cluster: (request, call) => projects.find(request, call),
        onAbandoned: (token) => projects.expose(token),
      },
      serving,
      ready,
    );
    try {
      await Promise.race([projects.run(), serve(server)]);
    } finally {
      await server.drain();
      serving.stop();
    }
  }

  return { run, ready };
}
