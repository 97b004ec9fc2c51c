import { once } from 'node:events';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { pipeline } from 'node:stream';
import { describe, expect, onTestFinished, test } from 'vitest';
import { version } from '../../src/api/version.ts';
import { answer, fakeServer } from '../kube/fake-server.ts';
import { refgate } from '../support/process.ts';
import { useScratch } from './scratch.ts';

const write = useScratch();
const kubeconfigFor = (name: string, cluster: object) =>
  write(
    name,
    JSON.stringify({
      clusters: [{ name: 'c', cluster }],
      users: [{ name: 'c', user: { token: 't' } }],
      contexts: [{ name: 'c', context: { cluster: 'c', user: 'c' } }],
      'current-context': 'c',
    }),
  );
const closed = kubeconfigFor('closed', { server: 'https://127.0.0.1:1' });

test('--version', async () =>
  expect(await refgate('--version')).toEqual({ code: 0, stdout: `${version()}\n`, stderr: '' }));

test("the server is reached through the kubeconfig's proxy", async () => {
  const items = [{ metadata: { name: 'far' }, spec: {} }];
  const { server } = await fakeServer((_url, response) => answer(response, 200, { metadata: {}, items }));
  const proxy = createServer().on('connect', (_request, socket) => {
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    pipeline(socket, connect(Number(new URL(server).port), '127.0.0.1'), socket, () => {});
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void proxy.close());
  const kubeconfig = kubeconfigFor('proxied', {
    server: 'http://127.0.0.1:1',
    'insecure-skip-tls-verify': true,
    'proxy-url': `http://127.0.0.1:${proxy.address().port}`,
  });
  expect(await refgate('get', 'cells', '--kubeconfig', kubeconfig)).toMatchObject({
    code: 0,
    stdout: expect.stringMatching(/\nfar /),
  });
});

describe('bad input gives one line with the cause and the next step', () => {
  test.each([
    ['an unknown command', ['wiat'], 2, /Did you mean wait/],
    ['an unknown format', ['check', '-f', 'a', '-o', 'xml'], 2, /json, yaml, sarif/],
    [
      'a missing file',
      ['check', '-f', 'absent.yaml'],
      2,
      /absent\.yaml: there is no such file; check the path/,
    ],
    ['an empty pipe', ['check', '-f', '-'], 2, /holds no Kubernetes object; /],
    ['an unknown kind', ['wait', 'gizmo/a'], 2, /"gizmo"; use one of workload/],
    ['an unknown kind to explain', ['explain', 'gizmo/a', '--kubeconfig', closed], 2, /"gizmo"; use one of/],
    ['a kind with no name', ['restart', 'workload'], 2, /write KIND\/NAME/],
    ['nothing to wait for', ['wait'], 2, /nothing to wait for; /],
    ['a bad duration', ['wait', 'pod/a', '--timeout', '5 min'], 2, /not a duration; /],
    ['no kubeconfig', ['get', '--kubeconfig', 'absent'], 2, /does not exist; check the path/],
    [
      'an unknown context',
      ['--kubeconfig', closed, '--context', 'other', 'audit'],
      2,
      /no usable context "other"; /,
    ],
    [
      'an unreachable server',
      ['audit', '--kubeconfig', closed],
      1,
      /cannot reach https:\/\/127\.0\.0\.1:1: .*; check that/,
    ],
    [
      'an unreachable server to wait on',
      ['wait', 'pod/a', '--kubeconfig', closed],
      1,
      /cannot reach .*; check that/,
    ],
  ])('%s', async (_name, args, code, message) => {
    const result = await refgate(...args);
    expect(result).toMatchObject({ code, stdout: '', stderr: expect.stringMatching(/^refgate: [^\n]+\n$/) });
    expect(result.stderr).toMatch(message);
  });
});
