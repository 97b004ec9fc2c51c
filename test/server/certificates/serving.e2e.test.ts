import { setTimeout as sleep } from 'node:timers/promises';
import { afterEach, describe, expect, onTestFinished, test } from 'vitest';
import { configOf, ROLES } from '../../../src/api/config/config.ts';
import { CERTIFICATE_SECRET, REGISTRATION_NAME, registrations } from '../../../src/api/installation.ts';
import { secrets, workloads } from '../../../src/api/resources.ts';
import { createAuthority, issueServing, type Pair, validFor } from '../../../src/kube/certificates.ts';
import { parseCredentials } from '../../../src/kube/credentials.ts';
import { childScope } from '../../../src/runtime/scope.ts';
import type { Replica } from '../../../src/sandbox/installation.ts';
import { freePort } from '../../../src/sandbox/ports.ts';
import { certificatesIn, decoded, pairIn } from '../../../src/server/certificates/pem.ts';
import { servingCertificates } from '../../../src/server/certificates/serving.ts';
import { eventually } from '../../support/eventually.ts';
import { countWrites, samplesOf } from '../../support/metrics.ts';
import { API_SERVER_ONLY, useSandbox } from '../../support/sandbox.ts';
import { tcpProxy } from '../../support/tcp-proxy.ts';
import { allow, freshNamespace, grant } from '../../support/tenancy.ts';
import { workload } from '../../support/workload.ts';

const sandbox = useSandbox({ ...API_SERVER_ONLY, config: { webhookServer: { drainSeconds: 3 } } });
const own = { namespace: 'refgate-system', name: CERTIFICATE_SECRET };
const registration = { name: REGISTRATION_NAME };
const admin = () => sandbox().project.admin;

/** The CAs of each webhook, which must all agree. */
async function trusted() {
  const { webhooks = [] } = (await admin().get(registrations, registration)) ?? {};
  const bundles = new Set(webhooks.map(({ clientConfig }) => decoded(clientConfig.caBundle)));
  expect(bundles.size).toBe(1);
  return certificatesIn([...bundles].join());
}

async function trust(ca: string) {
  const stored = await admin().get(registrations, registration);
  for (const { clientConfig } of stored?.webhooks ?? []) clientConfig.caBundle = btoa(ca);
  if (stored) await admin().replace(registrations, stored);
}

async function outsidePair() {
  const authority = await createAuthority('someone else', validFor(1));
  const pair = await issueServing(authority, ['127.0.0.1'], validFor(1));
  return { ca: authority.cert, pair, stringData: { 'tls.crt': pair.cert, 'tls.key': pair.key } };
}

afterEach(async () => {
  await admin().delete(registrations, registration);
  await admin().delete(secrets, own);
});

describe('in one process', () => {
  const running: { stop(): void }[] = [];
  afterEach(() => {
    for (const scope of running.splice(0)) scope.stop();
  });

  /** Under the shipped ServiceAccount. */
  async function follow(tls = {}) {
    const scope = childScope(sandbox().scope);
    running.push(scope);
    const credentials = await parseCredentials(await sandbox().refgate().kubeconfig());
    const served: Pair[] = [];
    await servingCertificates(
      { config: configOf({ webhookServer: { tls } }), credentials, scope, replica: 'a' },
      (pair) => served.push(pair),
    );
    return served;
  }

  test("replicas that start together serve one certificate, trusted beside other people's CAs", async () => {
    const outside = await outsidePair();
    await sandbox()
      .refgate()
      .register(await freePort());
    await trust(outside.ca);
    const served = await Promise.all([follow(), follow(), follow()]);
    const secret = await admin().get(secrets, own);
    expect(served).toEqual(Array(3).fill([pairIn(secret)]));
    const ca = decoded(secret?.data?.['ca.crt']);
    await eventually(async () => expect(await trusted()).toEqual([outside.ca, ca]));

    await trust('');
    await eventually(async () => expect(await trusted()).toEqual([ca]));
  });

  test.each([
    ["refgate's own Secret", {}],
    ['a Secret that the config names', { secretRef: { name: CERTIFICATE_SECRET } }],
  ])('a certificate supplied in %s is followed, and nothing is written', async (_name, tls) => {
    const [first, second] = [await outsidePair(), await outsidePair()];
    await sandbox()
      .refgate()
      .register(await freePort());
    await trust(first.ca);
    await admin().create(secrets, { metadata: own, stringData: first.stringData });
    const writes = await countWrites(sandbox().project);
    const served = await follow(tls);
    await admin().patch(secrets, own, { stringData: second.stringData });
    await eventually(() => expect(served).toEqual([first.pair, second.pair]));
    expect(await trusted()).toEqual([first.ca]);
    const { secrets: secretWrites, validatingwebhookconfigurations } = await writes();
    expect([secretWrites, validatingwebhookconfigurations]).toEqual([1, undefined]);
  });

  test("refgate waits for cert-manager's certificate rather than issuing one", async () => {
    const { pair, stringData } = await outsidePair();
    await sandbox()
      .refgate()
      .register(await freePort());
    await admin().patch(registrations, registration, {
      metadata: { annotations: { 'cert-manager.io/inject-ca-from': 'a/b' } },
    });
    const served = follow();
    await eventually(() =>
      expect(sandbox().processes.log('sandbox')).toContain('waiting for a usable certificate'),
    );
    await admin().create(secrets, { metadata: own, stringData });
    expect(await served).toEqual([pair]);
    expect(await trusted()).toEqual([]);
  });
});

test('with every role running, a supplied certificate and its caBundle stay as they are', async () => {
  const refgate = sandbox().refgate();
  const { ca, stringData } = await outsidePair();
  const port = await freePort();
  await refgate.register(port);
  await trust(ca);
  const supplied = await admin().create(secrets, { metadata: own, stringData });
  const { name } = await refgate.addReplica(ROLES, port);
  onTestFinished(() => sandbox().processes.kill(name));
  await refgate.enforcing();
  expect(await admin().get(secrets, own)).toEqual(supplied);
  expect(await trusted()).toEqual([ca]);
});

test('a rolling restart and a new CA fail no admission', async () => {
  const { project, processes } = sandbox();
  const refgate = sandbox().refgate();
  const service = await tcpProxy();
  onTestFinished(() => service.close());
  const join = async () => {
    const replica = await refgate.addReplica(['webhook']);
    service.targets.push(replica.webhookPort);
    return replica;
  };
  // As with a Service, traffic goes on arriving until the replica has been seen to be unready.
  const leave = async ({ name, webhookPort, probesUrl }: Replica) => {
    const exited = processes.stop(name);
    await eventually(async () => expect((await fetch(`${probesUrl}/readyz`)).status).toBe(503));
    service.targets = service.targets.filter((port) => port !== webhookPort);
    expect(await exited).toBe(0);
  };
  await refgate.register(service.port);
  const old = await Promise.all([join(), join()]);
  await refgate.enforcing();

  const { namespace } = await freshNamespace(project);
  await grant(
    project,
    { user: 'alice', namespace },
    allow('create', 'compute.datumapis.com', 'workloads'),
    allow('get', '', 'secrets'),
  );
  const alice = project.as('alice');
  const failures: string[] = [];
  let admitted = 0;
  let streaming = true;
  onTestFinished(() => {
    streaming = false;
  });
  const streams = [1, 2, 3, 4].map(async () => {
    while (streaming) {
      await alice.create(workloads, workload({ namespace, secrets: ['db'] }), { dryRun: true }).then(
        () => admitted++,
        ({ message }) => failures.push(message),
      );
      await sleep(20);
    }
  });
  const moreAdmissions = () => {
    const goal = admitted + failures.length + 20;
    return eventually(() => expect(admitted + failures.length).toBeGreaterThan(goal));
  };

  await moreAdmissions();
  const [firstCa] = await trusted();
  await admin().delete(secrets, own);
  const renewed = await eventually(async () => {
    const { data = {} } = (await admin().get(secrets, own)) ?? {};
    expect(decoded(data['previous-ca.crt'])).toBe(firstCa);
    return decoded(data['ca.crt']);
  });
  expect(await trusted()).toEqual([firstCa, renewed]);
  for (const { name } of old)
    await eventually(() => expect(processes.log(name).match(/serving a certificate/g)).toHaveLength(2));

  const fresh: Replica[] = [];
  for (const replica of old) {
    fresh.push(await join());
    await leave(replica);
    await moreAdmissions();
  }
  streaming = false;
  await Promise.all(streams);
  expect(failures).toEqual([]);
  const metrics = await Promise.all(
    fresh.map(async ({ probesUrl }) => (await fetch(`${probesUrl}/metrics`)).text()),
  );
  expect(
    samplesOf(metrics.join('\n'), 'refgate_admission_seconds_count').some(({ value }) => value > 0),
  ).toBe(true);
  await Promise.all(fresh.map(({ name }) => processes.kill(name)));
});
