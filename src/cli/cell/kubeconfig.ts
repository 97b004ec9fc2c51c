import { setTimeout as sleep } from 'node:timers/promises';
import { DELIVERY_ACCOUNT } from '../../api/installation.ts';
import { CELL_NAMESPACE } from '../../api/keys.ts';
import { secrets, serviceAccounts } from '../../api/resources.ts';
import { KubeClient } from '../../kube/client.ts';
import { type Credentials, loadCredentials } from '../../kube/credentials.ts';
import { hasCode } from '../../kube/errors.ts';
import { findKubeconfig } from '../../kube/kubeconfig.ts';
import { UsageError } from '../failure.ts';
import { toYaml } from '../yaml-output.ts';

export interface CellAccess {
  cellKubeconfig: string;
  cellContext?: string;
  cellServer?: string;
  storeCredential?: boolean;
}

const TOKEN_SECRET = { namespace: CELL_NAMESPACE, name: `${DELIVERY_ACCOUNT}-token` };
const ACCOUNT_ANNOTATION = 'kubernetes.io/service-account.name';
const TOKEN_WAIT_MS = 20_000;
const OR_STORE = 'or pass --store-credential';

/** A kubeconfig with one context that names no file and runs no command. */
export async function selfContainedKubeconfig(name: string, access: CellAccess): Promise<string> {
  const choice = { kubeconfig: access.cellKubeconfig, context: access.cellContext };
  const credentials = await loadCredentials(choice);
  const { headers, tls } = await credentials.identity();
  const { exec, authProvider } =
    (await findKubeconfig(choice.kubeconfig, choice.context)).getCurrentUser() ?? {};
  if (access.storeCredential && (exec || (authProvider && authProvider.name !== 'tokenFile')))
    throw new UsageError(
      `${access.cellKubeconfig} gets a short-lived credential from a plugin; drop --store-credential`,
    );
  const user = access.storeCredential
    ? {
        token: /^Bearer (.+)/.exec(headers.authorization ?? '')?.[1],
        'client-certificate-data': base64(tls.cert),
        'client-key-data': base64(tls.key),
      }
    : { token: await mintToken(credentials) };
  const cluster = {
    server: access.cellServer ?? credentials.server,
    'certificate-authority-data': base64(tls.ca),
    'tls-server-name': tls.servername,
    'insecure-skip-tls-verify': tls.rejectUnauthorized === false || undefined,
    'proxy-url': credentials.proxy,
  };
  return toYaml({
    apiVersion: 'v1',
    kind: 'Config',
    clusters: [{ name, cluster }],
    users: [{ name, user }],
    contexts: [{ name, context: { cluster: name, user: name } }],
    'current-context': name,
  });
}

/** A token from a Secret, because one from TokenRequest expires, and nothing would renew it. */
async function mintToken(credentials: Credentials): Promise<string> {
  const cell = new KubeClient(credentials);
  const account = `ServiceAccount ${CELL_NAMESPACE}/${DELIVERY_ACCOUNT}`;
  try {
    if (!(await cell.get(serviceAccounts, { namespace: CELL_NAMESPACE, name: DELIVERY_ACCOUNT })))
      throw new Error(`the cell has no ${account}; install refgate's cell manifests there, ${OR_STORE}`);
    if (!(await cell.get(secrets, TOKEN_SECRET))) {
      await cell.create(secrets, {
        metadata: { ...TOKEN_SECRET, annotations: { [ACCOUNT_ANNOTATION]: DELIVERY_ACCOUNT } },
        type: 'kubernetes.io/service-account-token',
      });
    }
    for (const deadline = Date.now() + TOKEN_WAIT_MS; Date.now() < deadline; await sleep(50)) {
      const { metadata, data } = (await cell.get(secrets, TOKEN_SECRET)) ?? {};
      if (data?.token && metadata?.annotations?.[ACCOUNT_ANNOTATION] === DELIVERY_ACCOUNT)
        return Buffer.from(data.token, 'base64').toString();
    }
    throw new Error(`the cell issued no token for ${account}; check its controller manager, ${OR_STORE}`);
  } catch (error) {
    if (!hasCode(error, 403)) throw error;
    throw new Error(
      `the cell's kubeconfig may not mint a token for ${account}; use an administrator's, ${OR_STORE}`,
    );
  } finally {
    cell.close();
  }
}

function base64(pem: unknown): string | undefined {
  return pem ? Buffer.from(String(pem)).toString('base64') : undefined;
}
