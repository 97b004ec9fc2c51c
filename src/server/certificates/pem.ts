import { X509Certificate } from 'node:crypto';
import { createSecureContext } from 'node:tls';
import type { Secret } from '../../api/objects.ts';
import type { Pair } from '../../kube/certificates.ts';

export const TLS_KEYS = { certName: 'tls.crt', keyName: 'tls.key' };

/** False for a half-written file, and for a key that belongs to another certificate. */
export function isServable(pair: Pair): boolean {
  try {
    createSecureContext(pair);
    return pair.cert !== '' && pair.key !== '';
  } catch {
    return false;
  }
}

export function parseCertificate(pem: string): X509Certificate | undefined {
  try {
    return new X509Certificate(pem);
  } catch {
    return undefined;
  }
}

export function certificatesIn(bundle: string): string[] {
  return (bundle.match(/-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----/g) ?? []).map(
    (pem) => `${pem}\n`,
  );
}

export function decoded(base64 = ''): string {
  return Buffer.from(base64, 'base64').toString();
}

export function pairIn(secret: Secret | undefined, { certName, keyName } = TLS_KEYS): Pair {
  return { cert: decoded(secret?.data?.[certName]), key: decoded(secret?.data?.[keyName]) };
}
