import { describe, test } from 'vitest';
import { Annotation } from '../../src/api/keys.ts';
import {
  cells,
  configMaps,
  deployments,
  events,
  jobs,
  resource,
  secrets,
  statefulSets,
  workloads,
} from '../../src/api/resources.ts';
import { isReadyForInput } from '../../src/index.ts';
import { KubeClient } from '../../src/kube/client.ts';
import { parseCredentials } from '../../src/kube/credentials.ts';
import { NEVER_READY_IMAGE } from '../../src/sandbox/pod-status.ts';
import { eventually } from '../support/eventually.ts';
import { launch, REFGATE } from '../support/process.ts';
import { useSandbox } from '../support/sandbox.ts';
import { allow, freshNamespace, grant } from '../support/tenancy.ts';
import { workload } from '../support/workload.ts';
import { useScratch } from './scratch.ts';

const sandbox = useSandbox({ config: { rotation: { debounceSeconds: 0.2 } } });
const write = useScratch();
const VALUE = 'correct-horse-battery';

/** A fresh namespace on a cluster, and the command line aimed at it. */
async function tenant(clusterName = 'project') {
  const cluster = sandbox().cluster(clusterName);
  const { admin } = cluster;
  const { namespace, onCell } = await freshNamespace(cluster);
  const start = (line: string) =>
    launch(process.execPath, [
      REFGATE,
      ...line.split(' '),
      '--kubeconfig',
      cluster.kubeconfig,
      '-n',
      namespace,
    ]);
  const putSecret = (name: string, stringData: object = { password: VALUE }) =>
    admin.apply(secrets, { metadata: { namespace, name }, stringData });
  const native = (name: string, container: object = {}, spec: object = {}) => ({
    metadata: { namespace, name },
    spec: {
      selector: { matchLabels: { app: name } },
      template: {
        metadata: { labels: { app: name } },
        spec: { containers: [{ name: 'app', image: 'app', ...container }] },
      },
      ...spec,
    },
  });
  return {
    cluster,
    admin,
    namespace,
    onCell,
    start,
    run: (line: string) => start(line).ended,
    putSecret,
    native,
  };
}

const keyRef = (name: string, key: string) => ({
  env: [{ name: 'A', valueFrom: { secretKeyRef: { name, key } } }],
});
const shows = ({ output }, pattern: RegExp) =>
  eventually(() => {
    if (!pattern.test(output.stdout)) throw new Error(`no ${pattern} in:\n${output.stdout}${output.stderr}`);
  });

describe.concurrent('Workloads', () => {
  test('a user with no right to Secrets, Events or Cells follows one from blocked to ready', async ({
    expect,
  }) => {
    const { cluster, admin, namespace, start, run, putSecret } = await tenant();
    await grant(
      cluster,
      { user: 'viewer', namespace },
      allow('get list watch', 'compute.datumapis.com', 'workloads workloaddeployments'),
    );
    await admin.create(workloads, workload({ namespace, secrets: ['db'], cities: ['DFW', 'IAD'] }));
    const waiting = start('wait workload/web --as viewer');
    for (const cell of ['dfw', 'iad'])
      await shows(
        waiting,
        RegExp(`Cell/${cell} Pod/web-main-${cell}-0 blocked: SourceNotFound: Secret "db"`),
      );

    expect((await run('explain workload/web --as viewer')).stdout).toMatch(
      /SourceNotFound.*Secret\/db.*Cell\/dfw.*Pod\/web-main-dfw-0.*Cell\/iad.*Remedy: create it/s,
    );
    expect((await run('get workloads --as viewer')).stdout).toMatch(
      /READY +UP-TO-DATE.*\nworkload\/web +0\/2 +0 +blocked +SourceNotFound/,
    );
    expect(await run('wait workload/web --timeout 0')).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/timed out .*"db"/),
    });

    await putSecret('db');
    expect(await waiting.ended).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/Workload\/web ready: 2\/2 ready\n$/),
    });
    const shown = await Promise.all(
      ['secret/db', 'secret/db -o json', 'workload/web -o yaml', 'workload/web -o mermaid'].map((what) =>
        run(`explain ${what}`),
      ),
    );
    expect(shown[0].stdout).toMatch(/Workload\/web.*Cell\/dfw {2}has it.*Cell\/iad {2}has it/s);
    expect(shown[3].stdout).toMatch(/n1\["Cell\/dfw.*n5\["Secret\/db"\].*n5 --> n1/s);
    for (const form of [VALUE, btoa(VALUE)]) expect(JSON.stringify(shown)).not.toContain(form);
  });

  test('--for=input cannot be proven after a rotation, until a restart', async ({ expect }) => {
    const { admin, namespace, onCell, run, putSecret } = await tenant();
    await putSecret('db');
    await admin.create(workloads, workload({ namespace, secrets: ['db'] }));
    expect((await run('wait workload/web --for=input')).code).toBe(0);
    await putSecret('db', { password: 'next' });
    expect(await run('wait workload/web --for=input')).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/Secret\/db has changed.*refgate restart/),
    });

    const runner = () =>
      sandbox().cluster('dfw').admin.get(statefulSets, { namespace: onCell, name: 'web-main-dfw' });
    const before = await runner();
    expect((await run('restart wd/web-main-dfw')).stderr).toContain('restart workload/web');
    expect((await run('restart workload web')).stdout).toBe('Workload/web restarted\n');
    expect((await run('wait workload/web --for=input')).code).toBe(0);
    expect((await runner()).status.currentRevision).not.toBe(before.status.currentRevision);
  });

  test('--for=input is not misled by the finalizer on a protected source', async ({ expect }) => {
    const { admin, namespace, run, putSecret } = await tenant();
    await putSecret('db');
    const web = workload({ namespace, secrets: ['db'], cities: ['DFW', 'IAD'] });
    await admin.create(workloads, {
      ...web,
      metadata: { ...web.metadata, annotations: { [Annotation.protectSources]: 'true' } },
    });
    await eventually(async () => {
      expect((await admin.get(secrets, { namespace, name: 'db' })).metadata.finalizers).toHaveLength(1);
      expect((await run('wait workload/web --for=input')).code).toBe(0);
    });
    await putSecret('db', { password: 'next' });
    expect((await run('wait workload/web --for=input')).stderr).toContain('Secret/db has changed');
  });

  test('--for=input waits out the roll of one that opted in', async ({ expect }) => {
    const { admin, namespace, onCell, run, putSecret } = await tenant();
    await putSecret('db');
    await admin.create(
      workloads,
      workload({ namespace, secrets: ['db'], annotations: { 'refgate.dev/roll-on-change': 'true' } }),
    );
    expect((await run('wait workload/web --for=input')).code).toBe(0);
    const cell = sandbox().cluster('dfw').admin;
    const runner = { namespace: onCell, name: 'web-main-dfw' };
    const hash = async () =>
      (await cell.get(statefulSets, runner)).spec.template.spec.containers[0].env?.find(
        ({ name }) => name === 'CONFIG_HASH',
      )?.value;
    const before = await hash();
    await putSecret('db', { password: 'next' });
    expect((await run('wait workload/web --for=input')).code).toBe(0);
    const after = await hash();
    expect(after).not.toBe(before);
    expect([
      await isReadyForInput(cell, statefulSets, runner, after),
      await isReadyForInput(cell, statefulSets, runner, before),
    ]).toEqual([true, false]);
  });

  test('wait fails early on a source that may never leave', async ({ expect }) => {
    const { admin, namespace, run } = await tenant();
    await admin.create(secrets, {
      metadata: { namespace, name: 'db', labels: { 'refgate.dev/export': 'false' } },
    });
    await admin.create(workloads, workload({ namespace, secrets: ['db'] }));
    const { code, stdout } = await run('wait workload/web -o json');
    expect(code).toBe(1);
    expect(JSON.parse(stdout.trim().split('\n').at(-1))).toMatchObject({
      type: 'status',
      name: 'web',
      state: 'failed',
      reason: 'SourceUnauthorized',
    });
  });
});

describe.concurrent('native kinds', () => {
  test('wait traces a stuck Pod to its source, then its key, and shows warnings as they come', async ({
    expect,
  }) => {
    const { admin, namespace, start, putSecret, native } = await tenant('dfw');
    const { metadata } = await admin.create(deployments, native('api', keyRef('db', 'password')));
    const waiting = start('wait deploy/api');
    await shows(waiting, /Pod\/api-\S+ blocked: SourceNotFound: Secret\/db does not exist/);
    await putSecret('db', { user: 'api' });
    await shows(waiting, /SourceKeyNotFound: Secret\/db has no key "password"/);
    const involvedObject = { kind: 'Deployment', namespace, name: 'api', uid: metadata.uid };
    await admin.create(events, {
      metadata: { namespace, name: 'e' },
      involvedObject,
      type: 'Warning',
      reason: 'Odd',
      message: 'red\x1b[31m',
    });
    await shows(waiting, /warning: Odd: red\\u001b\[31m/);
    await putSecret('db');
    expect((await waiting.ended).code).toBe(0);
  });

  test('wait -f follows many objects of many kinds, for a user who may only get them', async ({ expect }) => {
    const { cluster, admin, namespace, run, native } = await tenant('dfw');
    const job = resource('batch/v1', 'Job', 'jobs');
    const objects = [
      ...Array.from({ length: 10 }, (_, index) => [
        deployments,
        native(`d${index}`, {}, { replicas: index % 2 }),
      ]),
      [statefulSets, native('set')],
      [
        job,
        {
          metadata: { namespace, name: 'once' },
          spec: {
            template: { spec: { restartPolicy: 'Never', containers: [{ name: 'app', image: 'app' }] } },
          },
        },
      ],
      [
        resource('v1', 'Service', 'services'),
        { metadata: { namespace, name: 'far' }, spec: { type: 'ExternalName', externalName: 'example.com' } },
      ],
      [configMaps, { metadata: { namespace, name: 'passed-over' } }],
    ];
    for (const [collection, object] of objects) await admin.create(collection, object);
    const file = write(
      'many.json',
      objects
        .map(([{ apiVersion, kind }, object]) => JSON.stringify({ apiVersion, kind, ...object }))
        .join('\n'),
    );
    await grant(cluster, { user: 'getter', namespace }, allow('get', '*', '*'));
    for (const { code, stdout } of await Promise.all([
      run(`wait -f ${file}`),
      run(`wait -f ${file} --as getter`),
    ]))
      expect([code, stdout.match(/^ *\S+ \w+\/\S+ ready: /gm)?.length]).toEqual([0, 13]);
  });

  test('wait ends on a missed deadline, a deletion, an absent object and a refusal', async ({ expect }) => {
    const { admin, namespace, start, run, native } = await tenant('dfw');
    await admin.create(deployments, native('late', { image: NEVER_READY_IMAGE }));
    const stalled = start('wait deploy/late');
    await shows(stalled, /Deployment\/late blocked: 0\/1 ready; ImagePullBackOff/);
    // A deadline this short, set any earlier, could pass before the Deployment has counted its Pod.
    await admin.patch(deployments, { namespace, name: 'late' }, { spec: { progressDeadlineSeconds: 1 } });
    expect(await stalled.ended).toMatchObject({
      code: 1,
      stdout: expect.stringContaining('failed: 0/1 ready; ProgressDeadlineExceeded'),
    });
    await admin.create(jobs, {
      metadata: { namespace, name: 'held' },
      spec: {
        suspend: true,
        template: { spec: { restartPolicy: 'Never', containers: [{ name: 'app', image: 'app' }] } },
      },
    });
    const waiting = start('wait job/held');
    await shows(waiting, /Suspended/);
    await admin.delete(jobs, { namespace, name: 'held' });
    expect(await waiting.ended).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/Job\/held failed: it (was|is being) deleted/),
    });
    expect(await run('wait job/held')).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('there is no Job/held'),
    });
    expect(await run('wait deploy/late --as nobody')).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/^refgate: .*forbidden.*; ask for that right.*\n$/),
    });
  });

  test('explain names the old ReplicaSet that still needs a source', async ({ expect }) => {
    const { admin, run, putSecret, native } = await tenant('dfw');
    await putSecret('old');
    await admin.apply(deployments, native('api', keyRef('old', 'password')));
    await run('wait deploy/api');
    expect((await run('explain secret/old')).stdout).toMatch(
      /used by 1 workload\n.*Deployment\/api {2}uses password\n$/,
    );
    await admin.apply(deployments, native('api', keyRef('new', 'password')));
    expect((await run('explain secret/old')).stdout).toMatch(/used by 1 workload\n.*ReplicaSet\/api-/);
  });
});

describe.concurrent('before applying and before enforcing', () => {
  test('check --server-side finds what the webhook would deny, and what would then be missing', async ({
    expect,
  }) => {
    const { cluster, namespace, run, putSecret } = await tenant();
    await Promise.all(['db', 'payroll'].map((name) => putSecret(name)));
    await grant(
      cluster,
      { user: 'dev', namespace },
      allow('get', '', 'secrets', ['db', 'absent', 'alongside']),
    );
    const web = workload({
      namespace,
      cities: ['DFW', 'SYD'],
      secrets: ['payroll', 'unknown', 'absent', 'alongside'],
      container: keyRef('db', 'token'),
    });
    const file = write(
      'web.json',
      JSON.stringify({
        kind: 'List',
        items: [web, { apiVersion: 'v1', kind: 'Secret', metadata: { name: 'alongside' } }],
      }),
    );
    const found = async (user: string) =>
      JSON.parse((await run(`check -f ${file} --server-side -o json${user}`)).stdout)
        .findings.map(({ message }) => message.replace(/( in namespace|;).*/, ''))
        .sort();
    const missing = ['Secret/absent does not exist', 'Secret/db has no key "token"'];
    expect(await found(' --as dev')).toEqual([
      ...missing,
      'dev may not get Secret "payroll"',
      'dev may not get Secret "unknown"',
    ]);
    expect(await found('')).toEqual([
      ...missing,
      'Secret/unknown does not exist',
      expect.stringContaining('city "SYD" has no cell'),
    ]);
  });

  test('audit lists references, broken ones, and exactly those whom the webhook then denies', async ({
    expect,
  }) => {
    const { cluster, admin, namespace, run, putSecret, native } = await tenant();
    await putSecret('db');
    await admin.create(deployments, native('api', keyRef('db', 'password')));
    const edit = allow('get patch', 'apps', 'deployments');
    await grant(cluster, { user: 'named', namespace }, edit, allow('get', '', 'secrets', ['db']));
    await grant(cluster, { user: 'lister', namespace }, edit, allow('list', '', 'secrets'));
    expect((await run('audit')).code).toBe(0);

    await grant(cluster, { user: 'blind', namespace }, edit);
    const many = Array.from({ length: 25 }, (_, index) => `gone-${index}`);
    await admin.create(
      workloads,
      workload({ namespace, configMaps: many, container: keyRef('db', 'token') }),
    );
    const { code, stdout } = await run('audit -o json');
    const report = JSON.parse(stdout);
    expect([code, report.workloads, report.broken.length]).toEqual([1, 2, 26]);
    expect(report.sources.at(-1)).toEqual({
      namespace,
      source: 'Secret/db',
      state: 'present',
      usedBy: ['Deployment/api', 'Workload/web'],
    });
    expect(report.couldBeDenied).toEqual([
      {
        namespace,
        subject: { kind: 'User', name: 'blind' },
        mayWrite: ['deployments'],
        mayNotRead: ['Secret/db'],
      },
    ]);
    expect(stdout).not.toContain(btoa(VALUE));

    const { spec } = native('api', { ...keyRef('db', 'password'), image: 'next' });
    const edits = ['named', 'lister', 'blind'].map((user) =>
      cluster.as(user).patch(deployments, { namespace, name: 'api' }, { spec }, { dryRun: true }),
    );
    expect((await Promise.allSettled(edits)).map(({ status }) => status)).toEqual([
      'fulfilled',
      'fulfilled',
      'rejected',
    ]);
    expect(await run('audit --as blind')).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('the audit is incomplete'),
    });
  });
});

describe('cells', () => {
  test('remove withdraws, add mints a narrow credential, and --force lists what it abandons', async ({
    expect,
  }) => {
    const { cluster, admin, namespace, onCell, run, putSecret } = await tenant();
    const iad = sandbox().cluster('iad');
    const cell = (line: string) =>
      launch(process.execPath, [REFGATE, 'cell', ...line.split(' '), '--kubeconfig', cluster.kubeconfig])
        .ended;
    const stored = { namespace: 'refgate-system', name: 'refgate-cell-edge' };
    await putSecret('db');
    await admin.create(workloads, workload({ namespace, secrets: ['db'], cities: ['IAD'] }));
    await run('wait workload/web');

    expect(await cell('remove iad')).toEqual({ code: 0, stdout: 'Cell/iad removed\n', stderr: '' });
    expect(await iad.admin.get(secrets, { namespace: onCell, name: 'db' })).toBeUndefined();

    expect((await cell(`add Not_A_Name --city IAD --cell-kubeconfig ${iad.kubeconfig}`)).code).toBe(1);
    expect((await cell(`add edge --city IAD --cell-kubeconfig ${iad.kubeconfig}`)).code).toBe(0);
    expect((await cell(`add edge --city IAD --cell-kubeconfig ${iad.kubeconfig}`)).stdout).toContain(
      'updated',
    );
    expect((await cell(`add edge --city DFW --cell-kubeconfig ${iad.kubeconfig}`)).stderr).toContain(
      'already serves IAD',
    );
    const minted = new KubeClient(
      await parseCredentials(atob((await admin.get(secrets, stored)).data.kubeconfig)),
    );
    const { status } = await minted.request({
      method: 'POST',
      path: '/apis/authentication.k8s.io/v1/selfsubjectreviews',
      body: '{}',
    });
    minted.close();
    expect(status.userInfo.username).toBe('system:serviceaccount:refgate-system:refgate-delivery');
    expect((await run('wait workload/web')).stdout).toContain('Cell/edge ready');
    expect((await run('get cells')).stdout).toMatch(/\nedge +IAD +True/);

    await sandbox().processes.stop('apiserver-iad', 'SIGKILL');
    expect((await cell('remove edge --timeout 1s')).stderr).toContain('pass --force');
    await eventually(async () =>
      expect((await admin.get(cells, { name: 'edge' })).status.remaining).toBeDefined(),
    );
    expect((await cell('remove edge --force')).stdout).toMatch(
      new RegExp(`abandoned on the cell.*${onCell}.db`, 's'),
    );
    expect([await admin.get(cells, { name: 'edge' }), await admin.get(secrets, stored)]).toEqual([
      undefined,
      undefined,
    ]);
  });
});
