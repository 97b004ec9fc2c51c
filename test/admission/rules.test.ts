import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { validateWorkload } from '../../src/admission/rules/validate.ts';
import { configOf } from '../../src/api/config/config.ts';
import { workload } from '../support/workload.ts';
import { deploymentOf, edited } from './objects.ts';

const T = 'spec.template.spec';
const V = `${T}.volumes[0]`;
const D = `${V}.disk.template.spec`;
const R = `${T}.runtime`;
const C = `${R}.sandbox.containers[0]`;
const N = `${T}.networkInterfaces[0]`;
const RULE = `${N}.networkPolicy.ingress[0]`;
const P = 'spec.placements[0]';
const S = `${P}.scaleSettings`;
const KEYS = 'spec.template.metadata.annotations[compute.datumapis.com/ssh-keys]';
const ROSTER = 'metadata.annotations[refgate.dev/roster]';

const sshString = (part: Buffer) => Buffer.concat([Buffer.from([0, 0, 0, part.length]), part]);
const blob = Buffer.concat([Buffer.from('ssh-ed25519'), Buffer.alloc(32, 7)].map(sshString)).toString(
  'base64',
);
const publicKey = `ssh-ed25519 ${blob}`;

const sandbox = edited(
  workload({
    namespace: 'shop',
    secrets: ['db.v2'],
    volumes: [
      { name: 'files', secret: { secretName: 'tls', items: [{ key: 'tls.key', path: 'a/b', mode: 0o400 }] } },
    ],
    container: {
      env: [{ name: 'A', valueFrom: { configMapKeyRef: { name: 'settings', key: 'a' } } }],
      ports: [{ name: 'http', port: 80 }],
    },
  }),
  {
    [`${T}.networkInterfaces`]: [
      {
        network: { name: 'default' },
        networkPolicy: { ingress: [{ ports: [{ port: 80 }], from: [{ ipBlock: { cidr: '10.0.0.0/8' } }] }] },
      },
    ],
    [`${S}.maxReplicas`]: 2,
    [`${S}.metrics`]: [{ resource: { name: 'cpu', target: { averageUtilization: 50 } } }],
  },
);

const machine = edited(sandbox, {
  [KEYS]: `alice:${publicKey}`,
  [R]: { resources: { instanceType: 'small' }, virtualMachine: { volumeAttachments: [{ name: 'boot' }] } },
  [V]: { name: 'boot', disk: { template: { spec: { populator: { image: { name: 'linux' } } } } } },
});

const config = configOf();
const found = (object: unknown, settings = config) =>
  validateWorkload(object, settings).map(({ type, field }) => `${type} ${field}`);

/** A row sets one field, and gives the type of the one fault that follows, and its field if that is another. */
type Row = [field: string, value: unknown, type: string, at?: string];
function refuses(base: object, rows: Row[], settings = config) {
  test.each(rows)('refuses %s = %j', (field, value, type, at = field) => {
    expect(found(edited(base, { [field]: value }), settings)).toEqual([`${type} ${at}`]);
  });
}

describe('a sandbox', () => {
  const item = (path: string) => ({ key: 'k', path });
  refuses(sandbox, [
    [`${T}.volumes[1]`, { name: 'files', secret: { secretName: 'x' } }, 'Duplicate', `${T}.volumes[1].name`],
    [`${C}.volumeAttachments`, [], 'Required', `${V}.name`],
    [`${V}.secret`, undefined, 'Required', V],
    [`${V}.configMap`, { name: 'x' }, 'Forbidden', `${V}.secret`],
    [`${V}.secret.secretName`, undefined, 'Required'],
    [`${V}.secret.secretName`, 'Not_A_Name', 'Invalid'],
    [`${V}.secret.defaultMode`, 644, 'Invalid'],
    [`${V}.secret.items[0].mode`, -1, 'Invalid'],
    [`${V}.secret.items[0].key`, '', 'Required'],
    [`${V}.secret.items[0].key`, 'a/b', 'Invalid'],
    [`${V}.secret.items[0].path`, '', 'Required'],
    ...['/a', '..', '../a', '..data', 'a/../b', 'a/..'].map(
      (path): Row => [`${V}.secret.items[0].path`, path, 'Invalid'],
    ),
    [`${V}.secret.items[1]`, item('./a//b'), 'Duplicate', `${V}.secret.items[1].path`],
    [`${C}.name`, '', 'Required'],
    [`${C}.name`, 'a.b', 'Invalid'],
    [
      `${R}.sandbox.containers[1]`,
      { name: 'app', image: 'i' },
      'Duplicate',
      `${R}.sandbox.containers[1].name`,
    ],
    [`${C}.image`, '', 'Required'],
    [`${C}.image`, 'app:1\n', 'Invalid'],
    [`${R}.sandbox.imagePullSecrets`, [{ name: '' }], 'Required', `${R}.sandbox.imagePullSecrets[0].name`],
    [`${C}.env[0].name`, 'A=B', 'Invalid'],
    [`${C}.env[0].value`, 'x', 'Forbidden', `${C}.env[0].valueFrom`],
    [`${C}.env[0].valueFrom`, {}, 'Required'],
    [`${C}.env[0].valueFrom.secretKeyRef`, { name: 'x', key: 'k' }, 'Forbidden'],
    [`${C}.env[0].valueFrom.configMapKeyRef.name`, undefined, 'Required'],
    [
      `${C}.env[0].valueFrom`,
      { fieldRef: { fieldPath: 'spec.volumes' } },
      'NotSupported',
      `${C}.env[0].valueFrom.fieldRef.fieldPath`,
    ],
    [`${C}.envFrom[0]`, {}, 'Required'],
    [`${C}.envFrom[0].configMapRef`, { name: 'x' }, 'Forbidden', `${C}.envFrom[0].secretRef`],
    [`${C}.envFrom[0].secretRef.name`, '', 'Required'],
    [`${C}.envFrom[0].secretRef.name`, 'a'.repeat(254), 'Invalid'],
    [`${C}.envFrom[0].prefix`, '1A', 'Invalid'],
    [`${C}.resources.limits[memory]`, '1GB', 'Invalid'],
    [`${C}.resources.limits[cpu]`, -1, 'Invalid'],
    [`${C}.resources.limits[mem]`, '1Gi', 'Invalid'],
    [
      `${C}.resources`,
      { limits: { memory: '1G' }, requests: { memory: '1Gi' } },
      'Invalid',
      `${C}.resources.requests[memory]`,
    ],
    [`${C}.volumeAttachments[1]`, { name: 'none' }, 'NotFound', `${C}.volumeAttachments[1].name`],
    [`${C}.volumeAttachments[0].mountPath`, 'mnt', 'Invalid'],
    [
      `${C}.volumeAttachments[1]`,
      { name: 'files', mountPath: '/mnt//files/' },
      'Duplicate',
      `${C}.volumeAttachments[1].mountPath`,
    ],
    [`${C}.ports[0].name`, '', 'Required'],
    ...['80', 'a--b', 'a'.repeat(16)].map((name): Row => [`${C}.ports[0].name`, name, 'Invalid']),
    [`${C}.ports[1]`, { name: 'http', port: 81 }, 'Duplicate', `${C}.ports[1].name`],
    [`${C}.ports[0].port`, 65536, 'Invalid'],
    [`${C}.ports[0].port`, '80', 'Invalid'],
    [`${C}.volumeMounts`, [], 'Forbidden'],
    [`${N}.network.name`, 'A', 'Invalid'],
    [`${RULE}.ports[0].endPort`, 79, 'Invalid'],
    ...['10.0.0.0', '10.0.0.0/33', '010.0.0.0/8'].map(
      (cidr): Row => [`${RULE}.from[0].ipBlock.cidr`, cidr, 'Invalid'],
    ),
    [`${RULE}.from[0].ipBlock.except`, ['11.0.0.0/16'], 'Invalid', `${RULE}.from[0].ipBlock.except[0]`],
    ['spec.template.metadata.labels[a b]', 'x', 'Invalid'],
    ['spec.template.metadata.labels[app]', 'x y', 'Invalid'],
    ['spec.template.metadata.labels[refgate.dev/revision]', 'x', 'Forbidden'],
    ['spec.template.metadata.labels[compute.datumapis.com/workload-uid]', 'x', 'Forbidden'],
    ['spec.template.metadata.annotations[refgate.dev/config-hash]', 'x', 'Forbidden'],
    ['spec.placements', [], 'Required'],
    [`${P}.name`, 'Main', 'Invalid'],
    ['spec.placements[1]', sandbox.spec.placements[0], 'Duplicate', 'spec.placements[1].name'],
    [`${P}.cityCodes`, [], 'Required'],
    [`${P}.cityCodes[1]`, 'dfw', 'Duplicate'],
    [`${P}.cityCodes[0]`, 'New York', 'Invalid'],
    [`${S}.minReplicas`, 0, 'Invalid'],
    [`${S}.minReplicas`, 3, 'Invalid', `${S}.maxReplicas`],
    [`${S}.metrics`, undefined, 'Required'],
    [`${S}.metrics[0].resource`, undefined, 'Required'],
    [`${S}.metrics[0].resource.name`, 'memory', 'NotSupported'],
    [`${S}.metrics[0].resource.target`, {}, 'Required'],
    [`${S}.metrics[0].resource.target.averageUtilization`, 0, 'Invalid'],
    [
      `${S}.metrics[0].resource.target.value`,
      '1',
      'Forbidden',
      `${S}.metrics[0].resource.target.averageUtilization`,
    ],
  ]);

  test.each([
    ['metadata.name', 'a.'.repeat(100).concat('a')],
    [`${V}.secret.items[0].path`, 'a/..b/c..'],
    [`${V}.secret.defaultMode`, 0o777],
    [`${C}.env[0].name`, '1 log.level'],
    [`${C}.env[0].valueFrom`, { fieldRef: { fieldPath: "metadata.labels['example.com/a']" } }],
    [`${C}.env`, null],
    [
      `${C}.resources`,
      {
        limits: { cpu: '0.1', memory: '1e9', 'example.com/gpu': 1 },
        requests: { cpu: '100m', memory: '1G' },
      },
    ],
    [`${RULE}.from[0].ipBlock`, { cidr: '2001:db8::/32', except: ['2001:db8:1::/48'] }],
    [`${T}.networkInterfaces`, undefined],
    [S, { minReplicas: 1000, metrics: [{}] }],
    ['spec.template.metadata.annotations[compute.datumapis.com/restartedAt]', '2026-01-01T00:00:00Z'],
  ])('accepts %s = %j', (field, value) => {
    expect(found(edited(sandbox, { [field]: value }))).toEqual([]);
  });

  test('needs a runtime with a container', () => {
    const bare = workload({ namespace: 'shop' });
    expect(found(edited(bare, { [R]: {} }))).toEqual([`Required ${R}`]);
    expect(found(edited(bare, { [`${R}.sandbox.containers`]: [] }))).toEqual([
      `Required ${R}.sandbox.containers`,
    ]);
  });

  test('has all its faults listed at once, in order', () => {
    const changes = {
      [`${P}.name`]: '',
      [`${N}.network.name`]: '-',
      [`${C}.image`]: '',
      [`${V}.secret.defaultMode`]: 512,
      [KEYS]: 'x',
    };
    expect(validateWorkload(edited(sandbox, changes), config).map(({ field }) => field)).toEqual([
      `${KEYS}[0]`,
      ...Object.keys(changes).slice(0, -1).reverse(),
    ]);
  });

  test('may have 256 references and no more', () => {
    const withSecrets = (length: number) =>
      workload({ namespace: 'shop', secrets: Array.from({ length }, (_, i) => `s${i}`) });
    expect(found(withSecrets(256))).toEqual([]);
    expect(validateWorkload(withSecrets(257), config)).toEqual([
      { type: 'TooMany', field: T, message: expect.stringContaining('limit is 256') },
    ]);
  });
});

describe('a virtual machine', () => {
  const attachments = `${R}.virtualMachine.volumeAttachments`;
  refuses(machine, [
    [KEYS, undefined, 'Required'],
    [KEYS, publicKey, 'Invalid', `${KEYS}[0]`],
    [KEYS, `:${publicKey}`, 'Required', `${KEYS}[0]`],
    [KEYS, `a:${publicKey}\nb:${publicKey.slice(0, -4)}`, 'Invalid', `${KEYS}[1]`],
    [KEYS, `a:ssh-rsa ${blob}`, 'Invalid', `${KEYS}[0]`],
    [`${D}.populator.filesystem`, { type: 'ext4' }, 'Forbidden'],
    [`${D}.resources`, {}, 'Required', `${D}.resources.requests`],
    [`${D}.resources.requests`, {}, 'Required', `${D}.resources.requests[storage]`],
    [`${D}.resources.requests[storage]`, '0Gi', 'Invalid'],
    [D, { resources: { requests: { storage: '1Gi' } } }, 'Required', `${attachments}[0].name`],
    [`${R}.sandbox`, { containers: [{ name: 'a', image: 'a' }] }, 'Forbidden', `${R}.virtualMachine`],
  ]);

  test('takes keys as people save them', () => {
    expect(
      found(
        edited(machine, { [KEYS]: `alice:${publicKey} alice@host:1\r\n\r\nbob: restrict ${publicKey}\r\n` }),
      ),
    ).toEqual([]);
  });

  test('never quotes a key', () => {
    expect(
      JSON.stringify(validateWorkload(edited(machine, { [KEYS]: 'PRIVATE\na:PRIVATE' }), config)),
    ).not.toContain('PRIVATE');
  });

  test('needs a size, a filesystem to mount and a device name of its own for a second disk', () => {
    const second = edited(machine, {
      [`${T}.volumes[1]`]: {
        name: 'data',
        disk: { deviceName: 'persistent-disk-0', template: { spec: {} } },
      },
      [`${attachments}[1]`]: { name: 'data', mountPath: '/data' },
    });
    expect(found(second)).toEqual([
      `Duplicate ${T}.volumes[1].disk.deviceName`,
      `Required ${T}.volumes[1].disk.template.spec.resources`,
      `NotFound ${attachments}[1].mountPath`,
    ]);
  });
});

describe('with a catalog', () => {
  const catalog = {
    instanceTypes: ['small'],
    diskTypes: ['pd-standard'],
    diskImages: ['linux'],
    diskSize: { minGi: 10, maxGi: 100, minImageGi: 25 },
    forbidResources: true,
    requireNetwork: true,
  };
  const rows: Row[] = [
    [`${R}.resources`, undefined, 'Required'],
    [`${R}.resources.instanceType`, 'huge', 'NotSupported'],
    [`${R}.resources.requests`, { cpu: 1 }, 'Forbidden'],
    [`${D}.type`, 'ssd', 'NotSupported'],
    [`${D}.populator.image.name`, 'other', 'NotSupported'],
    ...['24Gi', '101Gi', '30G'].map((size): Row => [`${D}.resources.requests[storage]`, size, 'Invalid']),
    [`${T}.networkInterfaces`, undefined, 'Required'],
  ];
  refuses(machine, rows, configOf({ catalog }));

  test('and only then', () => {
    for (const [field, value] of rows) expect(found(edited(machine, { [field]: value }))).toEqual([]);
  });
});

describe('with opt-ins', () => {
  const opted = edited(sandbox, {
    [ROSTER]: 'true',
    'metadata.annotations[refgate.dev/roll-on-change]': 'true',
    [`${S}.maxReplicas`]: 500,
  });
  refuses(opted, [
    [`${P}.cityCodes[1]`, 'IAD', 'TooMany', ROSTER],
    [`${C}.volumeAttachments[0].mountPath`, '/etc/refgate', 'Forbidden'],
    [`${C}.volumeAttachments[0].mountPath`, '/etc/./refgate/a', 'Forbidden'],
    [`${C}.env[0].name`, 'CONFIG_HASH', 'Forbidden'],
  ]);

  test('a neighbour of the roster folder is free', () => {
    expect(found(edited(opted, { [`${C}.volumeAttachments[0].mountPath`]: '/etc/refgate2' }))).toEqual([]);
  });
});

describe('a WorkloadDeployment', () => {
  refuses(deploymentOf(sandbox), [
    ...['1web', 'a.b', 'a'.repeat(53)].map((name): Row => ['metadata.name', name, 'Invalid']),
    ['spec.cityCode', '', 'Required'],
    ['spec.scaleSettings.minReplicas', 1001, 'Invalid'],
    ['spec.placements', 1, 'Forbidden'],
    [`${V}.secret.items[0].path`, '../a', 'Invalid'],
  ]);
});

test('any JSON at any field gives printable faults, never an exception', () => {
  const pathsIn = (value: unknown, path: string): string[] =>
    typeof value === 'object'
      ? Object.entries(value).flatMap(([key, inner]) => [
          `${path}[${key}]`,
          ...pathsIn(inner, `${path}[${key}]`),
        ])
      : [];
  const places = [sandbox, machine, deploymentOf(sandbox)].flatMap((base) =>
    pathsIn(base, '').map((path) => ({ base, path })),
  );
  const values = fc.oneof(fc.jsonValue(), fc.string({ unit: 'binary' }), fc.constant('\u001b[2J\n'));
  const property = fc.property(fc.constantFrom(...places), values, ({ base, path }, value) => {
    const messages = validateWorkload(edited(base, { [path]: value }), config).map(({ message }) => message);
    expect(messages.join('')).not.toMatch(/\p{C}/u);
  });
  fc.assert(property, { seed: 1, numRuns: 3000 });
});
