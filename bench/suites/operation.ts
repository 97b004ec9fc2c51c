// How soon a replica is ready, and how soon another one leads after it stops or crashes.
import { setTimeout as sleep } from 'node:timers/promises';
import { ROLES } from '../../src/api/config/config.ts';
import { CERTIFICATE_SECRET } from '../../src/api/installation.ts';
import { leases, secrets } from '../../src/api/resources.ts';
import { Sandbox } from '../../src/sandbox/sandbox.ts';
import { median, ms, type Row, type Suite, timed } from '../measure.ts';

const LEASE = { namespace: 'refgate-system', name: 'refgate-project' };

/** Every round has to meet the target. */
function row(measure: string, samples: number[], baseline: string, targetMs: number): Row {
  const worst = Math.max(...samples);
  return {
    measure,
    figure: `${ms(median(samples))} median of ${samples.length}`,
    baseline,
    result: `${ms(worst)} at worst`,
    target: `≤ ${ms(targetMs)}`,
    met: worst <= targetMs,
  };
}

export const suite: Suite = async function* () {
  const sandbox = await Sandbox.start({ cells: {}, controllers: false, nodes: false });
  const { processes, project } = sandbox;
  const leader = async (): Promise<string | undefined> =>
    (await project.admin.get(leases, LEASE))?.spec?.holderIdentity || undefined;

  const takeovers = async (rounds: number, signal: NodeJS.Signals): Promise<number[]> => {
    const samples: number[] = [];
    for (let round = 0; round < rounds; round++) {
      // At a different point of the lease's cycle each time.
      await sleep(1000 + Math.random() * 2500);
      const old = await leader();
      if (!old) throw new Error('no replica leads');
      const start = performance.now();
      const exited = processes.stop(old, signal);
      await processes.waitFor('apiserver-project', async () => {
        if (((await leader()) ?? old) === old) throw new Error(`${old} has no successor`);
      });
      samples.push(performance.now() - start);
      await exited;
      await processes.start(old);
    }
    return samples;
  };

  try {
    const starts: number[] = [];
    for (let round = 0; round < 5; round++) {
      await processes.stop('refgate-project');
      await project.admin.delete(secrets, { namespace: LEASE.namespace, name: CERTIFICATE_SECRET });
      starts.push(await timed(() => processes.start('refgate-project')));
    }
    yield row('Start to ready, all roles, issuing its certificate', starts, '', 2000);

    await sandbox.refgate().addReplica(ROLES);
    yield row('New leader after SIGTERM', await takeovers(5, 'SIGTERM'), '', 2000);
    yield row('New leader after SIGKILL', await takeovers(2, 'SIGKILL'), '15 s lease', 20_000);
  } finally {
    await sandbox.stop();
  }
};
