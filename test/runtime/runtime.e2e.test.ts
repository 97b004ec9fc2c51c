import { describe, expect, test } from 'vitest';
import { keyOf } from '../../src/api/objects.ts';
import { leases, secrets } from '../../src/api/resources.ts';
import { Informer } from '../../src/runtime/informer.ts';
import { campaign } from '../../src/runtime/leader.ts';
import { type Scope, stopped } from '../../src/runtime/scope.ts';
import { eventually } from '../support/eventually.ts';
import { API_SERVER_ONLY, useSandbox } from '../support/sandbox.ts';
import { testScope } from '../support/scope.ts';
import { tcpProxy } from '../support/tcp-proxy.ts';
import { freshNamespace } from '../support/tenancy.ts';

const sandbox = useSandbox(API_SERVER_ONLY);

test('an informer pages, holds no data in metadata-only mode, and keeps its indexes', async () => {
  const { admin } = sandbox().project;
  const { namespace } = await freshNamespace(sandbox().project);
  const annotations = { 'kubectl.kubernetes.io/last-applied-configuration': 'hunter2' };
  const create = (index: number) =>
    admin.create(secrets, {
      metadata: { namespace, name: `s${index}`, annotations, labels: { half: String(index % 2) } },
      stringData: { value: 'hunter2' },
    });
  await Promise.all(Array.from({ length: 260 }, (_, index) => create(index)));
  const informer = new Informer(admin, secrets, testScope(), {
    namespace,
    metadataOnly: true,
    indexes: { half: ({ metadata }) => [metadata.labels?.half ?? ''] },
  });
  await informer.start();
  expect(informer.byIndex('half', '0')).toHaveLength(130);

  await admin.patch(secrets, { namespace, name: 's1' }, { metadata: { labels: { half: '0' } } });
  await admin.delete(secrets, { namespace, name: 's3' });
  await eventually(() =>
    expect(['0', '1'].map((half) => informer.byIndex('half', half).length)).toEqual([131, 128]),
  );
  expect(informer.byIndex('half', '0').map(keyOf)).toContain(`${namespace}/s1`);
  expect(JSON.stringify([...informer.values()])).not.toMatch(/hunter2|aHVudGVyMg|managedFields/);
});

describe('leader election', () => {
  function stand(
    name: string,
    replica: string,
    history: string[],
    { server = sandbox().project.server, leaseSeconds = 3 } = {},
  ) {
    const scope = testScope();
    const lead = async (term: Scope) => {
      history.push(`${replica} leads`);
      await stopped(term.signal);
      history.push(`${replica} stops`);
    };
    const election = {
      credentials: { ...sandbox().project.credentials, server },
      lease: { namespace: 'default', name },
      replica,
      leaseSeconds,
    };
    return { stop: scope.stop, done: campaign(election, scope, lead) };
  }

  test('a clean stop hands over without waiting for the lease', async () => {
    const history: string[] = [];
    const first = stand('clean', 'a', history, { leaseSeconds: 15 });
    await eventually(() => expect(history).toEqual(['a leads']));
    first.stop();
    await first.done;
    expect(
      (await sandbox().project.admin.get(leases, { namespace: 'default', name: 'clean' }))?.spec
        ?.holderIdentity,
    ).toBe('');
    stand('clean', 'b', history);
    await eventually(() => expect(history).toEqual(['a leads', 'a stops', 'b leads']));
  });

  test('a leader that is cut off stops before another starts', async () => {
    const history: string[] = [];
    const proxy = await tcpProxy(sandbox().project.port);
    stand('cut', 'a', history, { server: `https://127.0.0.1:${proxy.port}` });
    await eventually(() => expect(history).toEqual(['a leads']));
    stand('cut', 'b', history);
    proxy.hold();
    await eventually(() => expect(history).toEqual(['a leads', 'a stops', 'b leads']));
    await proxy.close();
  });
});
