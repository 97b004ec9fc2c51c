import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { Annotation, Label } from '../../../src/api/keys.ts';
import { revisionOf } from '../../../src/api/revision.ts';
import { demandOf, judge, type Subject } from '../../../src/cell/gate/decision.ts';
import { instanceNeeds, podNeeds } from '../../../src/cell/needs.ts';
import { type DeploymentShape, deployment, gatedPod, passwordFrom, settingsOf } from '../objects.ts';

const ERROR = JSON.stringify({ reason: 'SourceNotFound', message: 'Secret "db" does not exist' });
const TERMINAL = {
  type: 'ReferencedDataReady',
  status: 'False',
  reason: 'SourceTooLarge',
  message: 'big',
  lastTransitionTime: '',
} as const;

function subject(kind: string, shape: DeploymentShape = {}, replica: Partial<Subject['replica']> = {}) {
  const owner = deployment({ uid: 'uid', container: passwordFrom('db'), ...shape });
  return {
    deployment: owner,
    replica: {
      kind,
      metadata: { namespace: 'shop', name: 'web-0' },
      deployment: { name: 'web', uid: 'uid' },
      revision: revisionOf(owner),
      needs: instanceNeeds(owner.spec.template.spec),
      ...replica,
    },
  };
}

const tokensOf = (of: Subject, config?: object) =>
  demandOf(of, settingsOf(config)).awaited?.map(({ token }) => token);

describe.each(['Pod', 'Instance'])('the demand of a %s', (kind) => {
  test.each<[string, DeploymentShape, string, RegExp]>([
    [
      'a terminal error',
      { annotations: { [Annotation.error]: ERROR } },
      'False SourceNotFound',
      /"db" does not/,
    ],
    [
      'an error beside a bad set',
      { annotations: { [Annotation.error]: ERROR, [Annotation.expected]: '[' } },
      'False SourceNotFound',
      /db/,
    ],
    [
      'a malformed error',
      { annotations: { [Annotation.error]: '{}' } },
      'Unknown Resolving',
      /data-error .* malformed/,
    ],
    [
      'a blank set',
      { annotations: { [Annotation.expected]: '' } },
      'Unknown Resolving',
      /expected.* malformed/,
    ],
    [
      'a set of other things',
      { annotations: { [Annotation.expected]: '["Pod/db"]' } },
      'Unknown Resolving',
      /malformed/,
    ],
    [
      'a malformed record',
      { annotations: { [Annotation.resolved]: 'null' } },
      'Unknown Resolving',
      /resolved .* malformed/,
    ],
    [
      'no set',
      { annotations: { [Annotation.expected]: undefined as never } },
      'Unknown Resolving',
      /not yet resolved/,
    ],
    [
      'a record of another template',
      { resolved: { template: 'earlier' } },
      'Unknown Resolving',
      /not yet resolved/,
    ],
  ])('holds on %s', (_, shape, outcome, message) => {
    const { hold } = demandOf(subject(kind, shape), settingsOf());
    expect(`${hold?.status} ${hold?.reason}`).toBe(outcome);
    expect(hold?.message).toMatch(message);
  });

  test('holds while its deployment is absent, or is a later namesake', () => {
    const { replica } = subject(kind);
    expect(demandOf({ replica }, settingsOf()).hold?.reason).toBe('Resolving');
    expect(demandOf({ replica, deployment: deployment({ uid: 'other' }) }, settingsOf()).hold?.reason).toBe(
      'Resolving',
    );
  });

  test('awaits the expected set and its own required references, with keys and versions', () => {
    const shape = {
      annotations: { [Annotation.expected]: '["ConfigMap/extra"]' },
      resolved: { versions: { 'Secret/db': '7' } },
    };
    expect(demandOf(subject(kind, shape), settingsOf()).awaited).toEqual([
      { token: 'ConfigMap/extra', keys: [] },
      { token: 'Secret/db', keys: ['password'], version: '7' },
    ]);
    expect(
      demandOf(subject(kind, shape), settingsOf({ delivery: {} })).awaited?.[1]?.version,
    ).toBeUndefined();
  });

  test('awaits an optional source only if it is expected', () => {
    const container = { envFrom: [{ secretRef: { name: 'maybe', optional: true } }] };
    expect(tokensOf(subject(kind, { container }))).toEqual(['Secret/maybe']);
    expect(tokensOf(subject(kind, { container, annotations: { [Annotation.expected]: '[]' } }))).toEqual([]);
  });

  test("takes another resolver's set, and its terminal condition", () => {
    const foreign = subject(kind, { annotations: { [Annotation.resolved]: undefined as never } });
    expect(tokensOf(foreign)).toEqual(['Secret/db']);
    const own = subject(kind);
    for (const { deployment } of [foreign, own]) deployment.status = { conditions: [TERMINAL] };
    expect(demandOf(foreign, settingsOf()).hold?.reason).toBe('SourceTooLarge');
    expect(tokensOf(own)).toEqual(['Secret/db']);
  });

  test("needs no annotation when every source is trusted in the project's namespace", () => {
    const trusted = subject(kind, { configMaps: ['kube-root-ca.crt'] });
    trusted.deployment.metadata.annotations = {};
    trusted.deployment.metadata.labels = { [Label.upstreamNamespace]: 'upstream' };
    const trusting = (namespace: string) => ({ trustedSources: [{ kind: 'Secret', name: 'db', namespace }] });
    expect(tokensOf(trusted, trusting('upstream'))).toEqual([]);
    expect(tokensOf(trusted, trusting('shop'))).toBeUndefined();
  });
});

test('a Pod of another revision is held', () => {
  expect(demandOf(subject('Pod', {}, { revision: 'earlier' }), settingsOf()).hold?.reason).toBe('Resolving');
});

test('an outdated Instance awaits its own sources too, and a Pod not those that the cell added', () => {
  const needs = podNeeds(gatedPod('shop', 'web-0', ['other']).spec);
  expect(tokensOf(subject('Instance', {}, { needs }))).toEqual(['Secret/db', 'Secret/other']);
  expect(tokensOf(subject('Pod', {}, { needs }))).toEqual(['Secret/db']);
});

test('with no deployment an Instance is held, and a Pod awaits what its author named', () => {
  const imagePullSecrets = ['inherited', 'mounted', 'own'].map((name) => ({ name }));
  const replica = {
    deployment: undefined,
    needs: podNeeds(gatedPod('shop', 'solo', ['mounted'], { imagePullSecrets }).spec),
  };
  expect(demandOf(subject('Instance', {}, replica), settingsOf()).hold?.message).toMatch(/owner/);
  expect(tokensOf({ ...subject('Pod', {}, replica), inherited: ['inherited', 'mounted'] })).toEqual([
    'Secret/mounted',
    'Secret/own',
  ]);
});

test('it opens exactly when every companion is present, new enough and complete', () => {
  const keys = fc.subarray(['a', 'b', '__proto__']);
  const version = fc.option(fc.bigInt({ min: 1n, max: 10n ** 20n }), { nil: undefined });
  const pair = fc.record({
    keys,
    version,
    held: fc.option(fc.record({ keys, version }), { nil: undefined, freq: 10 }),
  });
  fc.assert(
    fc.property(fc.array(pair, { maxLength: 3 }), (pairs) => {
      const good = pairs.map(
        ({ keys, version = 0n, held }) =>
          held !== undefined &&
          (held.version ?? 0n) >= version &&
          keys.every((key) => held.keys.includes(key)),
      );
      const { verdict, present } = judge(
        pairs.map(({ keys, version }, index) => ({
          token: `Secret/s${index}`,
          keys,
          version: version?.toString(),
        })),
        pairs.map(({ held }) => held && { version: held.version?.toString(), keys: new Set(held.keys) }),
      );
      expect(verdict.status).toBe(good.every(Boolean) ? 'True' : 'False');
      expect(present).toBe(good.filter(Boolean).length);
      expect(pairs.map((_, index) => !verdict.message.includes(`Secret/s${index}`))).toEqual(good);
    }),
    { seed: 4, numRuns: 500 },
  );
});

test('a long list of missing companions is cut short', () => {
  const awaited = Array.from({ length: 256 }, (_, index) => ({ token: `Secret/s${index}`, keys: [] }));
  expect(judge(awaited, []).verdict.message).toMatch(/^waiting for Secret\/s0, .*Secret\/s19, and 236 more$/);
});
