import { canonicalJson, sameJson } from '../api/canonical.ts';
import { CELL_CONFIG_KEY, type CellConfig, type CellSettings } from '../api/cell-config.ts';
import { CELL_NAMESPACE, Label } from '../api/keys.ts';
import type { ConfigMap } from '../api/objects.ts';

/**
 * The ConfigMap that gives a cell these settings, or undefined if `existing` already does. The epoch
 * follows the clock, so it still rises after the ConfigMap was deleted or set back.
 */
export function publishedConfig(
  name: string,
  projectId: string,
  settings: CellSettings,
  existing: ConfigMap | undefined,
  now: number,
): ConfigMap | undefined {
  const published = parse(existing?.data?.[CELL_CONFIG_KEY]);
  const labels = { ...existing?.metadata.labels, [Label.cellConfig]: 'true', [Label.project]: projectId };
  if (sameJson(published?.settings, settings) && sameJson(existing?.metadata.labels, labels))
    return undefined;
  const config: CellConfig = { epoch: Math.max(Number(published?.epoch) + 1 || 0, now), settings };
  return {
    metadata: { ...existing?.metadata, namespace: CELL_NAMESPACE, name, labels },
    data: { [CELL_CONFIG_KEY]: canonicalJson(config) },
  };
}

function parse(text = ''): Partial<CellConfig> | undefined {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
