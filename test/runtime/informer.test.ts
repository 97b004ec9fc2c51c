import type { ServerResponse } from 'node:http';
import { expect, test } from 'vitest';
import { secrets } from '../../src/api/resources.ts';
import { KubeClient } from '../../src/kube/client.ts';
import { Informer } from '../../src/runtime/informer.ts';
import { answer, fakeServer, type Handler } from '../kube/fake-server.ts';
import { eventually } from '../support/eventually.ts';
import { testScope } from '../support/scope.ts';

const object = (name: string, resourceVersion: string) => ({
  metadata: { namespace: 'shop', name, resourceVersion },
});
const line = (type: string, body: object) => `${JSON.stringify({ type, object: body })}\n`;

async function informerOf(handle: Handler, watchSeconds?: number) {
  const scope = testScope(watchSeconds);
  const informer = new Informer(new KubeClient(await fakeServer(handle), scope), secrets, scope);
  const heard: string[] = [];
  informer.onChange(({ metadata }, { current }) =>
    heard.push(`${metadata.name}@${current ? metadata.resourceVersion : 'gone'}`),
  );
  await informer.start();
  return { informer, heard, scope };
}

test('survives a watch that falls silent and then answers 410', async () => {
  const lists = [
    [object('a', '1'), object('b', '2'), object('same', '3')],
    [object('a', '8'), object('same', '3')],
  ];
  const watchedFrom: (string | null)[] = [];
  const { heard, scope } = await informerOf((url, response) => {
    if (!url.searchParams.has('watch'))
      return answer(response, 200, {
        items: lists.shift(),
        metadata: { resourceVersion: lists.length ? '3' : '9' },
      });
    watchedFrom.push(url.searchParams.get('resourceVersion'));
    if (watchedFrom.length === 1)
      return response.write(line('BOOKMARK', { metadata: { resourceVersion: '5' } }));
    return watchedFrom.length === 2
      ? response.end(line('ERROR', { code: 410, reason: 'Expired' }))
      : response.flushHeaders();
  }, 1);
  await eventually(() => expect(watchedFrom).toEqual(['3', '5', '9']));
  expect(heard).toEqual(['a@1', 'b@2', 'same@3', 'b@gone', 'a@8']);
  const metrics = await scope.registry.metrics();
  expect(metrics).toContain('refgate_watch_failures_total{resource="secrets"} 2');
  expect(metrics).toContain('refgate_watch_staleness_seconds{resource="secrets"}');
});

test("the answer to a write never outranks the watch, nor the watch's past that answer", async () => {
  let stream: ServerResponse | undefined;
  const { informer, heard } = await informerOf((url, response) => {
    if (url.searchParams.has('watch')) stream = response;
    else answer(response, 200, { items: [], metadata: { resourceVersion: '1' } });
  });
  const watch = await eventually(() => stream ?? expect.fail());
  informer.observe(object('a', '4'));
  const events =
    line('ADDED', object('a', '2')) +
    line('DELETED', object('a', '3')) +
    line('ADDED', object('a', '4')) +
    line('ADDED', object('é', '5')) +
    line('DELETED', object('é', '6'));
  for (const byte of Buffer.from(events)) watch.write(Buffer.of(byte));
  await eventually(() => expect(heard).toContain('é@gone'));
  informer.observe(object('é', '5'));
  expect(heard).toEqual(['a@4', 'é@5', 'é@gone']);
});
