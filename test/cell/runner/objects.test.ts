import { expect, test } from 'vitest';
import { Annotation, Gate, Label } from '../../../src/api/keys.ts';
import { revisionOf } from '../../../src/api/revision.ts';
import { instanceNeeds, podNeeds } from '../../../src/cell/needs.ts';
import { haveSameDisks, serviceOf, statefulSetOf } from '../../../src/cell/runner/objects.ts';
import { podTemplateOf } from '../../../src/cell/runner/pod-template.ts';
import { type DeploymentShape, deployment, disk, passwordFrom, settingsOf } from '../objects.ts';

const templateOf = (shape: DeploymentShape, config?: object) =>
  podTemplateOf(deployment(shape), settingsOf(config));

test('a Pod has the references of its template, and no token', () => {
  const web = deployment({
    uid: 'uid',
    configMaps: ['settings'],
    container: { ...passwordFrom('db'), command: ['run'], args: ['-v'] },
    volumes: [{ name: 'tls', secret: { secretName: 'tls', items: [{ key: 'crt', path: 'a', mode: 256 }] } }],
  });
  Object.assign(web.spec.template.spec.runtime.sandbox ?? {}, { imagePullSecrets: [{ name: 'pull' }] });
  const { metadata, spec } = podTemplateOf(web, settingsOf());
  expect(podNeeds(spec)).toEqual(instanceNeeds(web.spec.template.spec));
  expect(podNeeds(spec)).toHaveLength(4);
  expect(spec).toMatchObject({
    automountServiceAccountToken: false,
    volumes: web.spec.template.spec.volumes,
    containers: [{ command: ['run'], args: ['-v'], volumeMounts: [{ name: 'tls', mountPath: '/mnt/tls' }] }],
  });
  expect(metadata?.labels).toMatchObject({
    [Label.gated]: 'true',
    [Label.revision]: revisionOf(web),
    [Label.deploymentUid]: 'uid',
    [Label.instanceCity]: 'DFW',
  });
});

const asking = (...names: string[]) => ({
  controller: { templateHash: '', schedulingGates: names.map((name) => ({ name })) },
});

test.each<[string, DeploymentShape, boolean, string[]]>([
  ['no reference', {}, true, []],
  ['a reference', { secrets: ['db'] }, true, [Gate.pod]],
  [
    'an optional one',
    { container: { envFrom: [{ secretRef: { name: 'db', optional: true } }] } },
    true,
    [Gate.pod],
  ],
  ['the flag off', { secrets: ['db'] }, false, []],
  ['an empty list in the template', { secrets: ['db'], spec: asking() }, true, [Gate.pod]],
  [
    'gates in the template',
    { secrets: ['db'], spec: asking('Quota', Gate.instance) },
    true,
    ['Quota', Gate.pod],
  ],
])('the gates with %s', (_, shape, enableReferencedDataGate, gates) => {
  const { spec } = templateOf(shape, { featureFlags: { enableReferencedDataGate } });
  expect(spec?.schedulingGates?.map(({ name }) => name)).toEqual(gates);
});

test('containers without resources share the instance type, and stated requests win', () => {
  const requestsOf = (containers: object[], requests?: object) =>
    templateOf({
      spec: {
        runtime: {
          resources: { instanceType: 'datumcloud/d1-standard-2', requests },
          sandbox: { containers },
        },
      },
    }).spec?.containers.map(({ resources }) => resources?.requests);
  const half = { cpu: '500m', memory: '1024Mi' };
  expect(requestsOf([{}, { resources: { requests: { cpu: 3 } } }, {}])).toEqual([half, { cpu: 3 }, half]);
  expect(requestsOf([{}], { memory: '5Gi' })).toEqual([{ cpu: '1000m', memory: '5Gi' }]);
});

test('neither the roster nor new source versions change the template', () => {
  const at = (epoch: number) =>
    templateOf({
      secrets: ['db'],
      resolved: { versions: { 'Secret/db': `${epoch}` } },
      annotations: {
        [Annotation.roster]: 'true',
        [Annotation.members]: JSON.stringify({ epoch, size: 1, majority: 1, members: [] }),
      },
    });
  expect(at(2)).toEqual(at(1));
});

test('a Service has a legal name, and no port twice', () => {
  const containers = [
    { ports: [{ name: 'http', port: 80 }] },
    {
      ports: [
        { name: 'http', port: 81 },
        { name: 'web', port: 80 },
        { name: 'quic', port: 80, protocol: 'UDP' },
      ],
    },
  ];
  const service = serviceOf(deployment({ name: '1st', spec: { runtime: { sandbox: { containers } } } }));
  expect(service.metadata.name).toBe('wd-1st');
  expect(service.spec?.ports?.map(({ name }) => name)).toEqual(['http', 'quic']);
});

test('claim templates keep their order and class, and any other change is noticed', () => {
  const setOf = (
    disks: Record<string, string>,
    storageClassName: string,
    live?: ReturnType<typeof statefulSetOf>,
  ) =>
    statefulSetOf(
      deployment({ volumes: Object.entries(disks).map(([name, size]) => ({ name, disk: disk(size) })) }),
      settingsOf({ cell: { diskTypes: { 'pd-standard': { storageClassName } } } }),
      live,
    );
  const live = setOf({ a: '10Gi', b: '20Gi' }, 'slow');
  expect(live.spec?.volumeClaimTemplates?.[0]?.spec?.storageClassName).toBe('slow');
  expect(setOf({ b: '20Gi', a: '10Gi' }, 'fast', live).spec?.volumeClaimTemplates).toEqual(
    live.spec?.volumeClaimTemplates,
  );
  const changes: Record<string, string>[] = [
    { a: '10Gi' },
    { a: '10Gi', b: '30Gi' },
    { a: '10Gi', b: '20Gi', c: '10Gi' },
  ];
  expect(changes.map((disks) => haveSameDisks(live, setOf(disks, 'slow', live)))).toEqual([
    false,
    false,
    false,
  ]);
});
