import { sameJson } from '../../api/canonical.ts';
import { ConditionType, type Finding } from '../../api/conditions.ts';
import { type Roster, rosterRecord } from '../../api/records.ts';
import type { WorkloadDeployment } from '../../api/workload-deployment.ts';
import { desiredIn } from '../../readiness/rollup.ts';

/**
 * Every instance that should exist, whether or not its cell answers. The epoch moves only with the
 * content, and follows the clock so that it still rises after the roster was turned off and on.
 */
export function rosterOf(deployments: readonly WorkloadDeployment[], now: number): Roster {
  const members = deployments
    .toSorted((a, b) => (a.metadata.name < b.metadata.name ? -1 : 1))
    .flatMap(membersOf);
  const [last] = deployments
    .flatMap((deployment) => rosterRecord.read(deployment) ?? [])
    .sort((a, b) => b.epoch - a.epoch);
  if (last && sameJson(last.members, members)) return last;
  return {
    epoch: Math.max((last?.epoch ?? 0) + 1, now),
    size: members.length,
    majority: Math.floor(members.length / 2) + 1,
    members,
  };
}

function membersOf({ metadata, spec, status }: WorkloadDeployment): Roster['members'] {
  // A city that has no cell just now still counts, or losing cells would shrink the majority.
  const cells = status?.cells?.length ? status.cells : [{ name: '', live: false }];
  return cells.flatMap(({ name: cell, live, report }) => {
    const reported = new Map(report?.instances.map((instance) => [instance.name, instance]));
    return Array.from({ length: desiredIn(spec, report) }, (_, ordinal) => {
      const name = `${metadata.name}-${ordinal}`;
      const instance = reported.get(name);
      return {
        name,
        cell,
        city: spec.cityCode,
        address: instance?.address,
        ready: live && instance?.ready === true,
      };
    });
  });
}

export function quorumFinding({ members, size, majority }: Roster): Finding {
  const ready = members.filter((member) => member.ready).length;
  const met = ready >= majority;
  return {
    type: ConditionType.quorumReady,
    status: met ? 'True' : 'False',
    reason: met ? 'MajorityReady' : 'MajorityNotReady',
    message: `${ready} of ${size} members are ready, and a majority is ${majority}`,
  };
}
