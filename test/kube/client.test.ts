import { expect, test } from 'vitest';
import { configMaps, secrets } from '../../src/api/resources.ts';
import { KubeClient } from '../../src/kube/client.ts';
import { isOlder } from '../../src/kube/versions.ts';
import { testScope } from '../support/scope.ts';
import { answer, fakeServer, type Handler } from './fake-server.ts';

const at = { namespace: 'shop', name: 'db' };
const clientOf = async (handle: Handler, timeoutMs?: number) =>
  new KubeClient(await fakeServer(handle), { signal: testScope().signal, timeoutMs });

test('tries again after a 429, but not past its deadline', async () => {
  const waits = ['0', '0', undefined, '3600'];
  const client = await clientOf((_url, response) => {
    const wait = waits.shift();
    answer(response, wait ? 429 : 200, { metadata: at }, wait ? { 'retry-after': wait } : {});
  });
  expect(await client.get(secrets, at)).toEqual({ metadata: at });
  await expect(client.get(secrets, at)).rejects.toMatchObject({ code: 429 });
});

test('gives up on a server that never answers', async () => {
  const client = await clientOf(() => {}, 50);
  await expect(client.get(secrets, at)).rejects.toThrow('did not answer within 50 ms');
});

test("takes only the API server's own 404 for absence", async () => {
  const bodies = [{ reason: 'NotFound' }, '<html>no such route</html>'];
  const client = await clientOf((_url, response) => answer(response, 404, bodies.shift()));
  expect(await client.get(secrets, at)).toBeUndefined();
  await expect(client.get(secrets, at)).rejects.toMatchObject({ code: 404 });
});

test('keeps names and selectors in their place in the URL', async () => {
  const urls: string[] = [];
  const client = await clientOf((url, response) => {
    urls.push(url.pathname + url.search);
    answer(response, 200, { items: [], metadata: {} });
  });
  for (const name of ['..', '../other/db', '', 'a%2Fb'])
    expect(await client.get(secrets, { ...at, name })).toBeUndefined();
  await client.get(secrets, { ...at, name: 'a?b#c' });
  await client.list(secrets, { labelSelector: 'a=b&watch=true' });
  expect(urls).toEqual([
    '/api/v1/namespaces/shop/secrets/a%3Fb%23c',
    '/api/v1/secrets?labelSelector=a%3Db%26watch%3Dtrue&limit=250',
  ]);
});

test('puts no part of a Secret in an error', async () => {
  const replies = [
    [422, { reason: 'Invalid', message: 'bad value "hunter2"' }],
    [200, '{"data": hunter2'],
    [422, { message: 'bad value "plain"' }],
  ] as const;
  let turn = 0;
  const client = await clientOf((_url, response) =>
    answer(response, replies[turn]?.[0] ?? 500, replies[turn++]?.[1]),
  );
  await expect(client.create(secrets, { metadata: at })).rejects.toThrow(
    /^the API server answered 422 Invalid$/,
  );
  await expect(client.get(secrets, at)).rejects.toThrow(/^the API server sent something other than JSON$/);
  await expect(client.create(configMaps, { metadata: at })).rejects.toThrow('bad value "plain"');
});

test('sends nothing once its signal has aborted', async () => {
  let requests = 0;
  const scope = testScope();
  const client = new KubeClient(
    await fakeServer((_url, response) => answer(response, 200, { requests: ++requests })),
    scope,
  );
  await client.get(secrets, at);
  scope.stop();
  await expect(client.create(secrets, { metadata: at })).rejects.toThrow('is closed');
  expect(requests).toBe(1);
});

test.each([
  ['9', '10', true],
  ['10', '9', false],
  ['7', '7', false],
  [undefined, '1', true],
  ['18446744073709551615', '18446744073709551616', true],
])('version %s is older than %s: %s', (left, right, expected) => expect(isOlder(left, right)).toBe(expected));
