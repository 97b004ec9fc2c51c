import type { Cell } from '../../api/cell.ts';
import { Finalizer } from '../../api/keys.ts';
import { cells, secrets } from '../../api/resources.ts';
import type { KubeClient } from '../../kube/client.ts';
import { hasCode } from '../../kube/errors.ts';
import { type ClusterFlags, withCluster } from '../cluster/connection.ts';
import { notFound } from '../cluster/targets.ts';
import { readConfigFile } from '../config-file.ts';
import { parseDuration } from '../duration.ts';
import { counted } from '../output.ts';
import { printLines, remark } from '../terminal.ts';
import { isMadeByCellAdd } from './stored-credential.ts';

export interface RemoveCellFlags extends ClusterFlags {
  force?: boolean;
  timeout: string;
  config?: string;
}

/** Even `--force` gives the controller this long to withdraw, or to say what it must leave. */
const FORCE_AFTER_MS = 2000;

export async function removeCell(name: string, flags: RemoveCellFlags): Promise<void> {
  const timeoutMs = parseDuration(flags.timeout, '--timeout');
  const home = flags.namespace ?? (await readConfigFile(flags.config)).namespace;
  await withCluster(flags, async ({ client }) => {
    const cell = await client.get(cells, { name });
    if (!cell) throw notFound({ resource: cells, name });
    // The Cell's own version may be too old to watch from.
    const { value: now } = await client.pages(cells, { metadataOnly: true }).next();
    await client.delete(cells, { name, uid: cell.metadata.uid });
    const { last, gone } = await awaitDeletion(
      client,
      cell,
      now.metadata.resourceVersion,
      flags.force ? FORCE_AFTER_MS : timeoutMs,
    );
    if (!gone && !flags.force)
      throw new Error(`timed out waiting for Cell/${name} to go; check that refgate runs, or pass --force`);
    if (!gone) await release(client, name);

    const { name: secretName, namespace = home } = cell.spec.kubeconfigSecretRef;
    const stored = await client.get(secrets, { namespace, name: secretName }, { metadataOnly: true });
    const shared = (await client.list(cells)).some(
      ({ metadata, spec }) => metadata.name !== name && spec.kubeconfigSecretRef.name === secretName,
    );
    if (stored && isMadeByCellAdd(stored) && !shared) await client.delete(secrets, stored.metadata);

    const abandoned = last.status?.remaining ?? [];
    printLines([`Cell/${name} removed`]);
    if (abandoned.length > 0)
      printLines([
        `${counted(abandoned.length, 'object')} abandoned on the cell; delete them there:`,
        ...abandoned.map((what) => `  ${what}`),
      ]);
    else if (!gone && !last.status?.remaining)
      remark('refgate did not say what is left on the cell; look there');
  });
}

/** A watch hears every state, so the last word on what remains cannot slip between two reads. */
async function awaitDeletion(
  client: KubeClient,
  cell: Cell,
  since: string,
  ms: number,
): Promise<{ last: Cell; gone: boolean }> {
  const seen = { last: cell, gone: false };
  let resourceVersion = since;
  const stop = new AbortController();
  const { signal } = stop;
  const timer = setTimeout(() => stop.abort(), Math.min(ms, 2 ** 31 - 1));
  try {
    while (!signal.aborted) {
      const selection = {
        fieldSelector: `metadata.name=${cell.metadata.name}`,
        resourceVersion,
        timeoutSeconds: 300,
        signal,
      };
      await client.watch(cells, selection, ({ type, object }) => {
        resourceVersion = object.metadata.resourceVersion ?? resourceVersion;
        if (type === 'BOOKMARK' || seen.gone) return;
        seen.last = object;
        seen.gone = type === 'DELETED';
        if (seen.gone) stop.abort();
      });
    }
  } catch (error) {
    if (!signal.aborted) throw error;
  } finally {
    clearTimeout(timer);
  }
  return seen;
}

async function release(client: KubeClient, name: string): Promise<void> {
  for (let cell = await client.get(cells, { name }); cell; cell = await client.get(cells, { name })) {
    const { finalizers = [], resourceVersion } = cell.metadata;
    const others = finalizers.filter((finalizer) => finalizer !== Finalizer.cell);
    try {
      await client.patch(cells, { name }, { metadata: { resourceVersion, finalizers: others } });
      return;
    } catch (error) {
      if (!hasCode(error, 404, 409)) throw error;
    }
  }
}
