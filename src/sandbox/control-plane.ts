import { generateKeyPairSync } from 'node:crypto';
import { join } from 'node:path';
import { configMaps, namespaces, resource, serviceAccounts } from '../api/resources.ts';
import { issueServing, validFor } from '../kube/certificates.ts';
import type { Address, Collection } from '../kube/client.ts';
import { Transport } from '../kube/transport.ts';
import type { Binaries } from './binaries.ts';
import { type Cluster, VALID_DAYS } from './cluster.ts';
import { freePort, LOOPBACK } from './ports.ts';
import type { Supervisor } from './supervisor.ts';

const CONTROLLERS = [
  'clusterrole-aggregation',
  'cronjob',
  'daemonset',
  'deployment',
  'garbagecollector',
  'job',
  'namespace',
  'pvc-protection',
  'replicaset',
  'replicationcontroller',
  'resourcequota',
  'root-ca-cert-publisher',
  'serviceaccount',
  'serviceaccount-token',
  'statefulset',
];

const UNTHROTTLED = ['--kube-api-qps=5000', '--kube-api-burst=5000'];
const SOLE_REPLICA = ['--leader-elect=false', '--secure-port=0'];

const clusterRoles = resource<{ rules?: unknown[] }>(
  'rbac.authorization.k8s.io/v1',
  'ClusterRole',
  'clusterroles',
);

/** Starts Kubernetes' own programs. All clusters share one etcd, each under its own prefix. */
export class ControlPlane {
  readonly #binaries: Binaries;
  readonly #processes: Supervisor;
  readonly #etcdUrl: string;
  readonly #tokenKey = new Map<Cluster, string>();

  private constructor(binaries: Binaries, processes: Supervisor, etcdUrl: string) {
    this.#binaries = binaries;
    this.#processes = processes;
    this.#etcdUrl = etcdUrl;
  }

  static async start(binaries: Binaries, processes: Supervisor, stateDir: string): Promise<ControlPlane> {
    const clients = `http://${LOOPBACK}:${await freePort()}`;
    const peers = `http://${LOOPBACK}:${await freePort()}`;
    await processes.run('etcd', {
      command: binaries.etcd,
      args: [
        `--data-dir=${join(stateDir, 'etcd')}`,
        `--listen-client-urls=${clients}`,
        `--advertise-client-urls=${clients}`,
        `--listen-peer-urls=${peers}`,
        `--initial-advertise-peer-urls=${peers}`,
        `--initial-cluster=default=${peers}`,
        '--unsafe-no-fsync',
        // A lone member still waits for an election.
        '--heartbeat-interval=20',
        '--election-timeout=100',
      ],
      probe: () => expectOk(`${clients}/health`),
    });
    return new ControlPlane(binaries, processes, clients);
  }

  async startApiServer(cluster: Cluster, flags: readonly string[] = []): Promise<void> {
    const serving = await issueServing(cluster.authority, [LOOPBACK, 'localhost'], validFor(VALID_DAYS));
    const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
    const tokenKey = await cluster.writeFile(
      'token.key',
      privateKey.export({ type: 'sec1', format: 'pem' }).toString(),
    );
    this.#tokenKey.set(cluster, tokenKey);
    await this.#processes.run(`apiserver-${cluster.name}`, {
      command: this.#binaries['kube-apiserver'],
      args: [
        `--etcd-servers=${this.#etcdUrl}`,
        `--etcd-prefix=/${cluster.name}`,
        `--bind-address=${LOOPBACK}`,
        `--advertise-address=${LOOPBACK}`,
        `--secure-port=${cluster.port}`,
        `--tls-cert-file=${await cluster.writeFile('serving.crt', serving.cert)}`,
        `--tls-private-key-file=${await cluster.writeFile('serving.key', serving.key)}`,
        `--client-ca-file=${await cluster.writeFile('ca.crt', cluster.authority.cert)}`,
        `--service-account-issuer=https://${cluster.name}.sandbox.invalid`,
        `--service-account-key-file=${tokenKey}`,
        `--service-account-signing-key-file=${tokenKey}`,
        '--service-cluster-ip-range=10.96.0.0/16',
        // Endpoints may not be on loopback, and no node controller runs to lift a new node's taint.
        '--endpoint-reconciler-type=none',
        '--disable-admission-plugins=TaintNodesByCondition',
        '--shutdown-watch-termination-grace-period=1s',
        ...(flags.some(isAuthorizerChoice) ? [] : ['--authorization-mode=RBAC']),
        ...flags,
      ],
      probe: async () => {
        await expectReady(cluster);
        await expectObject(cluster, namespaces, { name: 'default' });
      },
    });
  }

  /** Start it after the CRDs are installed, or its garbage collector learns of them only 30 s later. */
  async startControllers(cluster: Cluster): Promise<void> {
    const kubeconfig = await cluster.userKubeconfig('system:kube-controller-manager');
    await this.#processes.run(`controllers-${cluster.name}`, {
      command: this.#binaries['kube-controller-manager'],
      args: [
        `--kubeconfig=${await cluster.writeFile('controllers.kubeconfig', kubeconfig)}`,
        `--controllers=${CONTROLLERS.join(',')}`,
        '--use-service-account-credentials',
        `--service-account-private-key-file=${this.#tokenKey.get(cluster)}`,
        ...SOLE_REPLICA,
        ...UNTHROTTLED,
      ],
      probe: async () => {
        await expectObject(cluster, serviceAccounts, { namespace: 'default', name: 'default' });
        await expectObject(cluster, configMaps, { namespace: 'default', name: 'kube-root-ca.crt' });
        const { rules } = await expectObject(cluster, clusterRoles, { name: 'admin' });
        if (!JSON.stringify(rules).includes('"pods/log"'))
          throw new Error('the admin role is not aggregated yet');
      },
    });
  }

  async startScheduler(cluster: Cluster): Promise<void> {
    const kubeconfig = await cluster.userKubeconfig('system:kube-scheduler');
    await this.#processes.run(`scheduler-${cluster.name}`, {
      command: this.#binaries['kube-scheduler'],
      args: [
        `--kubeconfig=${await cluster.writeFile('scheduler.kubeconfig', kubeconfig)}`,
        ...SOLE_REPLICA,
        ...UNTHROTTLED,
      ],
    });
  }
}

function isAuthorizerChoice(flag: string): boolean {
  return /^--authorization-(mode|config)=/.test(flag);
}

export async function expectOk(url: string): Promise<void> {
  const response = await fetch(url, { signal: AbortSignal.timeout(5000) });
  await response.arrayBuffer();
  if (!response.ok) throw new Error(`${url} answered ${response.status}`);
}

async function expectReady({ credentials }: Cluster): Promise<void> {
  const transport = new Transport(credentials, 1);
  try {
    const { code } = await transport.send({ method: 'GET', path: '/readyz', timeoutMs: 5000 });
    if (code !== 200) throw new Error(`/readyz answered ${code}`);
  } finally {
    transport.close();
  }
}

async function expectObject<T>({ admin }: Cluster, collection: Collection<T>, at: Address): Promise<T> {
  const object = await admin.get(collection, at);
  if (!object) throw new Error(`${collection.kind} ${at.name} does not exist yet`);
  return object;
}
