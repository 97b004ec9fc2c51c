import { expect, test } from 'vitest';
import { Annotation, Finalizer, Gate } from '../../src/api/keys.ts';
import { INSTANCE_GATES, podGates, releaseOf } from '../../src/install/holds.ts';

const metadata = { name: 'a', resourceVersion: '7' };
const gates = { schedulingGates: [{ name: 'other/gate' }, { name: Gate.pod }] };
const others = { schedulingGates: [{ name: 'other/gate' }] };
const ownedBy = (kind: string) => ({
  ...metadata,
  ownerReferences: [{ apiVersion: 'v1', kind, name: 'o', uid: '1', controller: true }],
});
const template = podGates(['spec', 'template', 'spec']);

test("a protected source loses refgate's finalizer and record, and keeps the others'", () => {
  expect(
    releaseOf({ metadata: { ...metadata, finalizers: ['other/hold', Finalizer.inUse] } })?.patch,
  ).toEqual({
    metadata: {
      resourceVersion: '7',
      finalizers: ['other/hold'],
      annotations: { [Annotation.heldBy]: null },
    },
  });
});

test.each([
  [
    'a Pod, whoever owns it',
    { kind: 'Pod', metadata: ownedBy('Job'), spec: gates },
    podGates(['spec']),
    others,
  ],
  [
    "the runner's StatefulSet",
    { kind: 'StatefulSet', metadata: ownedBy('WorkloadDeployment'), spec: { template: { spec: gates } } },
    template,
    { template: { spec: others } },
  ],
  [
    'an Instance',
    {
      kind: 'Instance',
      metadata,
      spec: { controller: { schedulingGates: [{ name: Gate.instance }, { name: 'Quota' }] } },
    },
    INSTANCE_GATES,
    { controller: { schedulingGates: [{ name: 'Quota' }] } },
  ],
])("%s loses only refgate's gate", (_name, object, site, spec) => {
  expect(releaseOf(object, site)?.patch).toEqual({ metadata: { resourceVersion: '7' }, spec });
});

test.each([
  [
    "only others' holds",
    {
      kind: 'Deployment',
      metadata: { ...metadata, finalizers: ['other/hold'] },
      spec: { template: { spec: others } },
    },
  ],
  [
    'a template that makes no more Pods',
    {
      apiVersion: 'batch/v1',
      kind: 'Job',
      metadata,
      spec: { template: { spec: gates } },
      status: { conditions: [{ type: 'Complete', status: 'True' }] },
    },
  ],
  [
    'a template that its owner controls',
    { kind: 'ReplicaSet', metadata: ownedBy('Deployment'), spec: { template: { spec: gates } } },
  ],
])('an object with %s is left alone', (_name, object) => {
  expect(releaseOf(object, template)).toBeUndefined();
});
