import { expect, test } from 'vitest';
import { needsReview } from '../../src/admission/updates.ts';
import { KindTable } from '../../src/references/kinds.ts';
import { workload } from '../support/workload.ts';
import { deploymentOf, edited, objectOf, podSpec } from './objects.ts';

const kinds = new KindTable({ presets: ['argo-rollouts'] });
const web = workload({ namespace: 'shop' });
const onTemplate = (key: string) => `spec.template.metadata.annotations[${key}]`;

function reviewsBothWays(name: string, field: string, value: unknown) {
  const kind = kinds.all.find((row) => row.kind === name);
  const old =
    { Workload: web, WorkloadDeployment: deploymentOf(web) }[name] ?? objectOf(kind, 'shop', podSpec());
  const object = edited(old, { [field]: value });
  return [needsReview(kind, object, old), needsReview(kind, old, object)];
}

test.each([
  ['Deployment', 'spec.template.spec.containers[0].image', 'other'],
  ['Deployment', 'spec.template.spec.nodeName', 'mine'],
  ['Deployment', 'spec.template.metadata.labels[a]', 'b'],
  ['Deployment', onTemplate('sidecar.example/inject'), 'true'],
  ['Deployment', 'metadata.annotations[refgate.dev/cells]', 'a=b'],
  ['CronJob', 'spec.jobTemplate.metadata.annotations[refgate.dev/cells]', 'a=b'],
  ['PodTemplate', 'template.spec.containers[0].image', 'other'],
  ['Pod', 'spec.containers[0].image', 'other'],
  ['Pod', 'spec.ephemeralContainers', [{ name: 'debug' }]],
  ['Rollout', 'spec.workloadRef.name', 'other'],
  ['Workload', 'spec.template.spec.runtime.sandbox.containers[0].command', ['env']],
  ['Workload', 'spec.placements[0].cityCodes[0]', 'IAD'],
  ['Workload', 'metadata.annotations[refgate.dev/protect-sources]', 'true'],
  ['WorkloadDeployment', 'spec.cityCode', 'IAD'],
])('%s %s is reviewed', (kind, field, value) => {
  expect(reviewsBothWays(kind, field, value)).toEqual([true, true]);
});

test.each([
  ['Deployment', 'metadata.finalizers', ['example.com/hold']],
  ['Deployment', 'metadata.labels[a]', 'b'],
  ['Deployment', 'metadata.annotations[example.com/a]', 'b'],
  ['Deployment', 'metadata.annotations[refgate.dev/observed-input]', '{}'],
  ['Deployment', 'spec.replicas', 5],
  ['Deployment', 'spec.paused', true],
  ['Deployment', onTemplate('kubectl.kubernetes.io/restartedAt'), 'now'],
  ['Deployment', onTemplate('refgate.dev/config-hash'), 'abc'],
  ['CronJob', 'spec.suspend', true],
  ['Job', 'spec.parallelism', 2],
  ['Pod', 'spec.schedulingGates', [{ name: 'refgate.dev/referenced-data' }]],
  ['Pod', 'metadata.labels[a]', 'b'],
  ['Workload', 'spec.placements[0].scaleSettings.minReplicas', 5],
  ['Workload', onTemplate('compute.datumapis.com/restartedAt'), 'now'],
  ['WorkloadDeployment', 'spec.scaleSettings.minReplicas', 5],
])('%s %s is not', (kind, field, value) => {
  expect(reviewsBothWays(kind, field, value)).toEqual([false, false]);
});

test('a template too deep to compare counts as changed', () => {
  const deep = () =>
    JSON.parse(`{"spec":{"template":{"spec":{"a":${'['.repeat(100_000)}${']'.repeat(100_000)}}}}}`);
  expect(needsReview(kinds.find('argoproj.io', 'Rollout'), deep(), deep())).toBe(true);
});
