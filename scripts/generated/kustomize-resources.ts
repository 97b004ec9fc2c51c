import { join } from 'node:path';
import { configOf, ROLES, type RoleName } from '../../src/api/config/config.ts';
import { packageRoot } from '../../src/api/version.ts';
import { readConfigFile } from '../../src/cli/config-file.ts';
import type { Manifest } from '../../src/install/manifest.ts';
import { webhookNetwork } from '../../src/install/network.ts';
import { manifestsFor, type Part } from '../../src/install/parts.ts';

export const OVERLAYS: Record<string, readonly RoleName[]> = {
  'single-cluster': ROLES,
  project: ['webhook', 'project'],
  'admission-only': ['webhook'],
  cell: ['cell'],
};

export function configFileOf(overlay: string): string | undefined {
  return overlay === 'cell' ? undefined : join(packageRoot(), 'manifests/overlays', overlay, 'config.yaml');
}

/** What `refgate manifests` prints, cut into the files that the overlays combine. */
export async function kustomizeResources(): Promise<Record<string, Manifest[]>> {
  const config = configOf();
  const part = (name: Part): Manifest[] => manifestsFor({ config, roles: ROLES }, [name]);
  const network = webhookNetwork(config);
  const files: Record<string, Manifest[]> = {
    'base/namespace': part('namespace'),
    'base/crds/crds': part('crds'),
    'base/server': part('server').slice(0, -network.length),
    'webhook/network': network,
    'webhook/registration': part('registration'),
  };
  for (const [overlay, roles] of Object.entries(OVERLAYS))
    files[`overlays/${overlay}/rbac`] = manifestsFor(
      { config: await readConfigFile(configFileOf(overlay)), roles },
      ['rbac'],
    );
  return files;
}
