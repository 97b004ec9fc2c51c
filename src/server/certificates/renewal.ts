// When a self-issued certificate changes. A new CA is trusted before it is used, and the old one after.
import { isIP } from 'node:net';
import type { Pair } from '../../kube/certificates.ts';
import { certificatesIn, parseCertificate } from './pem.ts';

export const AUTHORITY_NAME = 'refgate self-issued CA';
export const VALID_DAYS = 365;
/** Time for every API server to load a changed `caBundle`. */
export const TRUST_MS = 5000;
/** Time for every replica to load a changed certificate, even across a broken watch. */
export const RETIRE_MS = 600_000;

/** A serving pair with the CA that signed it. The CA's key is thrown away, so it signs nothing else. */
export interface Issued extends Pair {
  readonly ca: string;
}

/** What replicas share. */
export interface Keyring {
  readonly current: Issued;
  readonly next?: Issued;
  readonly previousCa?: string;
}

export interface Circumstances {
  now: number;
  hosts: readonly string[];
  /** How long the registration has trusted the keyring as it is now. */
  trustedForMs: number;
}

export type Step = 'replace' | 'stage' | 'promote' | 'retire' | { waitMs: number };

export function nextStep(
  { current, next, previousCa }: Keyring,
  { now, hosts, trustedForMs }: Circumstances,
): Step {
  const { renewsAt, expiresAt } = lifeOf(current, hosts);
  if (now >= expiresAt) return 'replace';
  if (next) {
    if (now >= lifeOf(next, hosts).renewsAt) return 'stage';
    return trustedForMs >= TRUST_MS ? 'promote' : { waitMs: TRUST_MS - trustedForMs };
  }
  // There is room for one old CA, and some replica may still depend on it.
  if (previousCa && trustedForMs < TRUST_MS) return { waitMs: TRUST_MS - trustedForMs };
  if (now >= renewsAt) return 'stage';
  if (previousCa && trustedForMs >= RETIRE_MS) return 'retire';
  return { waitMs: Math.min(renewsAt - now, previousCa ? RETIRE_MS - trustedForMs : RETIRE_MS) };
}

/** Renewal is due after two thirds of its life, or at once if it lacks a host. */
function lifeOf({ cert }: Pair, hosts: readonly string[]): { renewsAt: number; expiresAt: number } {
  const certificate = parseCertificate(cert);
  if (!certificate) return { renewsAt: 0, expiresAt: 0 };
  const expiresAt = Date.parse(certificate.validTo);
  const covered = hosts.every((host) =>
    isIP(host) ? certificate.checkIP(host) : certificate.checkHost(host),
  );
  return {
    renewsAt: covered ? expiresAt - (expiresAt - Date.parse(certificate.validFrom)) / 3 : 0,
    expiresAt,
  };
}

export function isSelfIssued(pem: string): boolean {
  return parseCertificate(pem)?.issuer === `CN=${AUTHORITY_NAME}`;
}

/** The `caBundle` that trusts the keyring, along with every CA that someone else put there. */
export function bundleFor({ current, next, previousCa }: Keyring, present: string): string {
  const others = certificatesIn(present).filter((pem) => !isSelfIssued(pem));
  return [...others, previousCa, current.ca, next?.ca].join('');
}
