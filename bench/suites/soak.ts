import { randomInt } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { Label } from '../../src/api/keys.ts';
import { secrets, workloads } from '../../src/api/resources.ts';
import { workload } from '../../test/support/workload.ts';
import { payload, Rig, type Space } from '../delivery/rig.ts';
import { median, range, type Suite, times } from '../measure.ts';

const MINUTES = 10;
const TENANTS = 4;
const LIVE_WORKLOADS = 10;

/** Replaces its oldest Workload and Secret with new ones, and rotates another, over and over. Every update must arrive. */
async function churn(rig: Rig, space: Space, until: number): Promise<number> {
  const { admin } = rig.project;
  const at = (serial: number) => ({ namespace: space.namespace, name: `w${serial}` });
  let serial = 0;
  for (; Date.now() < until; serial++) {
    const data = payload();
    await admin.create(secrets, { metadata: at(serial), data });
    await admin.create(
      workloads,
      workload({ ...at(serial), secrets: [at(serial).name], cities: rig.cities }),
    );
    await rig.arrival(space, 'Secret', at(serial).name, data);
    for (const _ of range(3))
      await rig.rotate(space, at(serial - randomInt(Math.min(serial + 1, LIVE_WORKLOADS))).name);
    if (serial >= LIVE_WORKLOADS)
      for (const resource of [workloads, secrets]) await admin.delete(resource, at(serial - LIVE_WORKLOADS));
    await sleep(1000);
  }
  return serial;
}

export const suite: Suite = async function* () {
  const rig = await Rig.start({});
  try {
    const samples: number[] = [];
    const sampler = setInterval(() => samples.push(rig.memory().now), 2000);
    const until = Date.now() + MINUTES * 60_000;
    const rounds = await Promise.all(
      range(TENANTS).map(async () => churn(rig, await rig.space(), until)),
    ).finally(() => clearInterval(sampler));
    await rig.quiet(2000);

    const minute = (index: number) => median(samples.slice(index * 30, index * 30 + 30));
    const [early, late] = [minute(2), minute(MINUTES - 1)];
    yield {
      measure: 'Memory in the tenth minute of churn',
      figure: `${late} MiB`,
      baseline: `third minute: ${early} MiB`,
      result: times(late / early),
      target: 'within 1.1x',
      met: late / early <= 1.1,
    };

    const copies = await Promise.all(
      rig.cells.map(({ admin }) => admin.list(secrets, { labelSelector: Label.companion })),
    );
    const stray = copies.flat().length - TENANTS * LIVE_WORKLOADS * rig.cells.length;
    const created = rounds.reduce((sum, count) => sum + count);
    const wrong = Math.abs(stray) + rig.sandbox.violations.length;
    yield {
      measure: 'Copies lost or left over, and Pods started without data',
      figure: String(wrong),
      baseline: `${created} Workloads and ${created * 3} rotations, each awaited on both cells`,
      result: String(wrong),
      target: '0',
      met: wrong === 0,
    };
  } finally {
    await rig.sandbox.stop();
  }
};
