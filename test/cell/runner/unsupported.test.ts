import { expect, test } from 'vitest';
import { Annotation, Label } from '../../../src/api/keys.ts';
import { unsupportedIn } from '../../../src/cell/runner/unsupported.ts';
import { type DeploymentShape, deployment, disk, settingsOf } from '../objects.ts';

const T = 'spec.template.spec';
const C = `${T}.runtime.sandbox.containers[0]`;
const D = `${T}.volumes[0].disk.template.spec`;
const app = { name: 'app', image: 'app' };
const runtime = (resources: object, containers = [app]) => ({
  spec: { runtime: { resources, sandbox: { containers } } },
});
const diskWith = (spec: object) => ({
  volumes: [{ name: 'data', disk: { template: { spec: { ...disk('10Gi').template.spec, ...spec } } } }],
});
const on = (...networks: object[]) => ({
  spec: { networkInterfaces: networks.map((network) => ({ network })) },
});
const cpu = (target: object) => [{ resource: { name: 'cpu', target } }];
const refusalOf = (shape: DeploymentShape) => unsupportedIn(deployment(shape), settingsOf().cell);

test('a workload written for the contract runs by default', () => {
  const spec = {
    ...runtime({ instanceType: 'datumcloud/d1-standard-2' }).spec,
    ...on({ name: 'default', namespace: 'shop' }).spec,
  };
  expect(
    refusalOf({ ...diskWith({}), spec, scale: { maxReplicas: 2, metrics: cpu({ averageValue: 1 }) } }),
  ).toBeUndefined();
});

test.each<[string, DeploymentShape]>([
  ['metadata.name', { name: 'w'.repeat(53) }],
  ['metadata.name', { name: 'a.b' }],
  [`${T}.runtime.virtualMachine`, { spec: { runtime: { virtualMachine: { volumeAttachments: [] } } } }],
  [`${T}.runtime.sandbox`, { spec: { runtime: {} } }],
  [`${T}.location`, { spec: { location: { name: 'rack' } } }],
  [`${T}.runtime.resources.instanceType`, runtime({ instanceType: 'constructor' })],
  [
    `${T}.runtime.resources.requests`,
    runtime({ instanceType: 'datumcloud/d1-standard-2', requests: { cpu: 1 } }, [app, app]),
  ],
  [`${C}.volumeAttachments[0].mountPath`, { container: { volumeAttachments: [{ name: 'raw' }] } }],
  [
    `${C}.volumeAttachments[0].mountPath`,
    {
      container: { volumeAttachments: [{ name: 'v', mountPath: '/etc/refgate' }] },
      annotations: { [Annotation.roster]: 'true' },
    },
  ],
  [
    `${C}.env[0].name`,
    { container: { env: [{ name: 'CONFIG_HASH', value: 'mine' }] }, resolved: { configHash: 'h' } },
  ],
  [
    `${T}.volumes[0].disk.deviceName`,
    { volumes: [{ name: 'data', disk: { ...disk('10Gi'), deviceName: 'sdb' } }] },
  ],
  [`${D}.type`, diskWith({ type: 'pd-ssd' })],
  [`${D}.populator`, diskWith({ populator: undefined })],
  [`${D}.populator.image`, diskWith({ populator: { image: { name: 'ubuntu' } } })],
  [`${D}.populator.filesystem.type`, diskWith({ populator: { filesystem: { type: 'xfs' } } })],
  [`${D}.resources.requests[storage]`, diskWith({ resources: undefined })],
  [`${T}.networkInterfaces[1]`, on({ name: 'default' }, { name: 'default' })],
  [`${T}.networkInterfaces[0].network.name`, on({ name: 'private' })],
  [`${T}.networkInterfaces[0].network.namespace`, on({ name: 'default', namespace: 'other' })],
  ['spec.scaleSettings.metrics', { scale: { metrics: cpu({ averageUtilization: 50 }) } }],
  [
    'spec.scaleSettings.metrics[0].resource.target.value',
    { scale: { maxReplicas: 2, metrics: cpu({ value: 1 }) } },
  ],
])('refuses %s, and nothing else', (field, shape) => {
  const refusal = refusalOf(shape);
  expect(refusal?.reason).toBe('Unsupported');
  expect(refusal?.message.split('; ').map((part) => part.split(': ')[0])).toEqual([field]);
});

test("refuses a template that sets refgate's labels, naming each", () => {
  const spoofing = deployment();
  spoofing.spec.template.metadata = {
    labels: { app: 'web', [Label.gated]: 'false', [Label.deploymentUid]: 'other' },
  };
  expect(unsupportedIn(spoofing, settingsOf().cell)?.message.match(/\[.*?\]/g)).toEqual([
    `[${Label.gated}]`,
    `[${Label.deploymentUid}]`,
  ]);
});
