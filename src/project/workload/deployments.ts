import { sameJson } from '../../api/canonical.ts';
import { Label, MAX_DEPLOYMENT_NAME, OPT_INS } from '../../api/keys.ts';
import { hashedName, labelValue } from '../../api/names.ts';
import { controlledBy } from '../../api/objects.ts';
import { workloads } from '../../api/resources.ts';
import type { Workload } from '../../api/workload.ts';
import type { WorkloadDeployment } from '../../api/workload-deployment.ts';
import { finalizersFor } from '../deployment/records.ts';

export type DeploymentSpec = WorkloadDeployment['spec'];

/** What tells a Workload's deployments apart. Their names cannot: `a-b` in `c` and `a` in `b-c` read alike. */
export function slotOf({ placementName, cityCode }: DeploymentSpec): string {
  return JSON.stringify([placementName, cityCode]);
}

/** One for each placement and city. */
export function wantedSpecs({
  metadata: { name, uid = '' },
  spec: { template, placements },
}: Workload): DeploymentSpec[] {
  const specs = placements.flatMap(({ name: placementName, cityCodes, scaleSettings }) =>
    cityCodes.map((cityCode) => ({
      workloadRef: { name, uid },
      placementName,
      cityCode,
      template,
      scaleSettings,
    })),
  );
  return [...new Map(specs.map((spec) => [slotOf(spec), spec])).values()];
}

/** `<workload>-<placement>-<city>`, unless that is taken or could not name a StatefulSet and a Service. */
export function deploymentName(
  { workloadRef, placementName, cityCode }: DeploymentSpec,
  isTaken: (name: string) => boolean,
): string {
  const plain = `${workloadRef.name}-${placementName}-${cityCode.toLowerCase()}`;
  const usable =
    plain.length <= MAX_DEPLOYMENT_NAME && /^[a-z]([-a-z0-9]*[a-z0-9])?$/.test(plain) && !isTaken(plain);
  return usable ? plain : hashedName(plain, [workloadRef.name, placementName, cityCode], MAX_DEPLOYMENT_NAME);
}

/** Born with its finalizers, which saves a write on the way to its first companion. */
export function newDeployment(workload: Workload, spec: DeploymentSpec, name: string): WorkloadDeployment {
  const metadata = {
    namespace: workload.metadata.namespace,
    name,
    ownerReferences: [controlledBy(workloads, workload)],
    finalizers: finalizersFor(spec),
  };
  return shaped(workload, { metadata, spec }, spec);
}

/** The deployment as its Workload wants it, or undefined if it already is. Others' labels and annotations stay. */
export function correctedDeployment(
  workload: Workload,
  existing: WorkloadDeployment,
  spec: DeploymentSpec,
): WorkloadDeployment | undefined {
  const wanted = shaped(workload, existing, spec);
  const essence = ({ metadata, spec }: WorkloadDeployment): unknown => [
    metadata.labels,
    metadata.annotations ?? {},
    spec,
  ];
  return sameJson(essence(wanted), essence(existing)) ? undefined : wanted;
}

function shaped(
  { metadata: owner }: Workload,
  { metadata }: WorkloadDeployment,
  spec: DeploymentSpec,
): WorkloadDeployment {
  const labels = {
    ...metadata.labels,
    [Label.workloadUid]: spec.workloadRef.uid,
    [Label.workloadName]: labelValue(owner.name),
    [Label.placementName]: labelValue(spec.placementName),
    [Label.instanceCity]: labelValue(spec.cityCode),
  };
  const annotations = { ...metadata.annotations };
  for (const key of OPT_INS) {
    const value = owner.annotations?.[key];
    if (value === undefined) delete annotations[key];
    else annotations[key] = value;
  }
  return { metadata: { ...metadata, labels, annotations }, spec };
}
