import { Label } from '../../api/keys.ts';
import { cells, secrets } from '../../api/resources.ts';
import { parseSelector } from '../../api/selectors.ts';
import { type ClusterFlags, withCluster } from '../cluster/connection.ts';
import { readConfigFile } from '../config-file.ts';
import { UsageError } from '../failure.ts';
import { printLines } from '../terminal.ts';
import { type CellAccess, selfContainedKubeconfig } from './kubeconfig.ts';
import { isMadeByCellAdd, MADE_BY_CELL_ADD } from './stored-credential.ts';

export interface AddCellFlags extends ClusterFlags, CellAccess {
  city: string;
  namespaceSelector?: string;
  config?: string;
}

export async function addCell(name: string, flags: AddCellFlags): Promise<void> {
  const { selector, error } =
    flags.namespaceSelector === undefined ? {} : parseSelector(flags.namespaceSelector);
  if (error) throw new UsageError(`--namespace-selector: ${error}`);
  if (flags.city === '') throw new UsageError('--city is empty; give a code such as DFW');
  const namespace = flags.namespace ?? (await readConfigFile(flags.config)).namespace;
  const at = { namespace, name: `refgate-cell-${name}` };
  await withCluster(flags, async ({ client }) => {
    const [known, stored] = await Promise.all([client.get(cells, { name }), client.get(secrets, at)]);
    if (known?.metadata.deletionTimestamp)
      throw new Error(`Cell/${name} is being removed; wait until it is gone`);
    if (stored && !isMadeByCellAdd(stored))
      throw new Error(
        `Secret ${namespace}/${at.name} exists and is someone else's; choose another name for the cell`,
      );
    const city = known?.metadata.labels?.[Label.city];
    if (city !== undefined && city !== flags.city)
      throw new Error(`Cell/${name} already serves ${city}; choose another name, or remove it first`);

    const cell = {
      metadata: { name, labels: { [Label.city]: flags.city } },
      spec: { kubeconfigSecretRef: { ...at, key: 'kubeconfig' }, namespaceSelector: selector },
    };
    // A Cell that the server would refuse must not leave a credential behind.
    if (!known) await client.create(cells, cell, { dryRun: true });
    const kubeconfig = await selfContainedKubeconfig(name, flags);
    const secret = {
      metadata: { ...at, labels: MADE_BY_CELL_ADD, ...stored?.metadata },
      data: { kubeconfig: Buffer.from(kubeconfig).toString('base64') },
    };
    await (stored ? client.replace(secrets, secret) : client.create(secrets, secret));
    await (known ? client.patch(cells, { name }, cell) : client.create(cells, cell));
    printLines([
      `Cell/${name} ${known ? 'updated' : 'added'} for ${flags.city}; its credential is in Secret ${namespace}/${at.name}`,
    ]);
  });
}
