// Whether there is a cell where a workload asks to go.
import type { Cell } from '../api/cell.ts';
import type { Config } from '../api/config/config.ts';
import type { Fault } from '../api/faults.ts';
import { Annotation, Label } from '../api/keys.ts';
import { type KubeObject, valueAt } from '../api/objects.ts';
import { cells, karmadaClusters, namespaces } from '../api/resources.ts';
import { type LabelSelector, selects } from '../api/selectors.ts';
import type { KubeClient } from '../kube/client.ts';
import { Informer } from '../runtime/informer.ts';
import type { Scope } from '../runtime/scope.ts';
import { unanswered } from './access/faults.ts';
import type { Findings } from './review.ts';
import type { Inspection } from './rules/validate.ts';
import { quoted } from './text.ts';

/** A Cell, or a Karmada Cluster. */
type Destination = KubeObject & { spec?: Partial<Cell['spec']> };

export interface CityUse {
  city: string;
  field: string;
}

const MAX_LISTED = 20;

const cityOf = ({ metadata }: Destination): string | undefined => metadata.labels?.[Label.city];

/** The cities that a write adds. A city that has since been retired must not block other edits. */
export function addedCities(typed: Inspection['typed'], old: unknown): CityUse[] {
  if (!typed) return [];
  const placements = valueAt(old, ['spec', 'placements']);
  const before = new Set(
    Array.isArray(placements)
      ? placements.flatMap((placement) => placement?.cityCodes)
      : [valueAt(old, ['spec', 'cityCode'])],
  );
  const uses =
    'placements' in typed.spec
      ? typed.spec.placements.flatMap(({ cityCodes }, i) =>
          cityCodes.map((city, j) => ({ city, field: `spec.placements[${i}].cityCodes[${j}]` })),
        )
      : [{ city: typed.spec.cityCode, field: 'spec.cityCode' }];
  return uses.filter(({ city }) => city !== '' && !before.has(city));
}

/** The cells of one project. A cache may admit, but only a fresh read may deny. */
export class Destinations {
  readonly #config: Config;
  readonly #project: KubeClient;
  readonly #list: () => Promise<Destination[]>;
  readonly #cache: Informer<Destination> | undefined;

  /** With a scope, it watches the cells until that ends. */
  constructor(config: Config, project: KubeClient, { hub, scope }: { hub?: KubeClient; scope?: Scope }) {
    const { backend } = config.delivery;
    if (backend === 'karmada' && !hub) throw new Error('the karmada back end needs a client of the hub');
    const [client, collection] = backend === 'karmada' && hub ? [hub, karmadaClusters] : [project, cells];
    this.#config = config;
    this.#project = project;
    this.#list = () => client.list<Destination>(collection);
    if (scope && backend !== 'local') this.#cache = new Informer<Destination>(client, collection, scope);
    void this.#cache?.start();
  }

  async cityFaults(uses: readonly CityUse[], namespace: string): Promise<Fault[]> {
    const [first] = uses;
    if (!first) return [];
    let cities: ReadonlySet<string | undefined>;
    try {
      cities = await this.#cities(uses, namespace);
    } catch (error) {
      return [unanswered(first.field, 'which cities have a cell', error)];
    }
    const unknown = uses.filter(({ city }) => !cities.has(city));
    if (unknown.length === 0) return [];
    const choices = [...cities].filter(Boolean).sort().slice(0, MAX_LISTED);
    const remedy = choices.length > 0 ? `use ${choices.join(' or ')}` : 'ask an administrator to add one';
    return unknown.map(({ city, field }) => ({
      type: 'NotSupported',
      field,
      message: `city ${quoted(city)} has no cell that namespace ${quoted(namespace)} may use; ${remedy}`,
    }));
  }

  /** Selecting no cell is only a warning, because one may join later. Selecting only forbidden cells is a fault. */
  async selectorFindings(selector: LabelSelector, namespace: string): Promise<Findings> {
    const field = `metadata.annotations[${Annotation.cells}]`;
    const warn = (text: string): Findings => ({
      faults: [],
      warnings: [`${field}: ${text}`],
    });
    if (this.#config.delivery.backend === 'local')
      return warn('delivers nothing from this cluster, whose back end is local');
    const selected = (all: Iterable<Destination>): Destination[] =>
      [...all].filter(({ metadata }) => selects(selector, metadata.labels));
    const anyOpen = async (some: Destination[]): Promise<boolean> =>
      (await this.#openTo(namespace, some)).length > 0;
    try {
      if (await anyOpen(selected(this.#cache?.values() ?? []))) return { faults: [] };
      const fresh = selected(await this.#list());
      if (fresh.length === 0) return warn('selects no cell yet, so nothing is delivered');
      const message = `selects only cells that namespace ${quoted(namespace)} may not use; select others or ask an administrator`;
      return { faults: (await anyOpen(fresh)) ? [] : [{ type: 'Forbidden', field, message }] };
    } catch (error) {
      return { faults: [unanswered(field, 'which cells it selects', error)] };
    }
  }

  /** At least those of the wanted cities that have a cell, and all that have one if some do not. */
  async #cities(uses: readonly CityUse[], namespace: string): Promise<ReadonlySet<string | undefined>> {
    const wanted = new Set<string | undefined>(uses.map(({ city }) => city));
    const { delivery, cell } = this.#config;
    if (delivery.backend === 'local') return cell.city === undefined ? wanted : new Set([cell.city]);
    const cached = [...(this.#cache?.values() ?? [])].filter((destination) =>
      wanted.has(cityOf(destination)),
    );
    const known = new Set((await this.#openTo(namespace, cached)).map(cityOf));
    return known.size === wanted.size
      ? known
      : new Set((await this.#openTo(namespace, await this.#list())).map(cityOf));
  }

  async #openTo(name: string, destinations: Destination[]): Promise<Destination[]> {
    const present = destinations.filter(({ metadata }) => !metadata.deletionTimestamp);
    if (!present.some(({ spec }) => spec?.namespaceSelector)) return present;
    const namespace = await this.#project.get(namespaces, { name }, { metadataOnly: true });
    return present.filter(({ spec }) => selects(spec?.namespaceSelector, namespace?.metadata.labels));
  }
}
