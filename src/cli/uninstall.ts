import { type Change, uninstall as removeFromCluster } from '../install/uninstall.ts';
import { KubeClient } from '../kube/client.ts';
import { loadCredentials } from '../kube/credentials.ts';
import type { KubeconfigChoice } from '../kube/kubeconfig.ts';
import { readConfigFile } from './config-file.ts';
import { printable } from './terminal.ts';

export async function uninstall(
  options: KubeconfigChoice & { config?: string; dryRun?: boolean },
): Promise<void> {
  const { dryRun } = options;
  const config = await readConfigFile(options.config);
  const credentials = await loadCredentials(options);
  const client = new KubeClient(credentials);
  let refusals = 0;
  const onChange = (change: Change): void => {
    if (change.refusal) refusals++;
    process.stdout.write(`${printable(describe(change, dryRun))}\n`);
  };
  try {
    await removeFromCluster(client, { config, dryRun, onChange });
  } finally {
    client.close();
  }
  if (refusals > 0)
    throw new Error(`${refusals} of the objects above could not be changed; delete or recreate them`);
  process.stdout.write(
    dryRun
      ? `nothing was changed on ${credentials.server}\n`
      : `refgate is off ${credentials.server}; workloads, their data, the CRDs and the namespace ${config.namespace} remain\n`,
  );
}

function describe({ kind, namespace, name, removes, refusal }: Change, dryRun?: boolean): string {
  const object = `${kind} ${namespace ? `${namespace}/` : ''}${name}`;
  if (!removes) return `${object}: ${dryRun ? 'would be deleted' : 'deleted'}`;
  if (refusal) return `${object}: cannot remove ${removes.join(', ')}: ${refusal.split(': ').at(-1)}`;
  return `${object}: ${dryRun ? 'would remove' : 'removed'} ${removes.join(', ')}`;
}
