import { canonicalJson, sameJson } from '../api/canonical.ts';
import { CELL_CONFIG_KEY, type CellConfig, cellSettings } from '../api/cell-config.ts';
import { Label } from '../api/keys.ts';
import type { ConfigMap, KubeObject } from '../api/objects.ts';
import type { Step } from './outlet/mirror.ts';
import type { ProjectView } from './project-view.ts';

/**
 * Plans the ConfigMap that tells a cell its name, city and settings. The epoch follows the clock,
 * so it still rises after the ConfigMap was deleted or set back.
 */
export function planConfig(
  { id, config }: Pick<ProjectView, 'id' | 'config'>,
  key: string,
  cell: KubeObject | undefined,
  existing: ConfigMap | undefined,
): Step<ConfigMap> {
  if (!cell || cell.metadata.deletionTimestamp) return { delete: true };
  const settings = cellSettings({
    ...config,
    cell: { ...config.cell, name: cell.metadata.name, city: cell.metadata.labels?.[Label.city] },
  });
  const published = parse(existing?.data?.[CELL_CONFIG_KEY]);
  const labels = { ...existing?.metadata.labels, [Label.cellConfig]: 'true', [Label.project]: id };
  if (sameJson(published?.settings, settings) && sameJson(existing?.metadata.labels, labels))
    return { keep: true };
  const next: CellConfig = { epoch: Math.max(Number(published?.epoch) + 1 || 0, Date.now()), settings };
  const [namespace, name = ''] = key.split('/');
  return {
    write: {
      metadata: { namespace, name, labels, annotations: existing?.metadata.annotations },
      data: { [CELL_CONFIG_KEY]: canonicalJson(next) },
    },
  };
}

function parse(text = ''): Partial<CellConfig> | undefined {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
