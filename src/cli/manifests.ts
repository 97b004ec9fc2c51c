import type { RoleName } from '../api/config/config.ts';
import { CELL_NAMESPACE } from '../api/keys.ts';
import { manifestsFor, type Part } from '../install/parts.ts';
import { readConfigFile } from './config-file.ts';
import { readTextFile } from './documents/files.ts';
import { UsageError } from './failure.ts';
import { toYaml } from './yaml-output.ts';

export interface ManifestsOptions {
  roles: RoleName[];
  config?: string;
  image?: string;
  only?: Part[];
  namespace?: string;
}

export async function manifests({
  roles,
  config: path,
  image,
  only,
  namespace,
}: ManifestsOptions): Promise<void> {
  const config = await readConfigFile(path);
  if (namespace !== undefined && namespace !== config.namespace)
    throw new UsageError(
      'refgate must know its own namespace; set `namespace` in the file that --config names',
    );
  if (roles.includes('project') && !roles.includes('webhook') && !only)
    throw new UsageError(
      'the project role delivers whatever is stored, so it needs the webhook; use --roles webhook,project',
    );
  if (roles.includes('cell') && !roles.includes('project') && config.namespace !== CELL_NAMESPACE)
    throw new UsageError(
      `a project looks for a cell's refgate in ${CELL_NAMESPACE}; remove namespace from ${path}`,
    );
  const configText = path === undefined ? undefined : (await readTextFile(path)).text;
  process.stdout.write(yamlDocuments(manifestsFor({ roles, config, configText, image }, only)));
}

export function yamlDocuments(objects: readonly object[]): string {
  return objects.map((object) => toYaml(JSON.parse(JSON.stringify(object)))).join('---\n');
}
