import { describe, expect, test } from 'vitest';
import { createAuthority, issueServing, validFor } from '../../../src/kube/certificates.ts';
import { dataOf, isSupplied, keyringIn } from '../../../src/server/certificates/keyring-secret.ts';
import {
  AUTHORITY_NAME,
  bundleFor,
  nextStep,
  RETIRE_MS,
  TRUST_MS,
} from '../../../src/server/certificates/renewal.ts';

const DAY = 86_400_000;
const start = Date.UTC(2030, 0, 1);
const hosts = ['refgate.refgate-system.svc', '127.0.0.1'];

async function issued(day: number, name = AUTHORITY_NAME) {
  const validity = validFor(90, start + day * DAY);
  const authority = await createAuthority(name, validity);
  return { ...(await issueServing(authority, hosts, validity)), ca: authority.cert };
}

const [current, next, foreign] = await Promise.all([issued(0), issued(60), issued(0, 'someone else')]);
const secretOf = (data: Record<string, string>) => ({ metadata: { name: 'certificate' }, data });

describe('nextStep', () => {
  const wait = { waitMs: expect.any(Number) };
  test.each([
    ['leaves a young certificate alone', { current }, 59, RETIRE_MS, wait],
    ['stages a successor after two thirds of its life', { current }, 60, 0, 'stage'],
    ['does not use a successor before it is trusted', { current, next }, 61, TRUST_MS - 1, { waitMs: 1 }],
    ['uses a trusted successor', { current, next }, 61, TRUST_MS, 'promote'],
    [
      'keeps the old CA while replicas may still use it',
      { current: next, previousCa: current.ca },
      61,
      RETIRE_MS - 7,
      { waitMs: 7 },
    ],
    ['then drops the old CA', { current: next, previousCa: current.ca }, 61, RETIRE_MS, 'retire'],
    ['replaces an expired certificate at once', { current, next }, 90, 0, 'replace'],
    [
      'does not promote a successor that has itself aged',
      { current: next, next: current },
      70,
      TRUST_MS,
      'stage',
    ],
  ])('%s', (_name, keyring, day, trustedForMs, step) => {
    expect(nextStep(keyring, { now: start + day * DAY, hosts, trustedForMs })).toEqual(step);
  });

  test.each(['other.example', '127.0.0.2'])('renews a certificate that lacks the host %s', (host) => {
    expect(nextStep({ current }, { now: start, hosts: [...hosts, host], trustedForMs: 0 })).toBe('stage');
  });
});

test("a bundle keeps other people's CAs and drops refgate's stale ones", () => {
  const bundle = bundleFor({ current: next }, current.ca + foreign.ca.replaceAll('\n', '\r\n'));
  expect(bundle.replaceAll('\r', '')).toBe(foreign.ca + next.ca);
  expect(bundleFor({ current: next }, bundle)).toBe(bundle);
});

describe('the Secret', () => {
  test('holds a whole keyring', () => {
    const keyring = { current, next, previousCa: current.ca };
    expect(keyringIn(secretOf(dataOf(keyring)))).toEqual(keyring);
  });

  test("is refgate's to mend when its own key does not fit", () => {
    const secret = secretOf(dataOf({ current: { ...current, key: next.key } }));
    expect([isSupplied(secret), keyringIn(secret)]).toEqual([false, undefined]);
  });

  test.each([
    ['a certificate of another issuer', dataOf({ current: foreign }), true],
    ['a key that waits for its certificate', { 'tls.key': btoa(foreign.key) }, true],
    ['something unreadable', { 'tls.crt': btoa('?') }, true],
    ['empty placeholders', { 'tls.crt': '', 'tls.key': '' }, false],
  ])('with %s counts as supplied or not', (_name, data, supplied) => {
    expect(isSupplied(secretOf(data))).toBe(supplied);
  });
});
