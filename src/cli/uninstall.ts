import { type Change, uninstall as removeFromCluster } from '../install/uninstall.ts';
import { kindsOf } from '../references/kinds.ts';
import { type ClusterFlags, servedKinds, withCluster } from './cluster/connection.ts';
import { readConfigFile } from './config-file.ts';
import { printable } from './terminal.ts';

export async function uninstall(flags: ClusterFlags & { config?: string; dryRun?: boolean }): Promise<void> {
  const { dryRun } = flags;
  const installed = await readConfigFile(flags.config);
  const config = { ...installed, namespace: flags.namespace ?? installed.namespace };
  let refusals = 0;
  const onChange = (change: Change): void => {
    if (change.refusal) refusals++;
    process.stdout.write(`${printable(describe(change, dryRun))}\n`);
  };
  await withCluster(flags, async ({ client }) =>
    removeFromCluster(client, {
      config,
      kinds: await servedKinds(client, kindsOf(config)),
      dryRun,
      onChange,
    }),
  );
  if (refusals > 0)
    throw new Error(`${refusals} of the objects above could not be changed; delete or recreate them`);
  process.stdout.write(
    dryRun
      ? 'nothing was changed\n'
      : 'refgate is uninstalled; workloads, their data, the CRDs and its namespace remain\n',
  );
}

function describe({ kind, namespace, name, removes, refusal }: Change, dryRun?: boolean): string {
  const object = `${kind} ${namespace ? `${namespace}/` : ''}${name}`;
  if (!removes) return `${object}: ${dryRun ? 'would be deleted' : 'deleted'}`;
  if (refusal) return `${object}: cannot remove ${removes.join(', ')}: ${refusal.split(': ').at(-1)}`;
  return `${object}: ${dryRun ? 'would remove' : 'removed'} ${removes.join(', ')}`;
}
