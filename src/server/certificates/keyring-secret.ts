// The keyring as a TLS Secret.
import type { Secret } from '../../api/objects.ts';
import { decoded, isServable, pairIn } from './pem.ts';
import { type Issued, isSelfIssued, type Keyring } from './renewal.ts';

const CURRENT = { certName: 'tls.crt', keyName: 'tls.key', caName: 'ca.crt' };
const NEXT = { certName: 'next.crt', keyName: 'next.key', caName: 'next-ca.crt' };
const PREVIOUS_CA = 'previous-ca.crt';

/** Goes by who signed the certificate, because labels survive when another issuer takes a Secret over. */
export function isSupplied(secret: Secret | undefined): boolean {
  const { cert, key } = pairIn(secret);
  return (cert !== '' || key !== '') && !isSelfIssued(cert);
}

/** Undefined when the Secret is absent or damaged. */
export function keyringIn(secret: Secret | undefined): Keyring | undefined {
  const issuedAt = (keys: typeof CURRENT): Issued | undefined => {
    const issued = { ...pairIn(secret, keys), ca: decoded(secret?.data?.[keys.caName]) };
    return isServable(issued) && isSelfIssued(issued.ca) ? issued : undefined;
  };
  const current = issuedAt(CURRENT);
  const previousCa = decoded(secret?.data?.[PREVIOUS_CA]);
  return (
    current && {
      current,
      next: issuedAt(NEXT),
      previousCa: isSelfIssued(previousCa) ? previousCa : undefined,
    }
  );
}

export function dataOf({ current, next, previousCa }: Keyring): Record<string, string> {
  const entriesOf = (
    { cert, key, ca }: Issued,
    { certName, keyName, caName }: typeof CURRENT,
  ): Record<string, string> => ({
    [certName]: btoa(cert),
    [keyName]: btoa(key),
    [caName]: btoa(ca),
  });
  return {
    ...entriesOf(current, CURRENT),
    ...(next && entriesOf(next, NEXT)),
    ...(previousCa && { [PREVIOUS_CA]: btoa(previousCa) }),
  };
}
