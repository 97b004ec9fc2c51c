// Certificates that someone else issues. They are read and never written.
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { secrets } from '../../api/resources.ts';
import type { Pair } from '../../kube/certificates.ts';
import type { Address, KubeClient } from '../../kube/client.ts';
import { messageOf } from '../../kube/errors.ts';
import { Informer } from '../../runtime/informer.ts';
import { pause, type Scope } from '../../runtime/scope.ts';
import { isServable, pairIn, type TLS_KEYS } from './pem.ts';

const POLL_MS = 1000;

/** Polls, because a mounted Secret changes by a swap of links that file watches miss. */
export async function followFiles(
  { certDir, certName, keyName }: typeof TLS_KEYS & { certDir: string },
  { signal, log }: Scope,
  offer: (pair: Pair) => void,
): Promise<void> {
  let lastFailure: string | undefined;
  while (!signal.aborted) {
    try {
      const cert = await readFile(join(certDir, certName), 'utf8');
      const pair = { cert, key: await readFile(join(certDir, keyName), 'utf8') };
      if (!isServable(pair)) throw new Error(`${certName} and ${keyName} are not a certificate and its key`);
      offer(pair);
      lastFailure = undefined;
    } catch (error) {
      if (messageOf(error) !== lastFailure)
        log.warn({ certDir, error: messageOf(error) }, 'waiting for a usable certificate');
      lastFailure = messageOf(error);
    }
    await pause(POLL_MS, signal);
  }
}

export function followSecret(
  client: KubeClient,
  { namespace, name }: Address,
  keys: typeof TLS_KEYS,
  scope: Scope,
  offer: (pair: Pair) => void,
): void {
  const informer = new Informer(client, secrets, scope, {
    namespace,
    fieldSelector: `metadata.name=${name}`,
  });
  const read = (): void => {
    const pair = pairIn(informer.get(`${namespace}/${name}`), keys);
    if (isServable(pair)) offer(pair);
    else if (!scope.signal.aborted)
      scope.log.warn({ namespace, name, ...keys }, 'waiting for a usable certificate');
  };
  void informer.start().then(() => {
    informer.onChange(read);
    read();
  });
}
