import { Annotation } from '../api/keys.ts';
import { controllerOf, type Deployment } from '../api/objects.ts';
import { daemonSets, deployments, statefulSets, workloadDeployments, workloads } from '../api/resources.ts';
import { type ClusterFlags, withCluster } from './cluster/connection.ts';
import { labelOf, notFound, parseTargets } from './cluster/targets.ts';
import { printLines } from './terminal.ts';

const KNOWN = [workloads, workloadDeployments, deployments, statefulSets, daemonSets];
const KUBECTL_RESTARTED_AT = 'kubectl.kubernetes.io/restartedAt';

/** Rolls workloads onto the latest data. Nothing is written unless every one of them can roll. */
export async function restart(words: string[], flags: ClusterFlags): Promise<void> {
  parseTargets(words, KNOWN);
  await withCluster(flags, async ({ client, namespace }) => {
    const targets = parseTargets(words, KNOWN, namespace);
    for (const target of targets) {
      const object = await client.get(target.resource, target);
      if (!object) throw notFound(target);
      const owner = controllerOf(object);
      if (owner?.kind === workloads.kind)
        throw new Error(`${labelOf(target)} follows its Workload; restart workload/${owner.name}`);
      if ((object as Deployment).spec?.paused)
        throw new Error(`${labelOf(target)} is paused; run kubectl rollout resume first`);
    }
    for (const target of targets) {
      const key =
        target.resource.apiVersion === workloads.apiVersion ? Annotation.restartedAt : KUBECTL_RESTARTED_AT;
      // With milliseconds, a second restart within one second is still a change.
      const template = { metadata: { annotations: { [key]: new Date().toISOString() } } };
      await client.patch(
        target.resource,
        target,
        { spec: { template } },
        { fieldManager: 'refgate-restart' },
      );
      printLines([`${labelOf(target)} restarted`]);
    }
  });
}
