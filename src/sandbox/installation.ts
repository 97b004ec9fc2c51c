import { join } from 'node:path';
import { dump } from 'js-yaml';
import { webhookConfiguration } from '../admission/registration.ts';
import { type Config, configOf, type RoleName } from '../api/config/config.ts';
import { CUSTOM_KINDS } from '../api/crds.ts';
import { NODE_FLAGS, registrations } from '../api/installation.ts';
import { workloads } from '../api/resources.ts';
import { packageRoot } from '../api/version.ts';
import { type Manifest, resourceOf } from '../install/manifest.ts';
import { manifestsFor } from '../install/parts.ts';
import { pathOf } from '../kube/client.ts';
import { hasCode } from '../kube/errors.ts';
import type { Cluster } from './cluster.ts';
import { expectOk } from './control-plane.ts';
import { freePort, LOOPBACK } from './ports.ts';
import type { Supervisor } from './supervisor.ts';

/** Settings as a config file has them: without defaults. */
export interface Settings {
  [key: string]: unknown;
  webhookServer?: object;
  delivery?: object;
}

/** One `refgate serve` process. */
export interface Replica {
  /** Its process name and its `POD_NAME`. */
  readonly name: string;
  readonly webhookPort: number;
  /** Serves `/metrics`, `/healthz` and `/readyz`. */
  readonly probesUrl: string;
}

/** refgate on one cluster: the shipped manifests, and processes that run under the shipped ServiceAccount. */
export class Installation {
  readonly config: Config;
  readonly replicas: Replica[] = [];
  readonly #cluster: Cluster;
  readonly #processes: Supervisor;
  readonly #settings: Settings | undefined;

  /** Without `settings`, its processes get no config file. */
  constructor(cluster: Cluster, processes: Supervisor, settings?: Settings) {
    this.config = configOf(settings);
    this.#cluster = cluster;
    this.#processes = processes;
    this.#settings = settings;
  }

  /** Applies the CRDs and the RBAC of these roles. */
  async install(roles: readonly RoleName[]): Promise<void> {
    const { admin, name } = this.#cluster;
    const apply = (manifest: Manifest): Promise<unknown> =>
      admin.apply(resourceOf(manifest), manifest, { fieldManager: 'sandbox' });
    const manifests = manifestsFor({ config: this.config, roles }, ['namespace', 'crds', 'rbac']);
    await Promise.all(manifests.filter(({ metadata }) => !metadata.namespace).map(apply));
    await Promise.all(manifests.filter(({ metadata }) => metadata.namespace).map(apply));
    await this.#processes.waitFor(`apiserver-${name}`, () =>
      Promise.all(CUSTOM_KINDS.map(({ resource }) => admin.list(resource))),
    );
  }

  /** The text of a kubeconfig for refgate's own ServiceAccount. */
  kubeconfig(): Promise<string> {
    return this.#cluster.serviceAccountKubeconfig(this.config.namespace, this.config.serviceAccount);
  }

  /** Applies the shipped registration, with a loopback port in place of the Service. */
  async register(port: number): Promise<void> {
    const registration = webhookConfiguration(this.config);
    const webhooks = registration.webhooks?.map((webhook) => ({
      ...webhook,
      clientConfig: { url: `https://${LOOPBACK}:${port}${webhook.clientConfig.service?.path ?? ''}` },
    }));
    await this.#cluster.admin.apply(
      registrations,
      { ...registration, webhooks },
      { fieldManager: 'sandbox' },
    );
  }

  /** Starts one more process, and resolves once it is ready or, if it needs a project for that, alive. */
  async addReplica(roles: readonly RoleName[], webhookPort?: number): Promise<Replica> {
    const cluster = this.#cluster;
    const port = webhookPort ?? (await freePort());
    const probesAddress = `${LOOPBACK}:${await freePort()}`;
    const ordinal = this.replicas.length + 1;
    const name = `refgate-${cluster.name}${ordinal > 1 ? `-${ordinal}` : ''}`;
    const replica = { name, webhookPort: port, probesUrl: `http://${probesAddress}` };
    this.replicas.push(replica);
    const args = [
      ...NODE_FLAGS,
      join(packageRoot(), 'dist/bin/refgate.cjs'),
      'serve',
      '--roles',
      roles.join(','),
    ];
    args.push('--kubeconfig', await cluster.writeFile(`${name}.kubeconfig`, await this.kubeconfig()));
    args.push('--metrics-bind-address', probesAddress);
    if (this.#settings) {
      const webhookServer = { drainSeconds: 0, ...this.#settings.webhookServer, host: LOOPBACK, port };
      args.push(
        '--config',
        await cluster.writeFile(
          `${name}.yaml`,
          dump({ ...this.#settings, webhookServer }, { skipInvalid: true }),
        ),
      );
    }
    await this.#processes.run(name, {
      command: process.execPath,
      args,
      env: { POD_NAME: name },
      restarts: true,
      probe: () => expectOk(`${replica.probesUrl}/${this.#settings ? 'readyz' : 'healthz'}`),
    });
    return replica;
  }

  async ready(): Promise<void> {
    for (const { name, probesUrl } of this.replicas)
      await this.#processes.waitFor(name, () => expectOk(`${probesUrl}/readyz`));
  }

  /** Resolves once the API server calls the webhook and trusts it, which shows as a denial. */
  enforcing(): Promise<void> {
    const { admin, name } = this.#cluster;
    const body = JSON.stringify({
      apiVersion: workloads.apiVersion,
      kind: workloads.kind,
      metadata: { name: 'probe' },
      spec: { template: { spec: { runtime: {} } }, placements: [] },
    });
    const path = `${pathOf(workloads, { namespace: 'default' })}?dryRun=All`;
    return this.#processes.waitFor(`apiserver-${name}`, async () => {
      try {
        await admin.request({ method: 'POST', path, body });
      } catch (error) {
        if (hasCode(error, 403, 422)) return;
        throw error;
      }
      throw new Error('the webhook is not called');
    });
  }
}
