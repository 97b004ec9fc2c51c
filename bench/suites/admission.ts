import { readFileSync } from 'node:fs';
import { type Registration, registrations } from '../../src/api/installation.ts';
import { COMPUTE_GROUP, Label } from '../../src/api/keys.ts';
import { deployments, workloads } from '../../src/api/resources.ts';
import { messageOf } from '../../src/kube/errors.ts';
import { Sandbox } from '../../src/sandbox/sandbox.ts';
import { deployment, edited, podSpec, reviewOf } from '../../test/admission/objects.ts';
import { hasSharedData, sharedData } from '../../test/support/shared-data.ts';
import { allow, freshNamespace, grant } from '../../test/support/tenancy.ts';
import { workload } from '../../test/support/workload.ts';
import { load, type Target } from '../admission/load.ts';
import { startBaselines, startPepr } from '../admission/rivals.ts';
import { interleave, median, ms, percentile, type Row, type Suite, timed, times } from '../measure.ts';

/** Each is a namespace, in which just that webhook is called. */
const ARMS = ['none', 'serial', 'refgate'] as const;
const WARM_UP = 100;
const ROUNDS = 600;
const RATE_ROUNDS = 15;
const CONNECTIONS = 64;
const DRY_RUN = { dryRun: true };

const secrets = (count: number): string[] => Array.from({ length: count }, (_, index) => `secret-${index}`);
const inNamespace = (name: string): object => ({ matchLabels: { 'kubernetes.io/metadata.name': name } });
const perSecond = (rate: number): string => `${Math.round(rate)}/s`;

const RIGHTS = {
  lister: allow('get list', '', 'secrets configmaps'),
  getter: allow('get', '', 'secrets configmaps'),
  named: allow('get', '', 'secrets', secrets(16)),
};

const LATENCY = [
  { kind: 'Deployment', author: 'lister', count: 1, lower: 5 },
  { kind: 'Deployment', author: 'lister', count: 16, lower: 20 },
  { kind: 'Workload', author: 'lister', count: 16, lower: 4 },
  { kind: 'Deployment', author: 'named', count: 1, lower: 1 / 1.25 },
  { kind: 'Deployment', author: 'named', count: 16, lower: 2 },
];

export const suite: Suite = async function* () {
  const sandbox = await Sandbox.start({
    cells: {},
    roles: ['webhook'],
    controllers: false,
    nodes: false,
    apiServerFlags: { project: ['--allow-privileged'] },
  });
  try {
    const baselines = await startBaselines(sandbox);
    const { webhooks = [] } = await arrange(sandbox, baselines);
    const refgate = (name: string): Target => {
      const { url = '', caBundle = '' } =
        webhooks.find((webhook) => webhook.name === name)?.clientConfig ?? {};
      return { url, ca: atob(caBundle) };
    };
    const rival = (url: string): Target => ({ url, ca: sandbox.project.authority.cert });

    yield await reviewRate(refgate('vworkload.kb.io'), rival(`${baselines}/serial`));
    const pepr = await startPepr(sandbox).then(rival, messageOf);
    yield* ownWork(refgate('references.refgate.dev'), rival(`${baselines}/bare`), pepr);
    // Last, so that every webhook is warm.
    for (const scenario of LATENCY) yield await addedLatency(sandbox, scenario);
    for (const author of hasSharedData ? ['lister', 'getter'] : [])
      yield await publicLatency(sandbox, author);
  } finally {
    await sandbox.stop();
  }
};

async function arrange({ project, processes }: Sandbox, baselines: string): Promise<Registration> {
  const write = [allow('create', 'apps', 'deployments'), allow('create', COMPUTE_GROUP, 'workloads')];
  for (const name of ARMS) {
    await freshNamespace(project, { name, labels: name === 'refgate' ? {} : { [Label.mode]: 'off' } });
    for (const [user, right] of Object.entries(RIGHTS))
      await grant(project, { user, namespace: name }, ...write, right);
  }
  const registration = await project.admin.patch(
    registrations,
    { name: 'refgate' },
    { webhooks: [{ name: 'vworkload.kb.io', namespaceSelector: inNamespace('refgate') }] },
    { strategic: true },
  );
  const serial = {
    name: 'serial.bench.invalid',
    admissionReviewVersions: ['v1'],
    sideEffects: 'None',
    clientConfig: { url: `${baselines}/serial`, caBundle: btoa(project.authority.cert) },
    namespaceSelector: inNamespace('serial'),
    rules: [
      {
        apiGroups: ['*'],
        apiVersions: ['*'],
        operations: ['CREATE'],
        resources: ['deployments', 'workloads'],
      },
    ],
  };
  await project.admin.create(registrations, { metadata: { name: 'serial' }, webhooks: [serial] });
  const named = project.as('named');
  await processes.waitFor('apiserver-project', async () => {
    const write = named.create(deployments, deployment('serial', podSpec(['other'])), { dryRun: true });
    if (!(await write.then(() => '', messageOf)).includes(serial.name))
      throw new Error('the baseline is not called');
  });
  return registration;
}

/** Dry-run creates through the real API server, less the time of the same create with no webhook. */
async function addedBy(
  create: (namespace: string, round: number) => Promise<unknown>,
): Promise<(arm: (typeof ARMS)[number]) => number> {
  const arm = (namespace: string) => (round: number) => timed(() => create(namespace, round));
  const arms = { none: arm('none'), serial: arm('serial'), refgate: arm('refgate') };
  await interleave(WARM_UP, arms);
  const samples = await interleave(ROUNDS, arms);
  return (name) => median(samples[name].map((time, round) => time - (samples.none[round] ?? 0)));
}

/** Deployments that others wrote, which nothing here was tuned to. */
async function publicLatency({ project }: Sandbox, author: string): Promise<Row> {
  const lines = readFileSync(sharedData('manifests', 'workloads.jsonl'), 'utf8').trim().split('\n');
  const objects = lines.map((line) => JSON.parse(line).object).filter(({ kind }) => kind === 'Deployment');
  const client = project.as(author);
  const added = await addedBy((namespace, round) =>
    client.create(
      deployments,
      edited(objects[round % objects.length], { 'metadata.namespace': namespace }),
      DRY_RUN,
    ),
  );
  return {
    measure: `Added latency, ${objects.length} public Deployments, author may ${author === 'lister' ? 'list' : 'only get'}`,
    figure: ms(added('refgate')),
    baseline: `${ms(added('serial'))} in series`,
    result: `${times(added('serial') / added('refgate'))} lower`,
    target: 'none',
  };
}

async function addedLatency(
  { project }: Sandbox,
  { kind, author, count, lower }: (typeof LATENCY)[number],
): Promise<Row> {
  const client = project.as(author);
  const added = await addedBy((namespace) =>
    kind === 'Workload'
      ? client.create(workloads, workload({ namespace, secrets: secrets(count) }), DRY_RUN)
      : client.create(deployments, deployment(namespace, podSpec(secrets(count))), DRY_RUN),
  );
  const ratio = added('serial') / added('refgate');
  return {
    measure: `Added latency, ${kind}, ${count} ${count > 1 ? 'references' : 'reference'}, author ${author === 'lister' ? 'may list' : 'has named rights'}`,
    figure: ms(added('refgate')),
    baseline: `${ms(added('serial'))} in series`,
    result: lower < 1 ? `${times(1 / ratio)} as long` : `${times(ratio)} lower`,
    target: lower < 1 ? `within ${1 / lower}x` : `${lower}x`,
    met: added('refgate') * lower <= added('serial'),
  };
}

/** Posts straight to each webhook. The first round warms up, and a single error ends the run. */
async function rates<Arm extends string>(
  targets: Record<Arm, Target>,
  review: object,
  requests: number,
): Promise<(arm: Arm) => { rate: number; text: string }> {
  const latencies = new Map<string, number[]>();
  const arms = Object.entries<Target>(targets).map(([arm, target]) => [
    arm,
    async (round: number) => {
      const { perSecond, latenciesMs } = await load(target, review, { requests, connections: CONNECTIONS });
      if (round > 0) latencies.set(arm, latenciesMs.concat(latencies.get(arm) ?? []));
      return perSecond;
    },
  ]);
  const samples = await interleave<Arm>(RATE_ROUNDS + 1, Object.fromEntries(arms));
  return (arm) => {
    const rate = median(samples[arm].slice(1));
    return { rate, text: `${perSecond(rate)}, p99 ${ms(percentile(latencies.get(arm) ?? [], 0.99))}` };
  };
}

async function reviewRate(refgate: Target, serial: Target): Promise<Row> {
  const review = reviewOf(workload({ namespace: 'refgate', secrets: secrets(4) }), { username: 'lister' });
  const of = await rates({ refgate, serial }, review, 1000);
  const ratio = of('refgate').rate / of('serial').rate;
  return {
    measure: `Reviews per second, Workload, 4 references, author may list, ${CONNECTIONS} connections`,
    figure: of('refgate').text,
    baseline: `${of('serial').text} in series`,
    result: times(ratio),
    target: '2x, no error',
    met: ratio >= 2,
  };
}

/** `pepr` is the reason, if it does not run here. */
async function* ownWork(refgate: Target, bare: Target, pepr: Target | string): AsyncGenerator<Row> {
  const review = reviewOf(deployment('refgate', podSpec()), { username: 'named' });
  const of = await rates<string>({ refgate, bare, ...(typeof pepr !== 'string' && { pepr }) }, review, 6000);
  const row = { measure: 'Requests per second with no reference', figure: of('refgate').text };
  const against = (arm: string): number => of('refgate').rate / of(arm).rate;
  yield {
    ...row,
    baseline: `${of('bare').text}, bare Fastify`,
    result: `${Math.round(against('bare') * 100)}%`,
    target: '70%',
    met: against('bare') >= 0.7,
  };
  yield typeof pepr === 'string'
    ? {
        ...row,
        baseline: `Pepr did not run: ${pepr.split('\n')[0]}`,
        result: 'none',
        target: '2x',
        met: false,
      }
    : {
        ...row,
        baseline: `${of('pepr').text}, Pepr`,
        result: times(against('pepr')),
        target: '2x',
        met: against('pepr') >= 2,
      };
}
