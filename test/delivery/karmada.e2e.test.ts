// Runs against Karmada's schemas and a stand-in for its controllers. For a real Karmada whose members run
// refgate's cell role, set KARMADA_HUB, KARMADA_DFW and KARMADA_IAD to administrators' kubeconfig files.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { loadAll } from 'js-yaml';
import { beforeAll, describe, test } from 'vitest';
import { CELL_CONFIG_KEY } from '../../src/api/cell-config.ts';
import { configOf } from '../../src/api/config/config.ts';
import { customResourceDefinitions } from '../../src/api/crds.ts';
import { CELL_NAMESPACE, Label } from '../../src/api/keys.ts';
import {
  type ApiResource,
  configMaps,
  namespaces,
  secrets,
  sourceResources,
  workloadDeployments,
  workloads,
} from '../../src/api/resources.ts';
import { packageRoot } from '../../src/api/version.ts';
import { propagationPolicies, resourceBindings } from '../../src/delivery/karmada/resources.ts';
import { type Manifest, resourceOf } from '../../src/install/manifest.ts';
import { KubeClient } from '../../src/kube/client.ts';
import { loadCredentials, parseCredentials } from '../../src/kube/credentials.ts';
import { projectRole } from '../../src/project/role.ts';
import { NEVER_READY_IMAGE } from '../../src/sandbox/pod-status.ts';
import { eventually } from '../support/eventually.ts';
import { API_SERVER_ONLY, useSandbox } from '../support/sandbox.ts';
import { hasSharedData } from '../support/shared-data.ts';
import { backendContract, type City } from './backend-contract.ts';
import { bindingName, installSchemas, runStandIn } from './karmada-stand-in.ts';
import { base64, type Tenant, tenantOf } from './tenant.ts';

const { KARMADA_HUB, KARMADA_DFW, KARMADA_IAD } = process.env;

describe.skipIf(!KARMADA_HUB && !hasSharedData)('the Karmada back end', () => {
  const sandbox = useSandbox({ ...API_SERVER_ONLY, bareClusters: KARMADA_HUB ? [] : ['hub'] });
  let hub: KubeClient;
  let members: Record<City, KubeClient> | undefined;

  beforeAll(async () => {
    const { scope, project } = sandbox();
    const connect = async (kubeconfig?: string) =>
      new KubeClient(await loadCredentials({ kubeconfig }), { signal: scope.signal });
    hub = KARMADA_HUB ? await connect(KARMADA_HUB) : sandbox().cluster('hub').admin;
    if (KARMADA_HUB) members = { DFW: await connect(KARMADA_DFW), IAD: await connect(KARMADA_IAD) };
    else await installSchemas(hub);
    const shipped = ['identity', 'interpreter'].flatMap((file) =>
      loadAll(readFileSync(join(packageRoot(), `manifests/karmada-hub/${file}.yaml`), 'utf8')),
    );
    for (const manifest of [...customResourceDefinitions(), ...shipped] as Manifest[])
      await eventually(() => hub.apply(resourceOf(manifest), manifest));
    if (!KARMADA_HUB) void runStandIn(hub, scope.signal);

    const hubKubeconfig =
      KARMADA_HUB ??
      (await project.writeFile(
        'hub.kubeconfig',
        await sandbox().cluster('hub').serviceAccountKubeconfig(CELL_NAMESPACE, 'refgate-delivery'),
      ));
    const credentials = await parseCredentials(await sandbox().refgate().kubeconfig());
    void projectRole({
      config: configOf({ delivery: { backend: 'karmada', hubKubeconfig } }),
      credentials,
      scope,
      replica: 'test',
    }).run();
  });

  /** What a member has: asked directly, or else what the stand-in has bound to it. */
  async function inMember<T>(
    city: City,
    resource: ApiResource<T>,
    { onCell: namespace }: Tenant,
    name: string,
  ): Promise<T | undefined> {
    if (members) return members[city].get(resource, { namespace, name });
    const binding = await hub.get(resourceBindings, { namespace, name: bindingName(resource.kind, name) });
    const bound = binding?.status?.aggregatedStatus?.some(
      ({ clusterName }) => clusterName === city.toLowerCase(),
    );
    return bound ? hub.get(resource, { namespace, name }) : undefined;
  }

  backendContract(
    () => ({
      project: sandbox().project,
      inlet: hub,
      companion: (tenant, city, kind, name) => inMember(city, sourceResources[kind], tenant, name),
      deployment: (tenant, city, name) => inMember(city, workloadDeployments, tenant, name),
    }),
    { copies: true },
  );

  describe.concurrent('on the hub', () => {
    test('each city has a policy for deployments alone, which goes last, and status sums over all members', async ({
      expect,
    }) => {
      const shop = await tenantOf(sandbox().project);
      const onHub = { namespace: shop.onCell };
      await shop.put('Secret', 'db', { value: 'one' });
      await shop.deploy({ secrets: ['db'], cities: ['DFW', 'IAD'] });
      await eventually(async () =>
        expect((await sandbox().project.admin.get(workloads, shop.at('web')))?.status).toMatchObject({
          desiredReplicas: 2,
          readyReplicas: 2,
          updatedReplicas: 2,
        }),
      );
      const policies = await hub.list(propagationPolicies, onHub);
      expect(
        policies.map(({ metadata, spec }) => [
          metadata.name,
          spec.propagateDeps,
          spec.resourceSelectors.map(({ kind }) => kind),
        ]),
      ).toEqual([
        ['city-dfw', true, ['WorkloadDeployment']],
        ['city-iad', true, ['WorkloadDeployment']],
      ]);
      expect((await hub.get(namespaces, { name: shop.onCell }))?.metadata.labels).toMatchObject({
        [Label.upstreamNamespace]: shop.namespace,
        [Label.upstreamCluster]: 'cluster-single',
      });
      if (members)
        await eventually(async () =>
          expect(
            (await hub.get(workloadDeployments, { ...onHub, name: 'web-main-iad' }))?.status?.readyReplicas,
          ).toBe(1),
        );

      const undeployed = shop.undeploy('web');
      await eventually(async () => expect(await hub.list(propagationPolicies, onHub)).toEqual([]));
      expect(await hub.list(workloadDeployments, onHub)).toEqual([]);
      await undeployed;
      await eventually(async () =>
        expect([await hub.list(resourceBindings, onHub), await inMember('IAD', secrets, shop, 'db')]).toEqual(
          [[], undefined],
        ),
      );
    });

    test('a binding whose companion is gone is swept', async ({ expect }) => {
      const shop = await tenantOf(sandbox().project);
      const namespace = shop.onCell;
      await shop.deploy({});
      const resource = { apiVersion: 'v1', kind: 'Secret', namespace, name: 'lost' };
      const { metadata } = await eventually(() =>
        hub.create(resourceBindings, { metadata: { namespace, name: 'lost-secret' }, spec: { resource } }),
      );
      await eventually(async () => expect(await hub.get(resourceBindings, metadata)).toBeUndefined());
    });

    test('each member gets a config of its own', async ({ expect }) => {
      await eventually(async () => {
        const published = await (members?.IAD ?? hub).list(configMaps, {
          namespace: CELL_NAMESPACE,
          labelSelector: Label.cellConfig,
        });
        const names = published.map(
          ({ data }) => JSON.parse(data?.[CELL_CONFIG_KEY] ?? '').settings.cell.name,
        );
        expect([...new Set(names)]).toEqual(members ? ['iad'] : ['dfw', 'iad']);
        const policies = await hub.list(propagationPolicies, { namespace: CELL_NAMESPACE });
        expect(policies.map(({ spec }) => spec.placement.clusterAffinity?.clusterNames)).toEqual(
          expect.arrayContaining([['dfw'], ['iad']]),
        );
      });
    });

    test.runIf(KARMADA_HUB)('old data stays on a member until its rollout completes', async ({ expect }) => {
      const shop = await tenantOf(sandbox().project);
      const copy = () => inMember('DFW', secrets, shop, 'a');
      await Promise.all(['a', 'b'].map((name) => shop.put('Secret', name, { value: name })));
      await shop.deploy({ secrets: ['a'], replicas: 2 });
      await shop.reaches('web', 'ReplicasReady', { status: 'True' });
      await shop.deploy({ secrets: ['b'], replicas: 2, container: { image: NEVER_READY_IMAGE } });
      await shop.reaches('web', 'ReplicasReady', { reason: 'InstanceFailing' });
      await shop.put('Secret', 'a', { value: 'rotated' });
      await eventually(async () => expect((await copy())?.data?.value).toBe(base64('rotated')));
      await shop.deploy({ secrets: ['b'], replicas: 2 });
      await eventually(async () => expect(await copy()).toBeUndefined());
    });

    test.runIf(KARMADA_HUB)("a member's own namesake is left alone and reported", async ({ expect }) => {
      const shop = await tenantOf(sandbox().project);
      await shop.deploy({ name: 'first' });
      const own = { metadata: { namespace: shop.onCell, name: 'db' }, data: { value: base64('theirs') } };
      const foreign = await eventually(() => members?.DFW.create(secrets, own));
      await shop.put('Secret', 'db', { value: 'ours' });
      await shop.deploy({ secrets: ['db'] });
      await shop.reaches('web', 'ReferencedDataReady', { reason: 'CompanionConflict' });
      await shop.undeploy('web');
      expect(await inMember('DFW', secrets, shop, 'db')).toEqual(foreign);
    });
  });
});
