import { X509Certificate } from 'node:crypto';
import type { Pair } from '../../kube/certificates.ts';
import { KubeClient } from '../../kube/client.ts';
import type { RoleContext } from '../../runtime/role.ts';
import { stopped } from '../../runtime/scope.ts';
import { certificateMetrics } from './metrics.ts';
import { selfIssue } from './self-issued.ts';
import { followFiles, followSecret } from './supplied.ts';

/**
 * Calls `use` with the serving certificate, and again whenever it changes, until the scope ends.
 * Resolves after the first call, or without one if the scope ends first.
 */
export async function servingCertificates(
  { config, credentials, scope }: RoleContext,
  use: (pair: Pair) => void,
): Promise<void> {
  const { certDir, certName, keyName, secretRef } = config.webhookServer.tls;
  await new Promise<void>((resolve, reject) => {
    let served: string | undefined;
    const offer = (pair: Pair): void => {
      if (pair.cert === served || scope.signal.aborted) return;
      use(pair);
      served = pair.cert;
      const expires = new Date(new X509Certificate(pair.cert).validTo);
      certificateMetrics(scope.registry).expiry.set(+expires / 1000);
      scope.log.info({ expires }, 'serving a certificate');
      resolve();
    };
    void stopped(scope.signal).then(resolve);
    if (certDir && !secretRef) {
      followFiles({ certDir, certName, keyName }, scope, offer).catch(reject);
      return;
    }
    const client = new KubeClient(credentials, { signal: scope.signal, connections: 1 });
    if (secretRef)
      followSecret(
        client,
        { namespace: config.namespace, ...secretRef },
        { certName, keyName },
        scope,
        offer,
      );
    else selfIssue(client, config, scope, offer).catch(reject);
  });
}
