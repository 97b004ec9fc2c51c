// The two ways that users start the sandbox, run as they run them.
import { mkdtemp, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { load } from 'js-yaml';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { registrations } from '../../src/api/installation.ts';
import { Annotation, Finalizer, Gate, Label } from '../../src/api/keys.ts';
import { cells, namespaces, pods, secrets, workloads } from '../../src/api/resources.ts';
import { KubeClient } from '../../src/kube/client.ts';
import { loadCredentials, parseCredentials } from '../../src/kube/credentials.ts';
import { decoded } from '../../src/server/certificates/pem.ts';
import { eventually } from '../support/eventually.ts';
import { isRunning, launch, REFGATE, refgate } from '../support/process.ts';
import { workload } from '../support/workload.ts';

function useCommand(argsFor: (dir: string) => string[]) {
  const clients: KubeClient[] = [];
  const connected = (client: KubeClient) => {
    clients.push(client);
    return client;
  };
  const running = {
    dir: '',
    process: undefined as unknown as ReturnType<typeof launch>,
    kubeconfig: (cluster: string) => join(running.dir, `${cluster}.kubeconfig`),
    admin: async (cluster: string) =>
      connected(new KubeClient(await loadCredentials({ kubeconfig: running.kubeconfig(cluster) }))),
    clientOf: async (kubeconfig: object) =>
      connected(new KubeClient(await parseCredentials(JSON.stringify(kubeconfig)))),
    pids: async (): Promise<Record<string, number>> =>
      JSON.parse(await readFile(join(running.dir, 'pids.json'), 'utf8')),
  };
  beforeAll(async () => {
    running.dir = await mkdtemp(join(tmpdir(), 'refgate-'));
    running.process = launch(process.execPath, argsFor(running.dir));
    const { output, child } = running.process;
    await eventually(
      () => expect(output.stdout.endsWith('sandbox ready\n') || child.exitCode !== null).toBe(true),
      280_000,
    );
    expect(output.stderr).toBe('');
  });
  afterAll(async () => {
    for (const client of clients) client.close();
    running.process.child.kill();
    await running.process.ended;
    await rm(running.dir, { recursive: true });
  });
  return running;
}

describe('refgate sandbox', () => {
  const sandbox = useCommand((dir) => [REFGATE, 'sandbox', '--dir', dir]);

  test("a cell's credentials can do nothing on the project, and little on the cell", async () => {
    const project = await sandbox.admin('project');
    const read = async (path: string) =>
      load(await readFile(path, 'utf8')) as { clusters: { cluster: object }[] };
    const secret = await project.get(secrets, { namespace: 'refgate-system', name: 'cell-dfw' });
    const delivery = load(decoded(secret?.data?.kubeconfig)) as object;
    const cellRole = await read(join(sandbox.dir, '.refgate-state/dfw/refgate-dfw.kubeconfig'));
    const whoAmI = {
      method: 'POST',
      path: '/apis/authentication.k8s.io/v1/selfsubjectreviews',
      body: '{}',
    } as const;
    const [{ cluster }] = (await read(sandbox.kubeconfig('project'))).clusters;
    for (const kubeconfig of [delivery, cellRole, await read(sandbox.kubeconfig('dfw'))]) {
      await expect((await sandbox.clientOf(kubeconfig)).request(whoAmI)).resolves.toHaveProperty(
        'status.userInfo',
      );
      const onProject = await sandbox.clientOf({ ...kubeconfig, clusters: [{ name: 'dfw', cluster }] });
      await expect(onProject.request(whoAmI)).rejects.toMatchObject({ code: 401 });
    }
    const pod = { metadata: { namespace: 'default', name: 'a' } };
    await expect((await sandbox.clientOf(delivery)).create(pods, pod)).rejects.toMatchObject({ code: 403 });
    const held = await (await sandbox.admin('dfw')).list(secrets);
    expect(held).toEqual([]);
  });

  test('a refgate that dies is started again, and pids.json follows', async () => {
    const before = await sandbox.pids();
    expect(Object.keys(before)).toEqual(
      expect.arrayContaining(['refgate-project', 'refgate-dfw', 'refgate-iad', 'apiserver-dfw']),
    );
    process.kill(before['refgate-project'], 'SIGKILL');
    await eventually(async () =>
      expect(await sandbox.pids()).toEqual({
        ...before,
        'refgate-project': expect.toSatisfy((pid) => pid !== before['refgate-project']),
      }),
    );
    const project = await sandbox.admin('project');
    await eventually(() => project.create(workloads, workload({ namespace: 'default' }), { dryRun: true }));
  });

  test('a second one in the same folder is refused', async () => {
    expect(await refgate('sandbox', '--dir', sandbox.dir)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('another --dir'),
    });
  });

  test('SIGTERM stops every process', async () => {
    const pids = Object.values(await sandbox.pids());
    sandbox.process.child.kill('SIGTERM');
    expect((await sandbox.process.ended).code).toBe(0);
    expect(pids.filter(isRunning)).toEqual([]);
  });
});

describe('npm start', () => {
  const demo = useCommand((dir) => ['--import=tsx', 'scripts/demo.ts', dir]);

  test('shows two denials, a delivery to one cell, and a Workload that waits for its Secret', () => {
    expect(demo.process.output.stdout.split(/^\d\. /m).slice(1)).toEqual([
      expect.stringMatching(/denied: .*alice may not get Secret "payroll"/s),
      expect.stringMatching(/denied: .*items\[0\]\.path/s),
      expect.stringMatching(/2 of 2 ready\s+dfw holds ConfigMap\/settings, Secret\/db\s+iad holds nothing/),
      expect.stringMatching(/held: SourceNotFound: .*queue/),
      expect.stringMatching(/2 of 2 ready.*iad holds Secret\/queue\n.*export KUBECONFIG=/s),
    ]);
  });

  test('after uninstall nothing is stuck, data in use stays, and namespaces can be deleted', async () => {
    const [project, dfw] = [await demo.admin('project'), await demo.admin('dfw')];
    const onCell = `ns-${(await project.get(namespaces, { name: 'shop' }))?.metadata.uid}`;
    const db = { namespace: 'shop', name: 'db' };
    const isGated = async () =>
      JSON.stringify(
        (await dfw.get(pods, { namespace: onCell, name: 'held-main-dfw-0' }))?.spec?.schedulingGates,
      );
    await project.patch(
      workloads,
      { namespace: 'shop', name: 'web' },
      { metadata: { annotations: { [Annotation.protectSources]: 'true' } } },
    );
    await project.create(workloads, workload({ namespace: 'shop', name: 'held', secrets: ['absent'] }));
    await eventually(async () => {
      expect((await project.get(secrets, db))?.metadata.finalizers).toEqual([Finalizer.inUse]);
      expect(await isGated()).toContain(Gate.pod);
    });
    const uninstall = (cluster: string, ...flags: string[]) =>
      refgate('uninstall', '--kubeconfig', demo.kubeconfig(cluster), ...flags);

    expect((await uninstall('project', '--dry-run')).stdout).toContain(
      `Secret shop/db: would remove finalizer ${Finalizer.inUse}`,
    );
    expect((await project.get(secrets, db))?.metadata.finalizers).toEqual([Finalizer.inUse]);
    expect(await project.list(registrations)).toHaveLength(1);

    // The project's refgate runs on, and would put its finalizers back. The cell's does not answer.
    process.kill((await demo.pids())['refgate-dfw'], 'SIGSTOP');
    for (const cluster of ['project', 'dfw'])
      expect(await uninstall(cluster)).toMatchObject({ code: 0, stderr: '' });
    expect(await project.list(registrations)).toEqual([]);
    expect(await isGated()).toBeUndefined();
    const companions = await dfw.list(secrets, { namespace: onCell, labelSelector: Label.companion });
    expect(companions.map(({ metadata }) => metadata.name)).toEqual(['db', 'queue']);

    const doomed = [
      [project, namespaces, 'shop'],
      [project, namespaces, 'refgate-system'],
      [project, cells, 'dfw'],
      [dfw, namespaces, onCell],
      [dfw, namespaces, 'refgate-system'],
    ] as const;
    for (const [client, collection, name] of doomed) await client.delete(collection, { name });
    for (const [client, collection, name] of doomed)
      await eventually(async () => expect(await client.get<unknown>(collection, { name })).toBeUndefined());
  });
});
