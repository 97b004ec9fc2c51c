import fc from 'fast-check';
import { expect, test } from 'vitest';
import { deployments } from '../../src/api/resources.ts';
import { configHashMatches, isReadyForInput, isRolledOut } from '../../src/readiness/input.ts';
import { judgeReadiness } from '../../src/readiness/judge.ts';
import { deployment, job, statefulSet } from './objects.ts';

const env = (entry: object) => [{ name: 'other' }, { env: [{ name: 'CONFIG_HASH', ...entry }] }];
const hashed = { spec: { containers: env({ value: 'abc' }) } };

test.each([
  ['a container', hashed, 'abc', true],
  ['an init container', { spec: { initContainers: env({ value: 'abc' }) } }, 'abc', true],
  ['the annotation', { metadata: { annotations: { 'refgate.dev/config-hash': 'abc' } } }, 'abc', true],
  ['another hash', hashed, 'abd', false],
  ['valueFrom', { spec: { containers: env({ value: 'abc', valueFrom: { fieldRef: {} } }) } }, 'abc', false],
  ['an empty hash', { spec: { containers: env({ value: '' }) } }, '', false],
  ['no template', undefined, 'abc', false],
])('configHashMatches: %s', (_name, template, expected, matches) => {
  expect(configHashMatches(deployment({ spec: { template } }), expected)).toBe(matches);
});

test.each([
  ['rolled out on the hash', deployment({ spec: { template: hashed } }), true],
  ['rolled out on no hash', deployment(), false],
  [
    'the hash is only in the spec so far',
    deployment({ spec: { template: hashed }, status: { observedGeneration: 1 } }),
    false,
  ],
  [
    'a partition',
    statefulSet({ spec: { template: hashed }, status: { updatedReplicas: 1, currentRevision: 'old' } }),
    false,
  ],
  [
    'no replicas',
    { ...deployment({ spec: { template: hashed, replicas: 0 } }), status: { observedGeneration: 2 } },
    false,
  ],
  ['a kind that does not roll', job({ spec: { template: hashed } }), false],
  ['absent', undefined, false],
])('isReadyForInput reads once: %s', async (_name, object, expected) => {
  const reads: unknown[] = [];
  const client = { get: async (_resource, address) => reads.push(address) && object };
  expect(await isReadyForInput(client, deployments, { name: 'web' }, 'abc')).toBe(expected);
  expect(reads).toEqual([{ name: 'web' }]);
});

test('a rollout is done exactly when all of its Pods are new and ready, and as many as wanted', () => {
  const pods = fc.array(fc.record({ updated: fc.boolean(), ready: fc.boolean() }), { maxLength: 3 });
  const property = fc.property(fc.nat(3), pods, (replicas, all) => {
    const ready = all.filter((pod) => pod.ready).length;
    const updatedReplicas = all.filter((pod) => pod.updated).length;
    const object = deployment({
      spec: { replicas },
      status: { replicas: all.length, updatedReplicas, readyReplicas: ready, availableReplicas: ready },
    });
    const done = all.length === replicas && all.every((pod) => pod.updated && pod.ready);
    expect([isRolledOut(object), judgeReadiness({ object })?.state === 'ready']).toEqual([done, done]);
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
});
