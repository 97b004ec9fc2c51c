import { readdirSync, readFileSync } from 'node:fs';
import { Registry } from 'prom-client';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { admissionHandler } from '../../src/admission/handler.ts';
import { projectCluster } from '../../src/admission/project.ts';
import { configOf } from '../../src/api/config/config.ts';
import { samplesOf } from '../support/metrics.ts';
import { workload } from '../support/workload.ts';
import { deployment, edited, podSpec, reviewOf } from './objects.ts';

const FIXTURES = new URL('fixtures/', import.meta.url);
const recorded = (name: string) => JSON.parse(readFileSync(new URL(`${name}.json`, FIXTURES), 'utf8'));
const C = 'spec.template.spec.runtime.sandbox.containers[0]';

/** A handler whose cluster answers each review with `status`, and has a ServiceAccount with one pull secret. */
function handlerWhere(status: (spec) => unknown, settings = {}) {
  const config = configOf(settings);
  const reviews = [];
  const lines = [];
  const registry = new Registry();
  const client = {
    async request({ body }) {
      reviews.push(JSON.parse(body).spec);
      return { status: await status(reviews.at(-1)) };
    },
    get: async () => ({ imagePullSecrets: [{ name: 'registry' }] }),
  };
  const cluster = projectCluster(config, client as never);
  const handle = admissionHandler({
    config,
    cluster: () => cluster,
    registry,
    log: { info: (line) => lines.push(line) },
  });
  const admit = async (review: unknown, call = {}) => (await handle(review, call)).response;
  return { admit, reviews, lines, registry };
}

const allowed = () => ({ allowed: true });
const refused = () => ({ allowed: false });
const causesOf = ({ status }) =>
  status?.details.causes.map(({ reason, field }) => `${reason} ${field}`) ?? [];
const forbidden = (...fields: string[]) => fields.map((field) => `FieldValueForbidden ${field}`);

afterEach(() => void vi.useRealTimers());

describe('reviews recorded from kube-apiserver', () => {
  const secret = 'spec.template.spec.volumes[0].secret.secretName';
  const both = forbidden(`${C}.envFrom[0].configMapRef.name`, secret);
  const envFrom = forbidden('spec.template.spec.containers[0].envFrom[0].secretRef.name');
  const badPath = 'FieldValueInvalid spec.template.spec.volumes[0].secret.items[0].path';
  const reserved = forbidden('metadata.annotations[compute.datumapis.com/expected-referenced-data]');
  /** The causes for an author with every right, and for one with none. */
  const expected = {
    'deployment-create': [[], envFrom],
    'deployment-image': [[], envFrom],
    'deployment-restart': [[], []],
    'deployment-status-cells': [[], envFrom],
    'pod-create': [[], []],
    'pod-ephemeral': [[], forbidden('spec.ephemeralContainers[0].envFrom[0].secretRef.name')],
    'workload-bad-path': [[badPath], [badPath, ...forbidden(secret)]],
    'workload-create': [[], both],
    'workload-finalizer': [[], []],
    'workload-move': [[], both],
    'workload-scale': [[], []],
    'workloaddeployment-create': [[], both],
    'workloaddeployment-expected': [reserved, reserved],
  };

  test.each(readdirSync(FIXTURES).map((file) => file.replace('.json', '')))('%s', async (name) => {
    const review = recorded(name);
    for (const [index, status] of [allowed, refused].entries()) {
      const response = await handlerWhere(status).admit(review);
      expect(causesOf(response)).toEqual(expected[name][index]);
      expect(response).toMatchObject({
        uid: review.request.uid,
        allowed: expected[name][index].length === 0,
      });
    }
  });

  test('a denial is an Invalid status whose message and causes each say it all', async () => {
    const field = 'spec.template.spec.containers[0].envFrom[0].secretRef.name';
    const message = 'alice may not get Secret "db" in namespace "shop"; grant it or remove the reference';
    expect((await handlerWhere(refused).admit(recorded('deployment-create'))).status).toEqual({
      status: 'Failure',
      code: 422,
      reason: 'Invalid',
      message: `Deployment "web" is refused: ${field}: ${message}`,
      details: {
        group: 'apps',
        kind: 'Deployment',
        name: 'web',
        causes: [{ reason: 'FieldValueForbidden', field, message }],
      },
    });
  });

  test('a review carries the whole identity, and list has neither name nor selector', async () => {
    const { admit, reviews } = handlerWhere(refused);
    await admit(edited(recorded('deployment-create'), { 'request.userInfo.uid': '42' }));
    const identity = {
      user: 'alice',
      uid: '42',
      groups: ['shop-team', 'system:authenticated'],
      extra: { 'iam.miloapis.com/parent-name': ['acme'] },
    };
    const collection = { group: '', version: 'v1', resource: 'secrets', namespace: 'shop' };
    expect(reviews).toEqual([
      { ...identity, resourceAttributes: { verb: 'get', ...collection, name: 'db' } },
      { ...identity, resourceAttributes: { verb: 'list', ...collection } },
    ]);
  });

  test.each(['deployment-restart', 'workload-finalizer', 'workload-scale', 'pod-create'])(
    '%s sends no review',
    async (name) => {
      const { admit, reviews } = handlerWhere(allowed);
      await admit(recorded(name));
      expect(reviews).toEqual([]);
    },
  );

  test('each decision gives one log line, a metric and audit annotations', async () => {
    const { admit, lines, registry } = handlerWhere(refused);
    const { auditAnnotations } = await admit(recorded('deployment-create'));
    const outcome = { decision: 'denied', basis: 'checked' };
    expect(auditAnnotations).toEqual({ ...outcome, faults: expect.stringContaining('Secret "db"') });
    expect(lines).toMatchObject([
      { ...outcome, user: 'alice', kind: 'Deployment', namespace: 'shop', object: 'web' },
    ]);
    expect(samplesOf(await registry.metrics(), 'refgate_admission_decisions_total')).toEqual([
      { labels: { ...outcome, kind: 'Deployment' }, value: 1 },
    ]);
  });

  test('warn admits a native kind with the same findings, but never a Workload', async () => {
    const { admit } = handlerWhere(refused);
    const [{ field, message }] = (await admit(recorded('deployment-create'))).status.details.causes;
    expect(await admit(recorded('deployment-create'), { mode: 'warn' })).toMatchObject({
      allowed: true,
      warnings: [`${field}: ${message}`],
    });
    expect(await admit(recorded('workload-create'), { mode: 'warn' })).toMatchObject({ allowed: false });
  });

  test.each([
    ['system:kube-controller-manager', 'deployment-create', true],
    ['system:serviceaccount:kube-system:replicaset-controller', 'pod-ephemeral', true],
    ['system:serviceaccount:shop:replicaset-controller', 'pod-ephemeral', false],
    ['system:serviceaccount:kube-system:default', 'deployment-create', false],
    ['system:serviceaccount:refgate-system:refgate', 'workloaddeployment-expected', true],
    ['operator', 'workload-create', true],
    ['operator', 'workload-bad-path', false],
    ['operator', 'workloaddeployment-expected', false],
  ])('%s with no rights, %s: admitted is %s', async (username, name, admitted) => {
    const { admit } = handlerWhere(refused, { trustedUsers: ['operator'] });
    expect((await admit(edited(recorded(name), { 'request.userInfo.username': username }))).allowed).toBe(
      admitted,
    );
  });
});

describe('a review without a verdict denies, as temporary, when it', () => {
  const temporary = {
    code: 422,
    details: { causes: [{ reason: 'InternalError', message: expect.stringContaining('temporary') }] },
  };

  test.each([
    ['fails', () => Promise.reject(new Error('connection reset'))],
    ['meets a broken authorizer', () => ({ allowed: false, evaluationError: 'down' })],
  ])('%s', async (_, status) => {
    expect((await handlerWhere(status).admit(recorded('deployment-create'))).status).toMatchObject(temporary);
  });

  test("hangs, before the API server's own timeout", async () => {
    vi.useFakeTimers();
    let response: unknown;
    void handlerWhere(() => new Promise(() => {}))
      .admit(recorded('deployment-create'), { timeoutSeconds: 5 })
      .then((given) => (response = given));
    await vi.advanceTimersByTimeAsync(4000);
    expect(response).toMatchObject({ allowed: false, status: temporary });
  });
});

test.each([undefined, {}, { allowed: 'true' }])(
  'a review whose status is %j does not allow',
  async (status) => {
    expect((await handlerWhere(() => status).admit(recorded('deployment-create'))).allowed).toBe(false);
  },
);

test('under overload, requests that need reviews are shed with a retry, and the rest go on', async () => {
  let release = (_status: unknown) => {};
  const held = new Promise((resolve) => (release = resolve));
  const { admit } = handlerWhere(() => held, { webhookServer: { maxPendingReviews: 2 } });
  const first = admit(reviewOf(deployment('shop', podSpec(['a', 'b']))));
  expect((await admit(recorded('deployment-create'))).status).toMatchObject({
    code: 429,
    details: { retryAfterSeconds: 1 },
  });
  expect((await admit(recorded('workload-finalizer'))).allowed).toBe(true);
  expect((await admit(reviewOf(deployment('shop', podSpec())))).allowed).toBe(true);
  release({ allowed: true });
  expect((await first).allowed).toBe(true);
  expect((await admit(recorded('deployment-create'))).allowed).toBe(true);
});

test('257 references are refused with no review', async () => {
  const { admit, reviews } = handlerWhere(allowed);
  const names = Array.from({ length: 257 }, (_, index) => `s${index}`);
  expect(causesOf(await admit(reviewOf(deployment('shop', podSpec(names)))))).toEqual([
    'FieldValueTooMany spec.template.spec',
  ]);
  expect(reviews).toEqual([]);
});

test('a network is reviewed once, in the namespace that it is in', async () => {
  const { admit, reviews } = handlerWhere(({ resourceAttributes }) => ({
    allowed: resourceAttributes.namespace === 'shop',
  }));
  const networks = [{ name: 'a' }, { name: 'a', namespace: 'other' }, { name: 'a', namespace: 'shop' }];
  const object = edited(workload({ namespace: 'shop' }), {
    'spec.template.spec.networkInterfaces': networks.map((network) => ({ network })),
  });
  expect(causesOf(await admit(reviewOf(object)))).toEqual(
    forbidden('spec.template.spec.networkInterfaces[1].network'),
  );
  const use = {
    verb: 'use',
    group: 'networking.datumapis.com',
    version: 'v1alpha',
    resource: 'networks',
    name: 'a',
  };
  expect(reviews.map((review) => review.resourceAttributes)).toEqual([
    { ...use, namespace: 'shop' },
    { ...use, namespace: 'other' },
  ]);
});

test('a rule that came later blocks neither scaling nor finalizers, but new faults still count', async () => {
  const { admit } = handlerWhere(allowed, { catalog: { requireNetwork: true }, cell: { city: 'IAD' } });
  expect(causesOf(await admit(recorded('workload-create')))).toEqual([
    'FieldValueRequired spec.template.spec.networkInterfaces',
    'FieldValueNotSupported spec.placements[0].cityCodes[0]',
  ]);
  expect((await admit(recorded('workload-scale'))).allowed).toBe(true);
  expect((await admit(recorded('workload-finalizer'))).allowed).toBe(true);
  const field = 'spec.placements[0].scaleSettings.minReplicas';
  expect(
    causesOf(await admit(edited(recorded('workload-scale'), { [`request.object.${field}`]: 0 }))),
  ).toEqual([`FieldValueInvalid ${field}`]);
});

test('a kind that the config lacks is denied', async () => {
  const review = reviewOf({ apiVersion: 'example.com/v1', kind: 'App', metadata: {} });
  expect((await handlerWhere(allowed).admit(review)).status?.message).toContain('its config lacks that kind');
});

test("a user's text cannot control the terminal that shows the denial", async () => {
  const review = reviewOf(deployment('shop', podSpec(['\u001b[2J\u202e'])), { username: 'a\nb' });
  expect((await handlerWhere(refused).admit(review)).status?.message).toMatch(/^\P{C}+may not get\P{C}+$/u);
});
