import { fastify } from 'fastify';
import { afterAll, expect, test } from 'vitest';
import { projectCluster } from '../../src/admission/project.ts';
import { WebhookPath } from '../../src/admission/registration.ts';
import { configOf } from '../../src/api/config/config.ts';
import { admissionPlugin } from '../../src/server/plugin.ts';
import { edited, podSpec, reviewOf } from '../admission/objects.ts';
import { workload } from '../support/workload.ts';

const config = configOf({ kinds: [{ group: 'example.com', kind: 'App', path: 'spec.pod' }] });
const cluster = projectCluster(config, { request: async () => ({ status: { allowed: false } }) } as never);
const app = fastify().register(admissionPlugin, { config, cluster: () => cluster });
app.post('/host', async ({ body }) => body);
afterAll(() => app.close());

const post = (payload: string, { url = WebhookPath.enforce as string, type = 'application/json' } = {}) =>
  app.inject({ method: 'POST', url, headers: { 'content-type': type }, payload });
const valid = reviewOf(workload({ namespace: 'shop' }));
const appWith = (spec: string) =>
  JSON.stringify(
    reviewOf({ apiVersion: 'example.com/v1', kind: 'App', metadata: { namespace: 'shop' }, spec: 'SPEC' }),
  ).replace('"SPEC"', spec);

test.each(Object.values(WebhookPath))('%s answers, with and without a token', async (path) => {
  for (const url of [path, `${path}?timeout=10s`, `${path}/abc?timeout=10s`]) {
    expect((await post(JSON.stringify(valid), { url })).json()).toMatchObject({
      kind: 'AdmissionReview',
      response: { allowed: true },
    });
  }
});

test.each([
  ['', 'is not JSON'],
  ['{"password": hunter2}', 'is not JSON'],
  ['null', 'must be object'],
  [JSON.stringify({ ...valid, apiVersion: 'admission.k8s.io/v1beta1' }), 'apiVersion must be one of'],
  [JSON.stringify(edited(valid, { 'request.uid': undefined })), 'request.uid is required'],
  [JSON.stringify(edited(valid, { 'request.object': null })), 'request.object must be object'],
  [
    JSON.stringify(edited(valid, { 'request.userInfo.groups': 'system:masters' })),
    'request.userInfo.groups must be array',
  ],
])('%#: a malformed review gets 400 and the cause', async (payload, cause) => {
  const answer = await post(payload);
  expect(answer.statusCode).toBe(400);
  expect(answer.json().message).toContain(cause);
  expect(answer.body).not.toContain('hunter2');
});

test('another content type gets 415', async () => {
  expect((await post(JSON.stringify(valid), { type: 'text/plain' })).json()).toMatchObject({
    code: 415,
    message: expect.stringContaining('application/json'),
  });
});

test('a body of 7 MiB is read, and one byte more gets 413 and the limit', async () => {
  const padded = JSON.stringify(valid).padEnd(7 * 2 ** 20);
  expect((await post(padded)).statusCode).toBe(200);
  const answer = await post(`${padded} `);
  expect(answer.statusCode).toBe(413);
  expect(answer.json().message).toContain('7340032 bytes');
});

test.each([
  ['deep nesting', `${'['.repeat(200_000)}${']'.repeat(200_000)}`, 'spec: must be an object'],
  [
    'a wrong type',
    '{"pod":{"volumes":{"a":{"secret":{"secretName":"db"}}}}}',
    'spec.pod.volumes: must be a list',
  ],
  [
    '__proto__',
    JSON.stringify({ pod: podSpec(['db']) }).replace('{', '{"__proto__":{"allowed":true},'),
    'may not get Secret "db"',
  ],
  [
    'constructor',
    JSON.stringify({ constructor: { prototype: {} }, pod: podSpec(['db']) }),
    'may not get Secret "db"',
  ],
])('%s in a configured kind is no way in', async (_, spec, message) => {
  expect((await post(appWith(spec))).json().response).toMatchObject({
    allowed: false,
    status: { message: expect.stringContaining(message) },
  });
});

test('the answer to a flood of faults stays small', async () => {
  const { body } = await post(appWith(JSON.stringify({ pod: { volumes: Array(500_000).fill(1) } })));
  expect(JSON.parse(body).response.status.message).toMatch(/and 499000 more$/);
  expect(body.length).toBeLessThan(300_000);
});

test("the host's own routes keep their parsers", async () => {
  expect((await post('hello', { url: '/host', type: 'text/plain' })).body).toBe('hello');
});
