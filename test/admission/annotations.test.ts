import { expect, test } from 'vitest';
import { validateWorkload } from '../../src/admission/rules/validate.ts';
import { configOf } from '../../src/api/config/config.ts';
import { kindsOf } from '../../src/references/kinds.ts';
import { workload } from '../support/workload.ts';
import { edited, objectOf, podSpec } from './objects.ts';

const config = configOf({ presets: ['argo-rollouts'], delivery: { backend: 'direct' } });
const own = (key: string) => `metadata.annotations[${key}]`;
const CELLS = own('refgate.dev/cells');
const ROLL = own('refgate.dev/roll-on-change');

function faultsOf(name: string, changes: Record<string, unknown>, settings = config) {
  const kind = kindsOf(config).all.find((row) => row.kind === name);
  const object = name === 'Workload' ? workload({ namespace: 'shop' }) : objectOf(kind, 'shop', podSpec());
  return validateWorkload(edited(object, changes), settings);
}

test.each([
  [
    'Deployment',
    own('refgate.dev/roll-on-chnage'),
    'true',
    '"refgate.dev/roll-on-chnage" is not a refgate annotation',
  ],
  ['Deployment', own('refgate.io/cells'), 'a=b', 'use refgate.dev/cells'],
  ['Workload', own('Refgate.dev/Roster'), 'true', 'use refgate.dev/roster'],
  ['Deployment', ROLL, 'True', '"True" is not supported; use true or false'],
  ['Deployment', ROLL, true, 'in quotes'],
  ['Deployment', CELLS, '', 'is not a label requirement'],
  ['Deployment', CELLS, 'tier: edge', '"tier: edge" is not a label requirement'],
  ['Deployment', own('refgate.dev/roster'), 'true', 'no effect on a Deployment'],
  ['Job', ROLL, 'true', 'no effect on a Job'],
  ['Pod', CELLS, 'a=b', 'no effect on a Pod'],
  ['ReplicaSet', own('refgate.dev/protect-sources'), 'true', 'no effect on a ReplicaSet'],
  ['Workload', CELLS, 'a=b', 'no effect on a Workload'],
  ['Deployment', 'metadata.labels[refgate.dev/roll-on-change]', 'true', 'make it an annotation'],
  ['Deployment', `spec.template.${ROLL}`, 'true', "move it to the Deployment's own"],
  ['Workload', `spec.template.${ROLL}`, 'true', "move it to the Workload's own"],
  ['CronJob', `spec.jobTemplate.${CELLS}`, 'a=b', "move it to the CronJob's own"],
  ['PodTemplate', `template.${own('refgate.dev/nothing')}`, 'x', 'is not a refgate annotation'],
])('%s %s = %j is reported', (kind, field, value, message) => {
  expect(faultsOf(kind, { [field]: value })).toMatchObject([
    { field, message: expect.stringContaining(message) },
  ]);
});

test.each([
  ['Deployment', CELLS, 'tier in (edge, core)'],
  ['Rollout', CELLS, 'tier=edge'],
  ['Job', ROLL, 'false'],
  ['Deployment', own('refgate.example.com/owner'), 'x'],
  ['Deployment', own('refgate.dev/observed-input'), '{}'],
  ['Deployment', `spec.template.${own('refgate.dev/config-hash')}`, 'abc'],
  ['Pod', own('refgate.dev/config-hash'), 'abc'],
])('%s %s = %j passes', (kind, field, value) => {
  expect(faultsOf(kind, { [field]: value })).toEqual([]);
});

test('what a controller copied from the owner is not reported again', () => {
  expect(
    faultsOf('ReplicaSet', {
      [CELLS]: 'a=b',
      [ROLL]: 'true',
      'metadata.ownerReferences': [{ controller: true }],
    }),
  ).toEqual([]);
});

test.each([
  ['karmada', 'Deployment', {}, configOf({ delivery: { backend: 'karmada', hubKubeconfig: 'hub' } })],
  ['kube-system', 'Deployment', { 'metadata.namespace': 'kube-system' }, config],
  ['spec.workloadRef', 'Rollout', { 'spec.workloadRef': { name: 'web' } }, config],
])('delivery is refused with %s', (cause, kind, changes, settings) => {
  expect(faultsOf(kind, { [CELLS]: 'a=b', ...changes }, settings)).toEqual([
    { type: 'Forbidden', field: CELLS, message: expect.stringContaining(cause) },
  ]);
});
