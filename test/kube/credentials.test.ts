import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { afterEach, expect, onTestFinished, test, vi } from 'vitest';
import { secrets } from '../../src/api/resources.ts';
import { KubeClient } from '../../src/kube/client.ts';
import { loadCredentials, parseCredentials } from '../../src/kube/credentials.ts';
import { eventually } from '../support/eventually.ts';
import { testScope } from '../support/scope.ts';
import { answer, fakeServer } from './fake-server.ts';

const kubeconfig = (user: object, cluster: object = {}, name = 'main') =>
  JSON.stringify({
    clusters: [{ name, cluster: { server: 'https://127.0.0.1:1', ...cluster } }],
    users: [{ name, user }],
    contexts: [{ name, context: { cluster: name, user: name, namespace: name } }],
    'current-context': name,
  });

function folder() {
  const dir = mkdtempSync(join(tmpdir(), 'refgate-'));
  onTestFinished(() => rmSync(dir, { recursive: true }));
  return (name: string, text: string) => {
    writeFileSync(join(dir, name), text);
    return join(dir, name);
  };
}

afterEach(() => vi.unstubAllEnvs());

test('merges files as kubectl does', async () => {
  const write = folder();
  const files = [
    write('a', kubeconfig({ token: 'first' })),
    join(tmpdir(), 'absent'),
    write('empty', ''),
    write('b', kubeconfig({ token: 'second' })),
    write('c', kubeconfig({ token: 'third' }, {}, 'other')),
  ];
  vi.stubEnv('KUBECONFIG', files.join(delimiter));
  expect((await (await loadCredentials({ as: 'alice' })).identity()).headers).toEqual({
    authorization: 'Bearer first',
    'impersonate-user': 'alice',
  });
  expect((await loadCredentials({ context: 'other' })).namespace).toBe('other');
  await expect(loadCredentials({ context: 'typo' })).rejects.toThrow('no usable context "typo"');
});

test('runs an exec plugin once for many requests', async () => {
  const script = 'console.log(JSON.stringify({ status: { token: String(process.pid) } }))';
  const credentials = await parseCredentials(
    kubeconfig({ exec: { command: process.execPath, args: ['-e', script] } }),
    true,
  );
  const tokens = [
    ...(await Promise.all([credentials.identity(), credentials.identity()])),
    await credentials.identity(),
  ].map(({ headers }) => headers.authorization);
  expect(tokens).toEqual(Array(3).fill(expect.stringMatching(/^Bearer \d+$/)));
  expect(new Set(tokens).size).toBe(1);
});

test('picks up a rotated token file when the old token is refused', async () => {
  const write = folder();
  let valid = 'one';
  const { server } = await fakeServer((_url, response, { headers }) =>
    answer(response, headers.authorization === `Bearer ${valid}` ? 200 : 401, { valid }),
  );
  write('token', 'one\n');
  const file = write(
    'config',
    kubeconfig({ tokenFile: 'token' }, { server, 'insecure-skip-tls-verify': true }),
  );
  const client = new KubeClient(await loadCredentials({ kubeconfig: file }), testScope());
  expect(await client.get(secrets, { name: 'any' })).toEqual({ valid: 'one' });
  valid = 'two';
  write('token', 'two');
  expect(await eventually(() => client.get(secrets, { name: 'any' }), 20_000)).toEqual({ valid: 'two' });
});

test.each([
  ['exec', { exec: { command: 'true' } }, {}],
  ['auth-provider', { 'auth-provider': { name: 'gcp' } }, {}],
  ['tokenFile', { tokenFile: 'token' }, {}],
  ['token-file', { 'token-file': 'token' }, {}],
  ['client-key', { 'client-key': 'key' }, {}],
  ['certificate-authority', {}, { 'certificate-authority': 'ca' }],
])('a kubeconfig from a Secret may not use %s', async (field, user, cluster) => {
  await expect(parseCredentials(kubeconfig(user, cluster))).rejects.toThrow(`uses "${field}"`);
});

test('a merge key does not hide a command', async () => {
  await expect(
    parseCredentials('x: &x {exec: {command: "true"}}\nusers: [{name: a, user: {<<: *x}}]'),
  ).rejects.toThrow('uses "exec"');
});

test('an error never quotes the kubeconfig', async () => {
  await expect(parseCredentials('users: [token: hunter2')).rejects.toThrow(
    /^the kubeconfig is not valid YAML; repair or replace it$/,
  );
});
