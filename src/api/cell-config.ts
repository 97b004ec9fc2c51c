// What a project publishes into a cell: a ConfigMap in `CELL_NAMESPACE` with the label `Label.cellConfig`.
import type { Config } from './config/config.ts';

export const CELL_CONFIG_KEY = 'config.json';

/** The part of the config file that the cell role reads. */
export type CellSettings = Pick<Config, 'cell' | 'featureFlags' | 'trustedSources'> & {
  delivery: Pick<Config['delivery'], 'backend'>;
};

export interface CellConfig {
  /** Rises with every change. A cell ignores an epoch older than one that it has seen from that project. */
  epoch: number;
  settings: CellSettings;
}

/** Each project that shares a cell has its own ConfigMap there. */
export function cellConfigName(projectId: string): string {
  return `refgate-cell-${projectId}`;
}

export function cellSettings({ cell, featureFlags, trustedSources, delivery }: Config): CellSettings {
  return { cell, featureFlags, trustedSources, delivery: { backend: delivery.backend } };
}
