import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { dump } from 'js-yaml';
import { serviceAccounts } from '../api/resources.ts';
import { createAuthority, issueClient, type Pair, validFor } from '../kube/certificates.ts';
import { KubeClient, pathOf } from '../kube/client.ts';
import { type Credentials, headerValue, type Identity } from '../kube/credentials.ts';
import { freePort, LOOPBACK } from './ports.ts';

export const VALID_DAYS = 365;

interface ClusterParts {
  name: string;
  port: number;
  dir: string;
  stateDir: string;
  authority: Pair;
  adminPair: Pair;
  signal: AbortSignal;
}

/** One cluster's address and identities. Each has its own CA and token key, so credentials never cross. */
export class Cluster {
  readonly name: string;
  readonly port: number;
  readonly server: string;
  readonly authority: Pair;
  /** The administrator's kubeconfig file. */
  readonly kubeconfig: string;
  /** The administrator's, who is in `system:masters`. */
  readonly credentials: Credentials;
  readonly admin: KubeClient;
  readonly #parts: ClusterParts;

  private constructor(parts: ClusterParts) {
    this.#parts = parts;
    this.name = parts.name;
    this.port = parts.port;
    this.server = `https://${LOOPBACK}:${parts.port}`;
    this.authority = parts.authority;
    this.kubeconfig = join(parts.dir, `${parts.name}.kubeconfig`);
    this.credentials = this.#credentials({
      headers: {},
      tls: { ca: parts.authority.cert, ...parts.adminPair },
    });
    this.admin = this.#client(this.credentials);
  }

  static async create(
    name: string,
    { dir, stateDir, signal }: Pick<ClusterParts, 'dir' | 'stateDir' | 'signal'>,
  ): Promise<Cluster> {
    const authority = await createAuthority(`refgate sandbox ${name}`, validFor(VALID_DAYS));
    const adminPair = await issueClient(
      authority,
      { user: 'admin', groups: ['system:masters'] },
      validFor(VALID_DAYS),
    );
    const cluster = new Cluster({
      name,
      port: await freePort(),
      dir,
      stateDir,
      authority,
      adminPair,
      signal,
    });
    await mkdir(join(stateDir, name), { recursive: true });
    await writeFile(cluster.kubeconfig, cluster.#kubeconfig(certificateUser(adminPair)), { mode: 0o600 });
    return cluster;
  }

  /** A client that impersonates a user, with at most one group and one value for each extra key. */
  as(
    user: string,
    { group, extra = {} }: { group?: string; extra?: Record<string, string> } = {},
  ): KubeClient {
    const headers: Record<string, string> = {
      'impersonate-user': headerValue(user),
      ...(group && { 'impersonate-group': group }),
    };
    for (const [key, value] of Object.entries(extra))
      headers[`impersonate-extra-${encodeURIComponent(key)}`] = value;
    return this.#client(
      this.#credentials({ headers, tls: { ca: this.authority.cert, ...this.#parts.adminPair } }),
    );
  }

  /** The text of a kubeconfig with a client certificate. */
  async userKubeconfig(user: string, groups: readonly string[] = []): Promise<string> {
    return this.#kubeconfig(
      certificateUser(await issueClient(this.authority, { user, groups }, validFor(VALID_DAYS))),
    );
  }

  /** The text of a kubeconfig with a token of an existing ServiceAccount. */
  async serviceAccountKubeconfig(namespace: string, name: string): Promise<string> {
    const { status } = await this.admin.request<{ status: { token: string } }>({
      method: 'POST',
      path: pathOf(serviceAccounts, { namespace, name }, 'token'),
      body: JSON.stringify({ spec: { expirationSeconds: VALID_DAYS * 86_400 } }),
    });
    return this.#kubeconfig({ token: status.token });
  }

  /** Writes a private file that lasts as long as the sandbox, and returns its path. */
  async writeFile(name: string, text: string): Promise<string> {
    const path = join(this.#parts.stateDir, this.name, name);
    await writeFile(path, text, { mode: 0o600 });
    return path;
  }

  #client(credentials: Credentials): KubeClient {
    return new KubeClient(credentials, { signal: this.#parts.signal, timeoutMs: 60_000 });
  }

  #credentials(identity: Identity): Credentials {
    return { server: this.server, identity: async () => identity, refused() {} };
  }

  #kubeconfig(user: Record<string, string>): string {
    const { name, server, authority } = this;
    return dump({
      apiVersion: 'v1',
      kind: 'Config',
      clusters: [{ name, cluster: { server, 'certificate-authority-data': btoa(authority.cert) } }],
      users: [{ name, user }],
      contexts: [{ name, context: { cluster: name, user: name } }],
      'current-context': name,
    });
  }
}

function certificateUser({ cert, key }: Pair): Record<string, string> {
  return { 'client-certificate-data': btoa(cert), 'client-key-data': btoa(key) };
}
