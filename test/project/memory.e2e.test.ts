import { expect, test } from 'vitest';
import { secrets } from '../../src/api/resources.ts';
import { tenantOf } from '../delivery/tenant.ts';
import { eventually } from '../support/eventually.ts';
import { memoryOf } from '../support/memory.ts';
import { apiServerSamples } from '../support/metrics.ts';
import { useSandbox } from '../support/sandbox.ts';
import { createUnrelatedSecrets } from '../support/unrelated-secrets.ts';

const PUBLISHED_LIMIT_MIB = 176;
/** refgate's own: its certificate, its hash key and the cell's credential. */
const OWN_SECRETS = 3;

const sandbox = useSandbox({ cells: { dfw: 'DFW' }, cellRole: false, controllers: false, nodes: false });

async function secretsFetched() {
  return (await apiServerSamples(sandbox().project, 'apiserver_request_total'))
    .filter(({ labels }) => labels.resource === 'secrets' && labels.verb === 'GET')
    .reduce((sum, { value }) => sum + value, 0);
}

test.runIf(process.platform === 'linux')(
  'a start beside 15,000 unrelated Secrets fetches the ten referenced ones, within the published memory',
  async () => {
    const { project, processes } = sandbox();
    const shop = await tenantOf(project);
    const names = Array.from({ length: 10 }, (_, index) => `used-${index}`);
    await shop.deploy({ secrets: names });
    await processes.stop('refgate-project');
    await Promise.all(names.map((name) => shop.put('Secret', name, { value: name })));
    await createUnrelatedSecrets(project, shop.namespace);

    const before = await secretsFetched();
    await processes.start('refgate-project');
    await eventually(async () =>
      expect(await sandbox().cluster('dfw').admin.list(secrets, { namespace: shop.onCell })).toHaveLength(10),
    );
    // Each may be read twice: once for its claim, and once past the watch for a new template.
    expect((await secretsFetched()) - before).toBeLessThanOrEqual(2 * (names.length + OWN_SECRETS));
    expect(memoryOf(processes.pid('refgate-project')).peak).toBeLessThanOrEqual(PUBLISHED_LIMIT_MIB);
  },
);
