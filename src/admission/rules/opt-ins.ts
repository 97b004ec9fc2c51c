// What a Workload's opt-ins ask of the rest of it.
import { Annotation, CONFIG_HASH_ENV, MAX_ROSTER_MEMBERS, ROSTER_FOLDER } from '../../api/keys.ts';
import { optedIn } from '../../api/objects.ts';
import type { ScaleSettings, Workload } from '../../api/workload.ts';
import type { WorkloadDeployment } from '../../api/workload-deployment.ts';
import type { Field } from './field.ts';
import { cleanPath } from './volumes.ts';

export function checkOptIns(object: Workload | WorkloadDeployment, root: Field): void {
  const roster = optedIn(object, Annotation.roster);
  const rolls = optedIn(object, Annotation.rollOnChange);
  if (!roster && !rolls) return;
  const { containers } = object.spec.template.spec.runtime.sandbox ?? {};
  root
    .child('spec.template.spec.runtime.sandbox.containers')
    .each(containers, ({ env, volumeAttachments }, container) => {
      container.child('env').each(rolls ? env : [], ({ name }, at) => {
        if (name === CONFIG_HASH_ENV)
          at.child('name').report('Forbidden', `is set by ${Annotation.rollOnChange}; rename it`);
      });
      container.child('volumeAttachments').each(roster ? volumeAttachments : [], ({ mountPath = '' }, at) => {
        if (cleanPath(mountPath).startsWith(`${ROSTER_FOLDER}/`)) {
          at.child('mountPath').report(
            'Forbidden',
            `${ROSTER_FOLDER} holds the roster; mount the volume elsewhere`,
          );
        }
      });
    });
  const members = roster ? mostInstances(object) : 0;
  if (members > MAX_ROSTER_MEMBERS) {
    root
      .child('metadata.annotations')
      .at(Annotation.roster)
      .report(
        'TooMany',
        `would list ${members} instances and the limit is ${MAX_ROSTER_MEMBERS}; scale down or remove it`,
      );
  }
}

function mostInstances({ spec }: Workload | WorkloadDeployment): number {
  const most = ({ minReplicas, maxReplicas }: ScaleSettings): number => maxReplicas ?? minReplicas;
  return 'placements' in spec
    ? spec.placements.reduce(
        (sum, { cityCodes, scaleSettings }) => sum + cityCodes.length * most(scaleSettings),
        0,
      )
    : most(spec.scaleSettings);
}
