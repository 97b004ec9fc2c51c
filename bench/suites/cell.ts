// The cell role as a process of its own, with this suite in the place of the project.
import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import { Label } from '../../src/api/keys.ts';
import { pods, secrets, workloadDeployments } from '../../src/api/resources.ts';
import { Sandbox } from '../../src/sandbox/sandbox.ts';
import { companion, deployment, gatedPod, passwordFrom } from '../../test/cell/objects.ts';
import { samplesOf } from '../../test/support/metrics.ts';
import { freshNamespace } from '../../test/support/tenancy.ts';
import { PodWatch } from '../cell/pod-watch.ts';
import { interleave, median, ms, percentile, type Row, range, type Suite, times } from '../measure.ts';

const ROUNDS = 40;
const PODS = 2000;
const REPLICAS = 10;
const BURST = 500;
const MEMORY_TARGET_MIB = 150;
const UNGATED = { spec: { schedulingGates: null } };

async function watched(sandbox: Sandbox): Promise<{ namespace: string; watch: PodWatch }> {
  const { namespace } = await freshNamespace(sandbox.project);
  const watch = new PodWatch(sandbox.project.admin, sandbox.scope, namespace);
  await watch.start();
  return { namespace, watch };
}

/** Both arms start when the Secret is sent, and end when a watch shows the Pod without its gate. */
async function latency(sandbox: Sandbox, measure: string): Promise<Row> {
  const { admin } = sandbox.project;
  const [gated, bare] = [await watched(sandbox), await watched(sandbox)];
  const arm = async (
    { namespace, watch }: typeof gated,
    round: number,
    then?: () => Promise<unknown>,
  ): Promise<number> => {
    // Lets the writes that follow a Pod's creation pass.
    await sleep(150);
    const start = performance.now();
    const released = watch.until('released', round + 1);
    await admin.create(secrets, companion(namespace, `db-${round}`));
    await then?.();
    return (await released) - start;
  };
  const samples = await interleave(ROUNDS, {
    async refgate(round) {
      const shape = {
        namespace: gated.namespace,
        name: `web-${round}`,
        container: passwordFrom(`db-${round}`),
      };
      await admin.create(workloadDeployments, deployment(shape));
      await gated.watch.until('held', round + 1);
      return arm(gated, round);
    },
    async floor(round) {
      const metadata = { namespace: bare.namespace, name: `web-${round}` };
      await admin.create(pods, { ...gatedPod(bare.namespace, '', [`db-${round}`]), metadata });
      return arm(bare, round, () => admin.patch(pods, metadata, UNGATED));
    },
  });
  const [own, floor] = [median(samples.refgate), median(samples.floor)];
  return {
    measure,
    figure: `${ms(own)} median, ${ms(percentile(samples.refgate, 0.95))} p95`,
    baseline: `${ms(floor)} if the Secret's writer removes the gate itself`,
    result: ms(own),
    target: '≤ 50 ms',
    met: own <= 50,
  };
}

/** Each Pod costs refgate three writes (condition, gate and event), and the baseline one. */
async function burst(sandbox: Sandbox): Promise<Row> {
  const { admin } = sandbox.project;
  const limit = pLimit(16);
  const arm = async (own: boolean): Promise<number> => {
    const { namespace, watch } = await watched(sandbox);
    const made = await limit.map(range(BURST), (index) => {
      const pod = gatedPod(namespace, `web-${index}`, ['db'], { schedulerName: 'none' });
      if (!own) delete pod.metadata.labels?.[Label.gated];
      return admin.create(pods, pod);
    });
    await watch.until(own ? 'held' : 'created', BURST);
    const start = performance.now();
    await admin.create(secrets, companion(namespace, 'db'));
    if (!own) await limit.map(made, ({ metadata }) => admin.patch(pods, metadata, UNGATED));
    return (await watch.until('released', BURST)) - start;
  };
  const [own, floor] = [await arm(true), await arm(false)];
  return {
    measure: `One Secret releases ${BURST} Pods`,
    figure: ms(own),
    baseline: `${ms(floor)} for one bare patch each`,
    result: times(own / floor),
    target: '',
  };
}

/** Samples the process twice a second while `work` runs, and for a while after. */
async function memory(sandbox: Sandbox, measure: string, work: () => Promise<unknown>): Promise<Row> {
  const residentMiB = async (): Promise<number> => {
    const text = await (await fetch(`${sandbox.refgate().replicas[0]?.probesUrl}/metrics`)).text();
    return (samplesOf(text, 'process_resident_memory_bytes')[0]?.value ?? Number.NaN) / 2 ** 20;
  };
  const samples = [await residentMiB()];
  const finished = work().then(() => sleep(5000, true));
  while (!(await Promise.race([finished, sleep(500, false)]))) samples.push(await residentMiB());
  const peak = Math.max(...samples);
  return {
    measure,
    figure: `${samples.at(-1)?.toFixed(0)} MiB at the end`,
    baseline: `${samples[0]?.toFixed(0)} MiB at the start`,
    result: `${peak.toFixed(0)} MiB at peak`,
    target: `< ${MEMORY_TARGET_MIB} MiB`,
    met: peak < MEMORY_TARGET_MIB,
  };
}

async function rollOut(sandbox: Sandbox): Promise<void> {
  const { admin } = sandbox.project;
  const { namespace, watch } = await watched(sandbox);
  await pLimit(8).map(range(PODS / REPLICAS), async (index) => {
    const name = `fleet-${index}`;
    await admin.create(secrets, companion(namespace, name));
    await admin.create(
      workloadDeployments,
      deployment({ namespace, name, replicas: REPLICAS, container: passwordFrom(name) }),
    );
  });
  await watch.until('ready', PODS);
}

export const suite: Suite = async function* () {
  const sandbox = await Sandbox.start({
    cells: {},
    roles: ['cell'],
    config: { delivery: { backend: 'direct' } },
  });
  try {
    yield await latency(sandbox, 'Last companion to open gate');
    yield await memory(sandbox, `Memory while ${PODS / REPLICAS} deployments start ${PODS} Pods`, () =>
      rollOut(sandbox),
    );
    yield await latency(sandbox, `Last companion to open gate, beside ${PODS} Pods`);
    await sandbox.processes.stop('refgate-project');
    await sandbox.processes.start('refgate-project');
    yield await memory(sandbox, `Memory after a restart with ${PODS} Pods`, async () => {});
    yield await burst(sandbox);
    if (sandbox.violations.length > 0) throw new Error('a Pod reached the node without its data');
  } finally {
    await sandbox.stop();
  }
};
