import * as Type from 'typebox';
import { sameJson } from '../api/canonical.ts';
import { CELL_CONFIG_KEY, type CellConfig, type CellSettings, cellSettings } from '../api/cell-config.ts';
import { type Config, ConfigSchema } from '../api/config/config.ts';
import { CELL_NAMESPACE, Label } from '../api/keys.ts';
import type { ConfigMap } from '../api/objects.ts';
import { configMaps } from '../api/resources.ts';
import { validator } from '../api/validator.ts';
import type { KubeClient } from '../kube/client.ts';
import { Informer } from '../runtime/informer.ts';
import type { Scope } from '../runtime/scope.ts';

const { cell, featureFlags, trustedSources, delivery } = ConfigSchema.properties;
const check = validator(
  Type.Object({
    epoch: Type.Integer(),
    settings: Type.Object({ cell, featureFlags, trustedSources, delivery }),
  }),
  { useDefaults: true },
);

/** Keys that this version does not know pass, so that a cell can lag its project. */
export function readCellConfig({
  data,
}: ConfigMap): { config: CellConfig; error?: undefined } | { config?: undefined; error: string } {
  let parsed: { epoch: number; settings: Config };
  try {
    parsed = JSON.parse(data?.[CELL_CONFIG_KEY] ?? '');
  } catch {
    return { error: `${CELL_CONFIG_KEY} is absent or not JSON` };
  }
  const faults = check(parsed).faults?.filter(({ type }) => type !== 'Forbidden') ?? [];
  if (faults.length > 0)
    return { error: faults.map(({ field, message }) => `${field}: ${message}`).join('; ') };
  return { config: { epoch: parsed.epoch, settings: cellSettings(parsed.settings) } };
}

/** Follows the settings that projects publish into this cell. */
export class Discovery {
  readonly #scope: Scope;
  readonly #cache: Informer<ConfigMap>;
  /** The newest good config of each project, by the name of its ConfigMap. It outlives that ConfigMap. */
  readonly #accepted = new Map<string, CellConfig>();
  readonly #listeners = new Set<() => void>();
  #settings: CellSettings | undefined;

  constructor(client: KubeClient, scope: Scope) {
    this.#scope = scope;
    this.#cache = new Informer(client, configMaps, scope, {
      namespace: CELL_NAMESPACE,
      labelSelector: Label.cellConfig,
    });
    this.#cache.onChange((_, { current }) => {
      if (current) this.#accept(current);
      if (this.#cache.synced) this.#choose();
    });
  }

  /** Undefined until there are any. */
  get settings(): CellSettings | undefined {
    return this.#settings;
  }

  /** `fallback` holds until a project publishes settings. */
  async start(fallback: CellSettings | undefined): Promise<void> {
    await this.#cache.start();
    this.#choose(fallback);
  }

  /** Resolves at the next change of `settings`, or when the signal aborts. */
  changed(signal: AbortSignal): Promise<void> {
    return new Promise((resolve) => {
      const done = (): void => {
        this.#listeners.delete(done);
        signal.removeEventListener('abort', done);
        resolve();
      };
      this.#listeners.add(done);
      signal.addEventListener('abort', done);
      if (signal.aborted) done();
    });
  }

  #accept(published: ConfigMap): void {
    const { name } = published.metadata;
    const { config, error } = readCellConfig(published);
    if (!config) this.#scope.log.error({ configMap: name, error }, 'ignoring a bad cell config');
    else if (config.epoch < (this.#accepted.get(name)?.epoch ?? config.epoch))
      this.#scope.log.warn({ configMap: name, epoch: config.epoch }, 'ignoring an older cell config');
    else this.#accepted.set(name, config);
  }

  /** The project that came first decides, so that a newcomer cannot change a cell under the others. */
  #choose(fallback = this.#settings): void {
    const seniority = ({ metadata }: ConfigMap): string => `${metadata.creationTimestamp}/${metadata.name}`;
    const [oldest] = [...this.#cache.values()]
      .sort((a, b) => (seniority(a) < seniority(b) ? -1 : 1))
      .flatMap(({ metadata }) => this.#accepted.get(metadata.name) ?? []);
    const settings = oldest?.settings ?? fallback;
    if (sameJson(settings, this.#settings)) return;
    this.#settings = settings;
    for (const listener of this.#listeners) listener();
  }
}
