import { once } from 'node:events';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { connect } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { connect as connectTls } from 'node:tls';
import { pino } from 'pino';
import { Registry } from 'prom-client';
import { Client } from 'undici';
import { expect, onTestFinished, test } from 'vitest';
import { projectCluster } from '../../src/admission/project.ts';
import { WebhookPath } from '../../src/admission/registration.ts';
import { configOf } from '../../src/api/config/config.ts';
import { createAuthority, issueClient, issueServing, validFor } from '../../src/kube/certificates.ts';
import { freePort, LOOPBACK } from '../../src/sandbox/ports.ts';
import { WebhookServer } from '../../src/server/https.ts';
import { serveProbes } from '../../src/server/probes.ts';
import { deployment, podSpec, reviewOf } from '../admission/objects.ts';
import { eventually } from '../support/eventually.ts';

const authority = await createAuthority('test', validFor(1));

function testScope() {
  const ending = new AbortController();
  onTestFinished(() => ending.abort());
  return {
    log: pino({ enabled: false }),
    registry: new Registry(),
    signal: ending.signal,
    watchSeconds: 30,
    ending,
  };
}

async function serve(settings = {}, review = async () => ({ status: { allowed: true } })) {
  const port = await freePort();
  const config = configOf({ webhookServer: { host: LOOPBACK, port, drainSeconds: 0, ...settings } });
  const cluster = projectCluster(config, { request: review } as never);
  const scope = testScope();
  const server = new WebhookServer({ config, cluster: () => cluster }, scope, () => true);
  server.use(await issueServing(authority, [LOOPBACK], validFor(1)));
  await server.listen();
  onTestFinished(() => server.drain());
  const call = async (request: object, tls = {}) => {
    const client = new Client(`https://${LOOPBACK}:${port}`, { connect: { ca: authority.cert, ...tls } });
    onTestFinished(() => client.destroy());
    const { statusCode, headers, body } = await client.request(request as never);
    return { statusCode, headers, text: await body.text() };
  };
  const body = JSON.stringify(reviewOf(deployment('shop', podSpec(['db']))));
  const admit = (tls = {}) =>
    call(
      { method: 'POST', path: WebhookPath.enforce, headers: { 'content-type': 'application/json' }, body },
      tls,
    );
  return { server, port, call, admit, scope };
}

test('with a client CA, only its certificates are answered, probes stay open, and the CA reloads', async () => {
  const certDir = await mkdtemp(join(tmpdir(), 'refgate-'));
  onTestFinished(() => rm(certDir, { recursive: true }));
  const other = await createAuthority('other', validFor(1));
  const [first, second] = await Promise.all(
    [authority, other].map((ca) => issueClient(ca, { user: 'kube-apiserver' }, validFor(1))),
  );
  await writeFile(join(certDir, 'clients.crt'), authority.cert);
  const { admit, call } = await serve({ clientCAName: 'clients.crt', tls: { certDir } });
  const codes = () => Promise.all([{}, first, second].map(async (tls) => (await admit(tls)).statusCode));

  expect(await codes()).toEqual([403, 200, 403]);
  for (const path of ['/healthz', '/readyz', '/metrics'])
    expect((await call({ method: 'GET', path })).statusCode).toBe(200);
  await writeFile(join(certDir, 'clients.crt'), other.cert);
  await eventually(async () => expect(await codes()).toEqual([403, 403, 200]));
});

test('while it drains it still answers, and sends callers elsewhere', async () => {
  const { server, admit, scope } = await serve({ drainSeconds: 600 });
  expect((await admit()).headers.connection).toBe('keep-alive');
  const drained = server.drain();
  expect(await admit()).toMatchObject({ statusCode: 200, headers: { connection: 'close' } });
  scope.ending.abort();
  await drained;
  await expect(admit()).rejects.toThrow('ECONNREFUSED');
});

test('a stop finishes the request in flight, and does not wait for connections that sent nothing', async () => {
  const answers = [];
  const { server, admit, port } = await serve({}, () => new Promise((resolve) => answers.push(resolve)));
  const spares = [connect(port, LOOPBACK), connectTls({ port, host: LOOPBACK, ca: authority.cert })];
  await once(spares[1], 'secureConnect');
  const closed = spares.map(
    (socket) =>
      new Promise((resolve) =>
        socket
          .on('error', () => {})
          .resume()
          .on('close', resolve),
      ),
  );
  const admitted = admit();
  await eventually(() => expect(answers).toHaveLength(1));

  const drained = server.drain();
  await eventually(() => expect(once(connect(port, LOOPBACK), 'connect')).rejects.toThrow('ECONNREFUSED'));
  answers[0]({ status: { allowed: true } });
  expect((await admitted).text).toContain('"allowed":true');
  await Promise.all([drained, ...closed]);
});

test('the plain probes follow readiness', async () => {
  const bindAddress = `${LOOPBACK}:${await freePort()}`;
  let ready = false;
  await serveProbes({
    config: configOf({ metricsServer: { bindAddress } }),
    scope: testScope(),
    ready: () => ready,
  });
  const codes = () =>
    Promise.all(
      ['healthz', 'readyz', 'metrics'].map(
        async (path) => (await fetch(`http://${bindAddress}/${path}`)).status,
      ),
    );
  expect(await codes()).toEqual([200, 503, 200]);
  ready = true;
  expect(await codes()).toEqual([200, 200, 200]);
});
