import { fingerprint } from '../../api/canonical.ts';
import { ConditionType, findCondition } from '../../api/conditions.ts';
import type { Instance } from '../../api/instance.ts';
import { Annotation, Gate } from '../../api/keys.ts';
import { controllerOf } from '../../api/objects.ts';
import { instances, workloadDeployments } from '../../api/resources.ts';
import type { Template } from '../../api/workload.ts';
import { instanceNeeds } from '../needs.ts';
import { basicsOf, type Replica, type ReplicaKind } from './replica.ts';

export const instanceKind: ReplicaKind<Instance> = {
  resource: instances,
  selectorOf: () => undefined,
  view,
  revisionOf: ({ spec }) => revisionFrom(spec.template),
  mergesConditions: false,
  withGates: (schedulingGates) => ({ controller: { schedulingGates } }),
};

function view(instance: Instance): Replica {
  const { metadata, spec, status } = instance;
  const basics = basicsOf(instances, instance, spec.controller?.schedulingGates, Gate.instance);
  const owner = controllerOf(instance);
  return {
    ...basics,
    metadata: { ...basics.metadata, generation: metadata.generation },
    deployment: owner?.kind === workloadDeployments.kind ? { name: owner.name, uid: owner.uid } : undefined,
    revision: revisionFrom(instance),
    conditions: status?.conditions ?? [],
    heldSince: metadata.annotations?.[Annotation.gateStart],
    needs: instanceNeeds(spec),
    ready: findCondition(status, ConditionType.ready)?.status === 'True',
  };
}

/** A provider's template hash is its own, so an Instance is compared with the template by what it copied. */
function revisionFrom({ metadata, spec: { runtime, volumes, networkInterfaces } }: Template): string {
  return fingerprint([
    runtime,
    volumes ?? [],
    networkInterfaces ?? [],
    metadata?.annotations?.[Annotation.restartedAt],
  ]);
}
