import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { type Credentials, loadCredentials } from '../kube/credentials.ts';
import { messageOf } from '../kube/errors.ts';
import type { RoleContext } from './role.ts';
import { childScope, pause, type Scope, stopped } from './scope.ts';

export interface Project {
  /** As in the `iam.miloapis.com/parent-name` extra of a request. `SINGLE_PROJECT` when there is just one. */
  readonly name: string;
  readonly credentials: Credentials;
  /** Ends when the project goes or its kubeconfig changes. */
  readonly scope: Scope;
}

export const SINGLE_PROJECT = 'single';
const SUFFIX = '.kubeconfig';
const POLL_MS = 1000;

/** Calls `serve` for each project as it appears, and settles once the scope and all those calls have ended. */
export async function forEachProject(
  { config, credentials, scope }: RoleContext,
  serve: (project: Project) => Promise<void>,
): Promise<void> {
  const folder = config.discovery.kubeconfigDir;
  if (folder === undefined) {
    await Promise.all([serve({ name: SINGLE_PROJECT, credentials, scope }), stopped(scope.signal)]);
    return;
  }
  const served = new Map<string, { text: string; end(): Promise<void> }>();
  const begin = (name: string, text: string): void => {
    const own = childScope(scope, { project: name });
    const done = loadCredentials({ kubeconfig: join(folder, name + SUFFIX) })
      .then((loaded) => serve({ name, credentials: loaded, scope: own }))
      .catch((error) => own.log.error({ error: messageOf(error) }, 'cannot serve the project'));
    const end = (): Promise<void> => {
      own.stop();
      return done;
    };
    served.set(name, { text, end });
  };
  // A folder that is unreadable at the start is a bad config. Later, it changes nothing.
  let found = await readKubeconfigs(folder);
  while (!scope.signal.aborted) {
    for (const [name, { text, end }] of served) {
      if (found.get(name) === text) continue;
      served.delete(name);
      await end();
    }
    for (const [name, text] of found) if (!served.has(name)) begin(name, text);
    await pause(POLL_MS, scope.signal);
    found = await readKubeconfigs(folder).catch(() => found);
  }
  await Promise.all([...served.values()].map(({ end }) => end()));
}

async function readKubeconfigs(folder: string): Promise<Map<string, string>> {
  const found = new Map<string, string>();
  for (const file of await readdir(folder)) {
    if (file.endsWith(SUFFIX))
      found.set(file.slice(0, -SUFFIX.length), await readFile(join(folder, file), 'utf8'));
  }
  return found;
}
