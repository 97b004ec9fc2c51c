import { expect, test } from 'vitest';
import { secrets } from '../src/api/resources.ts';
import { collectReferences, configOf, kubeSourceReader, openBackend, Resolver } from '../src/index.ts';
import { eventually } from './support/eventually.ts';
import { API_SERVER_ONLY, useSandbox } from './support/sandbox.ts';
import { freshNamespace } from './support/tenancy.ts';

const sandbox = useSandbox({ ...API_SERVER_ONLY, cells: { dfw: 'DFW' }, cellRole: false });

test("the resolver delivers and withdraws through refgate's direct back end, with no server", async () => {
  const { project, scope } = sandbox();
  const cell = sandbox().cluster('dfw');
  const { namespace } = await freshNamespace(project);
  await freshNamespace(cell, { name: namespace, labels: { 'refgate.dev/accept': 'true' } });
  const db = { namespace, name: 'db' };
  const { data } = await project.admin.create(secrets, { metadata: db, stringData: { password: 'example' } });

  const config = configOf({ delivery: { backend: 'direct' } });
  const backend = await openBackend({ client: project.admin, config, signal: scope.signal });
  const resolver = new Resolver({ reader: kubeSourceReader(project.admin), backend });
  const references = collectReferences({
    apiVersion: 'v1',
    kind: 'Pod',
    spec: { volumes: [{ secret: { secretName: 'db' } }] },
  });
  await resolver.resolve({
    id: 'app',
    namespace,
    references,
    destination: { cells: { matchLabels: { 'topology.datum.net/city-code': 'DFW' } } },
  });
  await backend.start();
  await eventually(async () => expect((await cell.admin.get(secrets, db))?.data).toEqual(data));

  resolver.release('app');
  await eventually(async () => expect(await cell.admin.get(secrets, db)).toBeUndefined());
});
