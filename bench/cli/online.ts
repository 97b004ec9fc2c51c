import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import pLimit from 'p-limit';
import { configMaps, deployments, secrets } from '../../src/api/resources.ts';
import type { Cluster } from '../../src/sandbox/cluster.ts';
import { kubectl, REFGATE } from '../../test/support/process.ts';
import { freshNamespace } from '../../test/support/tenancy.ts';
import { interleave, type Row, range, timed } from '../measure.ts';
import { generatedDeployment, SOURCES } from './inputs.ts';
import { node, row, timeOf } from './runs.ts';

const READY = {
  observedGeneration: 1,
  replicas: 1,
  updatedReplicas: 1,
  readyReplicas: 1,
  availableReplicas: 1,
};

/** On an API server with no controllers, in a namespace of `count` Deployments. */
export async function* clusterRows(
  cluster: Cluster,
  random: () => number,
  count: number,
): AsyncGenerator<Row> {
  const { admin, kubeconfig } = cluster;
  const { namespace } = await freshNamespace(cluster);
  const limit = pLimit(16);
  await limit.map(range(SOURCES), async (index) => {
    const metadata = { namespace, name: `source-${index}` };
    await admin.create(secrets, { metadata, stringData: { value: 'x' } });
    await admin.create(configMaps, { metadata, data: { value: 'x' } });
  });
  await limit.map(range(count), (index) =>
    admin.create(deployments, generatedDeployment(random, namespace, `app-${index}`)),
  );
  const where = ['--kubeconfig', kubeconfig, '-n', namespace];
  const refgate = (...args: string[]): string[] => [REFGATE, ...args, ...where];
  const plain = (...args: string[]): Promise<number> =>
    timed(async () => {
      const { code, stderr } = await kubectl([...args, ...where]);
      if (code !== 0) throw new Error(stderr);
    });

  const runs = await interleave(3, {
    audit: () => timeOf(refgate('audit')),
    source: () => timeOf(refgate('explain', 'secret/source-0')),
    list: () => plain('get', 'deployments', '-o', 'json'),
    explain: () => timeOf(refgate('explain', 'deployment/app-0')),
    describe: () => plain('describe', 'deployment/app-0'),
  });
  yield row(`audit, ${count} workloads`, runs.audit, ['kubectl get -o json', runs.list], { ms: 10_000 });
  yield row(`explain a Secret, among ${count} workloads`, runs.source, ['kubectl get -o json', runs.list]);
  yield row(`explain a Deployment, among ${count}`, runs.explain, ['kubectl describe', runs.describe]);

  const delays: number[] = [];
  const writes: number[] = [];
  for (const index of range(9)) {
    const name = `app-${index}`;
    const { output, ended } = node(refgate('wait', `deployment/${name}`));
    await once(output, 'data');
    // At a different point of the command's own tick each time.
    await sleep(500 + random() * 250);
    const start = performance.now();
    writes.push(
      await timed(() =>
        admin.patch(deployments, { namespace, name }, { status: READY }, { subresource: 'status' }),
      ),
    );
    delays.push((await ended) - start);
  }
  yield row(
    `wait, from sending the ready status to exit, among ${count}`,
    delays,
    ['the write alone', writes],
    { ms: 100 },
  );
}
