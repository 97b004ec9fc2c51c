import { fingerprint } from '../../src/api/canonical.ts';
import { findCondition, withFindings } from '../../src/api/conditions.ts';
import { Gate } from '../../src/api/keys.ts';
import { controlledBy, controllerOf, keyOf } from '../../src/api/objects.ts';
import { instances, workloadDeployments } from '../../src/api/resources.ts';
import type { KubeClient } from '../../src/kube/client.ts';
import { Informer } from '../../src/runtime/informer.ts';
import { WorkQueue } from '../../src/runtime/queue.ts';
import type { Scope } from '../../src/runtime/scope.ts';

/**
 * An external provider. It makes Instances behind a gate of its own and refgate's, updates them in place
 * and in order behind both again, and calls one ready once no gate is left.
 */
export async function runProvider(client: KubeClient, scope: Scope): Promise<void> {
  const deployments = new Informer(client, workloadDeployments, scope);
  const made = new Informer(client, instances, scope);
  const queue = new WorkQueue({ name: 'provider', concurrency: 4 }, scope, async (key) => {
    const deployment = deployments.get(key);
    if (!deployment) return;
    const { template, scaleSettings } = deployment.spec;
    const templateHash = fingerprint(template);
    for (let ordinal = 0; ordinal < scaleSettings.minReplicas; ordinal++) {
      const instance = made.get(`${key}-${ordinal}`);
      const controller = instance?.spec.controller;
      if (!instance || controller?.templateHash !== templateHash) {
        const metadata = {
          ...instance?.metadata,
          namespace: deployment.metadata.namespace,
          name: `${deployment.metadata.name}-${ordinal}`,
          annotations: { ...instance?.metadata.annotations, ...template.metadata?.annotations },
          ownerReferences: [controlledBy(workloadDeployments, deployment)],
        };
        const schedulingGates = [{ name: 'Network' }, { name: Gate.instance }];
        const spec = { ...template.spec, controller: { templateHash, schedulingGates } };
        return void (await client[instance ? 'replace' : 'create'](instances, { metadata, spec }));
      }
      const gates = controller.schedulingGates ?? [];
      if (gates.some(({ name }) => name === 'Network')) {
        const schedulingGates = gates.filter(({ name }) => name !== 'Network');
        const spec = { ...instance.spec, controller: { templateHash, schedulingGates } };
        return void (await client.replace(instances, { ...instance, spec }));
      }
      const status = gates.length === 0 ? 'True' : 'False';
      if (findCondition(instance.status, 'Ready')?.status !== status) {
        const ready = { type: 'Ready', status, reason: 'Simulated', message: '' } as const;
        const conditions = withFindings(instance.status?.conditions, [ready], new Date());
        return void (await client.replace(
          instances,
          { ...instance, status: { conditions } },
          { subresource: 'status' },
        ));
      }
      if (gates.length > 0) return;
    }
  });
  deployments.onChange((deployment) => queue.add(keyOf(deployment)));
  made.onChange((instance) => queue.add(`${instance.metadata.namespace}/${controllerOf(instance)?.name}`));
  await Promise.all([deployments.start(), made.start()]);
  queue.start();
}
