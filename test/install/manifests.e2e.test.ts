import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, relative } from 'node:path';
import { loadAll } from 'js-yaml';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { configFileOf, OVERLAYS } from '../../scripts/generated/kustomize-resources.ts';
import { CERTIFICATE_SECRET } from '../../src/api/installation.ts';
import { Gate } from '../../src/api/keys.ts';
import { deployments, jobs, pods } from '../../src/api/resources.ts';
import { packageRoot } from '../../src/api/version.ts';
import { yamlDocuments } from '../../src/cli/manifests.ts';
import { resourceOf } from '../../src/install/manifest.ts';
import { eventually } from '../support/eventually.ts';
import { kubectl, refgate } from '../support/process.ts';
import { API_SERVER_ONLY, useSandbox } from '../support/sandbox.ts';
import { allow, can, freshNamespace } from '../support/tenancy.ts';

const sandbox = useSandbox({ ...API_SERVER_ONLY, controllers: true, bareClusters: ['blank'] });

async function succeeds(run: ReturnType<typeof kubectl>) {
  const { code, stdout, stderr } = await run;
  expect({ code, stderr }).toEqual({ code: 0, stderr: '' });
  return stdout;
}

const onBlank = (args: string[], input?: string) =>
  succeeds(kubectl(['--kubeconfig', sandbox().cluster('blank').kubeconfig, ...args], input));

/** By kind and name, without what differs only in how a change of config rolls the Pods. */
function comparable(yaml: string) {
  const objects = JSON.parse(
    JSON.stringify(loadAll(yaml)).replace(/refgate-config-\w{10}/g, 'refgate-config'),
  );
  delete objects.find(({ kind }) => kind === 'Deployment').spec.template.metadata.annotations;
  return Object.fromEntries(objects.map((object) => [`${object.kind}/${object.metadata.name}`, object]));
}

/** The API server takes every object with no warning, and Pod Security admits the Pod. */
async function expectAccepted(yaml: string) {
  await onBlank(['apply', '--dry-run=server', '--filename=-'], yaml);
  const { spec } = comparable(yaml)['Deployment/refgate'].spec.template;
  const create = (podSpec: typeof spec) =>
    sandbox()
      .cluster('blank')
      .admin.create(
        pods,
        { metadata: { namespace: 'refgate-system', name: 'refgate' }, spec: podSpec },
        { dryRun: true },
      );
  await create(spec);
  await expect(create({ ...spec, securityContext: {} })).rejects.toThrow('restricted');
}

/** Stands for a CRD of cert-manager or the Prometheus operator. */
const openCrd = (group: string, kind: string) => ({
  apiVersion: 'apiextensions.k8s.io/v1',
  kind: 'CustomResourceDefinition',
  metadata: { name: `${kind.toLowerCase()}s.${group}` },
  spec: {
    group,
    scope: 'Namespaced',
    names: { kind, plural: `${kind.toLowerCase()}s` },
    versions: [
      {
        name: 'v1',
        served: true,
        storage: true,
        schema: { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } },
      },
    ],
  },
});

describe('on a blank cluster', () => {
  beforeAll(async () => {
    const crds = [
      ...['Issuer', 'Certificate'].map((kind) => openCrd('cert-manager.io', kind)),
      ...['ServiceMonitor', 'PrometheusRule'].map((kind) => openCrd('monitoring.coreos.com', kind)),
    ];
    await onBlank(['apply', '--filename=-'], yamlDocuments(crds));
    // No Pod runs here, so the API server must not be left with a webhook to call.
    const { stdout } = await refgate('manifests', '--roles=webhook', '--only=namespace,rbac');
    await onBlank(['apply', '--filename=-'], stdout);
  });

  test.each(Object.entries(OVERLAYS))(
    'the %s overlay is accepted, and is what `refgate manifests` prints',
    async (overlay, roles) => {
      const folder = `manifests/overlays/${overlay}`;
      const config = configFileOf(overlay) ? [`--config=${configFileOf(overlay)}`] : [];
      const built = await succeeds(kubectl(['kustomize', folder]));
      expect(comparable(built)).toEqual(
        comparable(await succeeds(refgate('manifests', `--roles=${roles}`, ...config))),
      );
      await expectAccepted(built);
    },
  );

  test('the components combine on the project overlay', async () => {
    const dir = await mkdtemp(join(tmpdir(), 'refgate-'));
    onTestFinished(() => rm(dir, { recursive: true }));
    const shipped = (path: string) => relative(dir, join(packageRoot(), 'manifests', path));
    const components = ['karmada', 'cert-manager', 'prometheus'].map((name) => shipped(`components/${name}`));
    await writeFile(
      join(dir, 'kustomization.yaml'),
      yamlDocuments([{ resources: [shipped('overlays/project')], components }]),
    );
    const built = await succeeds(kubectl(['kustomize', dir]));
    await expectAccepted(built);

    const printed = await succeeds(
      refgate('manifests', '--roles=webhook,project', '--config=manifests/components/karmada/config.yaml'),
    );
    const objects = comparable(built);
    for (const key of ['Deployment/refgate', 'ConfigMap/refgate-config', 'ClusterRole/refgate-project'])
      expect(objects[key]).toEqual(comparable(printed)[key]);
    expect(objects['Certificate/refgate-webhook'].spec.secretName).toBe(CERTIFICATE_SECRET);
    expect(objects['ValidatingWebhookConfiguration/refgate'].metadata.annotations).toHaveProperty([
      'cert-manager.io/inject-ca-from',
    ]);
  });

  test('admission alone may read no Secret but its own', async () => {
    const may = (verb: string, namespace?: string, name?: string) =>
      can(
        sandbox().cluster('blank'),
        { user: 'system:serviceaccount:refgate-system:refgate', namespace },
        allow(verb, '', 'secrets', name ? [name] : undefined),
      );
    expect(await may('watch', 'refgate-system', CERTIFICATE_SECRET)).toBe(true);
    for (const verb of ['get', 'list', 'watch']) {
      const elsewhere = [
        may(verb),
        may(verb, 'refgate-system'),
        may(verb, 'refgate-system', 'other'),
        may(verb, 'default', CERTIFICATE_SECRET),
      ];
      expect(await Promise.all(elsewhere)).toEqual([false, false, false, false]);
    }
  });
});

test.each([
  ['view', { list: true, create: false }],
  ['edit', { list: true, create: true }],
  ['admin', { list: true, create: true }],
])('the %s role extends to Workloads, and not to their status', async (role, rights) => {
  const { project } = sandbox();
  const { namespace } = await freshNamespace(project);
  const binding = {
    apiVersion: 'rbac.authorization.k8s.io/v1',
    kind: 'RoleBinding',
    metadata: { namespace, name: role },
    roleRef: { kind: 'ClusterRole', name: role },
    subjects: [{ kind: 'User', name: 'alice' }],
  };
  await project.admin.create(resourceOf(binding), binding);
  const may = (verb: string, resource = 'workloads') =>
    can(project, { user: 'alice', namespace }, allow(verb, 'compute.datumapis.com', resource));
  await eventually(async () =>
    expect({ list: await may('list'), create: await may('create') }).toEqual(rights),
  );
  expect(await may('patch', 'workloaddeployments/status')).toBe(false);
});

test("uninstall frees a Deployment's future Pods, and names a Job that it cannot free", async () => {
  const { admin, kubeconfig } = sandbox().project;
  const { namespace } = await freshNamespace(sandbox().project);
  const metadata = { namespace, name: 'gated' };
  const labels = { app: 'gated' };
  const spec = { containers: [{ name: 'app', image: 'app' }], schedulingGates: [{ name: Gate.pod }] };
  await admin.create(deployments, {
    metadata,
    spec: { selector: { matchLabels: labels }, template: { metadata: { labels }, spec } },
  });
  await admin.create(jobs, { metadata, spec: { template: { spec: { ...spec, restartPolicy: 'Never' } } } });
  await eventually(async () => expect(await admin.list(pods, { namespace })).toHaveLength(2));

  const { code, stdout } = await refgate('uninstall', '--kubeconfig', kubeconfig);
  expect(code).toBe(1);
  expect(stdout.split('\n').filter((line) => line.includes('cannot'))).toEqual([
    expect.stringMatching(/^Job \S+\/gated: .*immutable$/),
  ]);
  const left = [await admin.get(deployments, metadata), ...(await admin.list(pods, { namespace }))];
  expect(JSON.stringify(left.map((object) => object?.spec))).not.toContain(Gate.pod);
});
