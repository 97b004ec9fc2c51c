import type { CellSettings } from '../api/cell-config.ts';
import { Label } from '../api/keys.ts';
import { workloadDeployments } from '../api/resources.ts';
import type { WorkloadDeployment } from '../api/workload-deployment.ts';
import type { KubeClient } from '../kube/client.ts';
import { Informer } from '../runtime/informer.ts';
import type { Scope } from '../runtime/scope.ts';

/** What the controllers of a cell share. They all end with `scope` when the settings change. */
export interface CellContext {
  readonly client: KubeClient;
  readonly scope: Scope;
  readonly settings: CellSettings;
  readonly deployments: Informer<WorkloadDeployment>;
}

export function isLocal({ delivery }: CellSettings): boolean {
  return delivery.backend === 'local';
}

/** The namespace that a deployment has in its project. */
export function projectNamespace({ metadata }: WorkloadDeployment): string {
  return metadata.labels?.[Label.upstreamNamespace] ?? metadata.namespace ?? '';
}

/** The deployments that this cell runs. Those of a project that shares its cluster are meant for other cells. */
export function watchDeployments(
  client: KubeClient,
  scope: Scope,
  settings: CellSettings,
): Informer<WorkloadDeployment> {
  const city = isLocal(settings) ? settings.cell.city : undefined;
  return new Informer(client, workloadDeployments, scope, {
    labelSelector: isLocal(settings) ? undefined : Label.project,
    transform: (deployment): WorkloadDeployment | undefined => {
      if (city !== undefined && deployment.spec.cityCode !== city) return undefined;
      const { cells: _cells, sources: _sources, ...status } = deployment.status ?? {};
      return { ...deployment, status };
    },
  });
}
