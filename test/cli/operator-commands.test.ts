import { X509Certificate } from 'node:crypto';
import { mkdtemp, readFile, rm, stat, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { loadAll } from 'js-yaml';
import { afterEach, beforeEach, describe, expect, test } from 'vitest';
import { ROLES } from '../../src/api/config/config.ts';
import type { Manifest } from '../../src/install/manifest.ts';
import { PARTS } from '../../src/install/parts.ts';
import { isServable } from '../../src/server/certificates/pem.ts';
import { refgate } from '../support/process.ts';

let dir: string;
beforeEach(async () => {
  dir = await mkdtemp(join(tmpdir(), 'refgate-'));
});
afterEach(() => rm(dir, { recursive: true }));

async function configFlag(text: string) {
  await writeFile(join(dir, 'config.yaml'), text);
  return `--config=${join(dir, 'config.yaml')}`;
}

describe('manifests', () => {
  const printed = async (...args: string[]) =>
    loadAll((await refgate('manifests', ...args)).stdout) as Manifest[];

  test('a config reaches the rights, the registration and every namespaced object', async () => {
    const objects = await printed(
      await configFlag('namespace: gate\npresets: [keda]\n'),
      '--image=registry.example/refgate:1',
    );
    const text = (kind: string, name: string) =>
      JSON.stringify(objects.find((object) => object.kind === kind && object.metadata.name === name));
    expect(text('ClusterRole', 'refgate-project')).toContain('scaledjobs');
    expect(text('ValidatingWebhookConfiguration', 'refgate')).toContain('scaledjobs');
    expect(text('Deployment', 'refgate')).toContain('registry.example/refgate:1');
    expect(new Set(objects.flatMap(({ metadata }) => metadata.namespace ?? []))).toEqual(new Set(['gate']));
  });

  test('no role has a wildcard', async () => {
    const objects = [...(await printed('--only=rbac')), ...(await printed('--only=rbac', '--roles=cell'))];
    const rules = objects.flatMap((object) => object.rules ?? []);
    expect(rules.length).toBeGreaterThan(20);
    expect(JSON.stringify(rules)).not.toContain('*');
  });

  test('offers every role and part', async () => {
    const { stdout } = await refgate('manifests', '--help');
    expect(stdout).toContain(ROLES.join());
    expect(stdout).toContain(PARTS.join());
  });
});

describe('certs', () => {
  const read = (name: string) => readFile(join(dir, name), 'utf8');

  test('writes a private pair that the CA signs for the given hosts', async () => {
    await refgate('certs', '--dir', dir, '--host', 'gate.example', '::1');
    const certificate = new X509Certificate(await read('tls.crt'));
    expect(certificate.verify(new X509Certificate(await read('ca.crt')).publicKey)).toBe(true);
    expect([certificate.checkHost('gate.example'), certificate.checkIP('::1')]).toEqual([
      'gate.example',
      '::1',
    ]);
    expect(isServable({ cert: await read('tls.crt'), key: await read('tls.key') })).toBe(true);
    expect((await stat(join(dir, 'tls.key'))).mode & 0o077).toBe(0);
  });

  test('replaces a key only when forced', async () => {
    await writeFile(join(dir, 'tls.key'), 'mine');
    expect(await refgate('certs', '--dir', dir)).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('--force'),
    });
    expect(await read('tls.key')).toBe('mine');
    await refgate('certs', '--dir', dir, '--force');
    expect(await read('tls.key')).toContain('PRIVATE KEY');
  });
});

test.each([
  [['serve', '--roles=webhook,prject'], undefined, 'Choose from webhook, project, cell'],
  [['serve', '--kubeconfig=/no/such/file', '--metrics-bind-address=8080'], undefined, 'host:port'],
  [['serve', '--kubeconfig=/no/such/file'], undefined, '/no/such/file does not exist'],
  [['serve', '--kubeconfig=/no/such/file'], 'delivery:\n  backend: drect\n', 'delivery.backend'],
  [['manifests', '--roles=project'], undefined, 'needs the webhook'],
  [['--namespace=gate', 'manifests'], undefined, '--config'],
  [['manifests', '--roles=cell'], 'namespace: gate\n', 'refgate-system'],
  [['certs', '--host=https://gate.example:443'], undefined, 'no DNS name'],
])('%j is refused in one line', async (args, config, cause) => {
  const { code, stdout, stderr } = await refgate(...args, ...(config ? [await configFlag(config)] : []));
  expect({ code, stdout, lines: stderr.trim().split('\n') }).toEqual({
    code: 2,
    stdout: '',
    lines: [expect.stringContaining(cause)],
  });
});
