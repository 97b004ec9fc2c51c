// What happens between a decision and its write, and when a read fails.
import { expect, onTestFinished, test } from 'vitest';
import { Reason } from '../../src/api/conditions.ts';
import { configOf } from '../../src/api/config/config.ts';
import { Label } from '../../src/api/keys.ts';
import { secrets } from '../../src/api/resources.ts';
import { Mirror } from '../../src/delivery/outlet/mirror.ts';
import { ProjectView } from '../../src/delivery/project-view.ts';
import { collectReferences } from '../../src/index.ts';
import { followSources } from '../../src/project/source-follower.ts';
import { kubeSourceReader } from '../../src/resolver/reading.ts';
import { Resolver } from '../../src/resolver/resolver.ts';
import { eventually } from '../support/eventually.ts';
import { API_SERVER_ONLY, useSandbox } from '../support/sandbox.ts';
import { testScope } from '../support/scope.ts';
import { allow, freshNamespace, grant } from '../support/tenancy.ts';
import { workload } from '../support/workload.ts';

const sandbox = useSandbox(API_SERVER_ONLY);

test.each([
  [
    'claimed again',
    (admin, { metadata }) => admin.patch(secrets, metadata, { stringData: { claimed: 'yes' } }),
  ],
  [
    "replaced by someone else's",
    async (admin, { metadata: { namespace, name } }) => {
      await admin.delete(secrets, { namespace, name });
      return admin.create(secrets, { metadata: { namespace, name } });
    },
  ],
])('a copy that is %s after its deletion was planned stays', async (_what, interfere) => {
  const { admin } = sandbox().project;
  const { namespace } = await freshNamespace(sandbox().project);
  const labels = { [Label.project]: namespace };
  const copy = await admin.create(secrets, { metadata: { namespace, name: 'db', labels } });
  let survivor: unknown;
  let plans = 0;
  const mirror = new Mirror(
    { name: 'the cell', projectId: namespace, client: admin, scope: testScope() },
    {
      resource: secrets,
      conflict: Reason.companionConflict,
      recognise: (object) => (object.metadata.labels?.[Label.project] ? object : undefined),
      async plan() {
        if (++plans > 1) return { keep: true };
        survivor = await interfere(admin, copy);
        return { delete: true };
      },
    },
  );
  await mirror.cache.start();
  mirror.queue.start();

  await eventually(() => expect(plans).toBeGreaterThan(1));
  expect(await admin.get(secrets, copy.metadata)).toEqual(survivor);
});

test('a read that fails or is forbidden is tried again, though the source never changes', async () => {
  const { project } = sandbox();
  const { namespace } = await freshNamespace(project);
  await project.admin.create(secrets, { metadata: { namespace, name: 'db' } });
  const scope = testScope();
  const view = await ProjectView.open({ name: 'single', client: project.admin, config: configOf(), scope });
  const client = project.as('resolver');
  onTestFinished(() => client.close());
  let failures = 2;
  const resolver = new Resolver({
    reader: {
      read: (id) => (failures-- > 0 ? Promise.reject(new Error('reset')) : kubeSourceReader(client).read(id)),
    },
    backend: { copies: true, sync() {} },
  });
  const states: string[] = [];
  resolver.onChange(({ reading }) => states.push(reading.state));
  void followSources(view, resolver);

  const references = collectReferences(workload({ namespace, secrets: ['db'] }));
  await resolver.resolve({ id: 'web', namespace, references, destination: { city: 'DFW' } });
  await eventually(() => expect(states).toEqual(['failed', 'forbidden']));
  await grant(project, { user: 'resolver', namespace }, allow('get', '', 'secrets'));
  await eventually(() => expect(states).toEqual(['failed', 'forbidden', 'present']));
});
