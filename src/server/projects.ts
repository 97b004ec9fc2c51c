import type { Call } from '../admission/handler.ts';
import { type ProjectCluster, projectCluster, Unidentified } from '../admission/project.ts';
import type { AdmissionRequest } from '../admission/review.ts';
import { quoted } from '../admission/text.ts';
import { KubeClient } from '../kube/client.ts';
import { loadCredentials } from '../kube/credentials.ts';
import { hasCode } from '../kube/errors.ts';
import { forEachProject, SINGLE_PROJECT } from '../runtime/projects.ts';
import type { RoleContext } from '../runtime/role.ts';
import type { Scope } from '../runtime/scope.ts';
import { PathToken } from './path-token.ts';

const PROJECT_EXTRA = 'iam.miloapis.com/parent-name';
const LOOPBACK = ['127.0.0.1', '::1', '::ffff:127.0.0.1'];

/** Which project a request is about, and whether its caller may ask about that project. */
export class Projects {
  readonly #context: RoleContext;
  readonly #several: boolean;
  readonly #served = new Map<string, { cluster: ProjectCluster; token?: PathToken }>();
  /** With several projects, the token of refgate's own cluster, which may front them all. */
  #front: PathToken | undefined;

  constructor(context: RoleContext) {
    this.#context = context;
    this.#several = context.config.discovery.mode === 'milo';
  }

  get ready(): boolean {
    return this.#several || this.#served.size > 0;
  }

  /** Settles when the context's scope has ended. */
  async run(): Promise<void> {
    const { config, credentials, scope } = this.#context;
    const { backend, hubKubeconfig: kubeconfig } = config.delivery;
    const hub =
      backend === 'karmada' ? new KubeClient(await loadCredentials({ kubeconfig }), scope) : undefined;
    if (this.#several) this.#front = this.#token(new KubeClient(credentials, scope), scope);
    await forEachProject(this.#context, async ({ name, credentials, scope }) => {
      const client = new KubeClient(credentials, scope);
      if (scope.signal.aborted) return;
      this.#served.set(name, {
        cluster: projectCluster(config, client, { hub, scope }),
        token: this.#token(client, scope),
      });
      scope.signal.addEventListener('abort', () => this.#served.delete(name), { once: true });
    });
  }

  find({ userInfo }: AdmissionRequest, call: Call): ProjectCluster | Promise<ProjectCluster> {
    const name = this.#several ? userInfo.extra?.[PROJECT_EXTRA]?.[0] : SINGLE_PROJECT;
    if (name === undefined)
      throw new Unidentified(`the request names no project; its user needs the extra ${PROJECT_EXTRA}`);
    const { cluster, token } = this.#served.get(name) ?? {};
    if (!cluster)
      throw new Unidentified(
        `project ${quoted(name)} is not served here; ask an administrator to add its kubeconfig`,
      );
    if (!token || token.accepts(call.token) || this.#front?.accepts(call.token)) return cluster;
    return prove(this.#front ? [token, this.#front] : [token], call).then(() => cluster);
  }

  expose(exposed: string | undefined): void {
    this.#front?.expose(exposed);
    for (const { token } of this.#served.values()) token?.expose(exposed);
  }

  #token(client: KubeClient, scope: Scope): PathToken | undefined {
    const { pathToken, clientCAName } = this.#context.config.webhookServer;
    const token = pathToken && !clientCAName ? new PathToken(client, scope) : undefined;
    token?.start();
    return token;
  }
}

/** With no registration to hold a token, as in development, only this host may call. */
async function prove(tokens: PathToken[], { token, remoteAddress = '' }: Call): Promise<void> {
  const reads = await Promise.allSettled(tokens.map((one) => one.refresh()));
  if (tokens.some((one) => one.accepts(token))) return;
  for (const read of reads)
    if (read.status === 'rejected' && !hasCode(read.reason, 403, 404)) throw read.reason;
  if (LOOPBACK.includes(remoteAddress) && !tokens.some(({ registered }) => registered)) return;
  throw new Unidentified(
    "the caller lacks the token in refgate's registered paths; call the registered URL, or set webhookServer.clientCAName",
  );
}
