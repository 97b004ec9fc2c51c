import { expect } from 'vitest';
import { findCondition } from '../../src/api/conditions.ts';
import { sourceResources, workloadDeployments, workloads } from '../../src/api/resources.ts';
import type { SourceKind, SourceObject } from '../../src/api/sources.ts';
import type { Cluster } from '../../src/sandbox/cluster.ts';
import { eventually } from '../support/eventually.ts';
import { freshNamespace } from '../support/tenancy.ts';
import { type WorkloadShape, workload } from '../support/workload.ts';

export type Tenant = Awaited<ReturnType<typeof tenantOf>>;

export const base64 = (text: string) => Buffer.from(text).toString('base64');

/** A fresh namespace, with the things that its owner does there. */
export async function tenantOf(cluster: Cluster, options?: Parameters<typeof freshNamespace>[1]) {
  const { admin } = cluster;
  const { namespace, onCell } = await freshNamespace(cluster, options);
  const at = (name: string) => ({ namespace, name });
  const condition = async (name: string, type: string) =>
    findCondition((await admin.get(workloads, at(name)))?.status, type);
  return {
    namespace,
    onCell,
    at,
    condition,
    /** Creates or replaces a source. */
    put(
      kind: SourceKind,
      name: string,
      values: Record<string, string>,
      { metadata, ...rest }: Omit<Partial<SourceObject>, 'metadata'> & { metadata?: object } = {},
    ) {
      const data = Object.fromEntries(
        Object.entries(values).map(([key, value]) => [key, kind === 'Secret' ? base64(value) : value]),
      );
      return admin.apply(
        sourceResources[kind],
        { metadata: { ...metadata, ...at(name) }, data, ...rest },
        { fieldManager: 'tenant' },
      );
    },
    source: (kind: SourceKind, name: string) => admin.get(sourceResources[kind], at(name)),
    remove: (kind: SourceKind, name: string) => admin.delete(sourceResources[kind], at(name)),
    /** Creates or replaces a Workload. */
    deploy({
      placement = 'main',
      pullSecrets,
      ...shape
    }: Omit<WorkloadShape, 'namespace'> & { placement?: string; pullSecrets?: string[] }) {
      const wanted = workload({ namespace, ...shape });
      for (const each of wanted.spec.placements) each.name = placement;
      Object.assign(wanted.spec.template.spec.runtime.sandbox ?? {}, {
        imagePullSecrets: pullSecrets?.map((name) => ({ name })),
      });
      return admin.apply(workloads, wanted, { fieldManager: 'tenant' });
    },
    async undeploy(name: string) {
      await admin.delete(workloads, at(name));
      await eventually(async () => expect(await admin.get(workloads, at(name))).toBeUndefined());
    },
    deployment: (name: string) => admin.get(workloadDeployments, at(name)),
    /** Waits for a Workload's condition about its current spec. */
    reaches: (name: string, type: string, expected: object) =>
      eventually(async () => {
        const found = await admin.get(workloads, at(name));
        const observedGeneration = found?.metadata.generation;
        expect(findCondition(found?.status, type)).toMatchObject({ ...expected, observedGeneration });
      }),
  };
}
