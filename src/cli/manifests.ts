import { readFile } from 'node:fs/promises';
import type { RoleName } from '../api/config/config.ts';
import { CELL_NAMESPACE } from '../api/keys.ts';
import { toYaml } from '../install/manifest.ts';
import { manifestsFor, type Part } from '../install/parts.ts';
import { readConfigFile } from './config-file.ts';
import { UsageError } from './failure.ts';

export interface ManifestsOptions {
  roles: RoleName[];
  config?: string;
  image?: string;
  only?: Part[];
}

export async function manifests({ roles, config: path, image, only }: ManifestsOptions): Promise<void> {
  const config = await readConfigFile(path);
  if (roles.includes('project') && !roles.includes('webhook') && !only)
    throw new UsageError(
      'the project role delivers whatever is stored, so it needs the webhook; use --roles webhook,project',
    );
  if (roles.includes('cell') && !roles.includes('project') && config.namespace !== CELL_NAMESPACE)
    throw new UsageError(
      `a project looks for a cell's refgate in ${CELL_NAMESPACE}; remove namespace from ${path}`,
    );
  const configText = path === undefined ? undefined : await readFile(path, 'utf8');
  process.stdout.write(toYaml(manifestsFor({ roles, config, configText, image }, only)));
}
