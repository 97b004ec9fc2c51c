// What one write needs to ask of its cluster, and the asking.
import type { Config } from '../api/config/config.ts';
import type { Fault } from '../api/faults.ts';
import { Annotation, Label } from '../api/keys.ts';
import { valueAt } from '../api/objects.ts';
import { type LabelSelector, parseSelector } from '../api/selectors.ts';
import type { WorkloadKind } from '../references/kinds.ts';
import { subjectAuthor } from './access/author.ts';
import { reviewAccess, unanswered } from './access/faults.ts';
import { addedCities, type CityUse } from './destinations.ts';
import type { ProjectCluster } from './project.ts';
import type { AdmissionRequest, Findings } from './review.ts';
import type { Inspection } from './rules/validate.ts';

/** One write, with what is known of the call that brought it. */
export interface Write {
  request: AdmissionRequest;
  kind: WorkloadKind;
  /** False where faults only warn. */
  enforced: boolean;
  /** When the answer is due, by `performance.now()`. */
  deadline: number;
}

/** Leaves the calls that time out a moment to say so themselves. */
const BACKSTOP_MS = 100;

export class Inquiry {
  readonly #write: Write;
  readonly #inspection: Inspection;
  readonly #config: Config;
  readonly #rights: number;
  readonly #cities: CityUse[];
  readonly #cells: LabelSelector | undefined;

  /** A `trusted` author's rights are not asked after. */
  constructor(write: Write, inspection: Inspection, config: Config, trusted: boolean) {
    const { kind, request } = write;
    const { references, typed } = inspection;
    const networks = typed?.spec.template.spec.networkInterfaces?.length ?? 0;
    const borrows = kind.borrowPath && valueAt(request.object, kind.borrowPath) ? 1 : 0;
    const delivers = kind.delivery === 'data' && config.delivery.backend !== 'karmada';
    const cells = delivers && valueAt(request.object, ['metadata', 'annotations', Annotation.cells]);
    this.#write = write;
    this.#inspection = inspection;
    this.#config = config;
    this.#rights = trusted ? 0 : references.length + networks + borrows;
    this.#cities = addedCities(typed, request.oldObject);
    this.#cells = typeof cells === 'string' ? parseSelector(cells).selector : undefined;
  }

  /** About how many calls it may take. Zero means that there is nothing to ask. */
  get weight(): number {
    return this.#rights + (this.#cities.length > 0 ? 1 : 0) + (this.#cells ? 1 : 0);
  }

  /** All the write's faults, the inspection's included. Settles by the deadline, with a fault if it must. */
  ask(cluster: ProjectCluster): Promise<Findings> {
    let timer: NodeJS.Timeout | undefined;
    return new Promise<Findings>((resolve, reject) => {
      const giveUp = (): void => {
        const late = unanswered('spec', 'this request', 'the API server did not answer in time');
        resolve({ faults: [...this.#inspection.faults, late] });
      };
      timer = setTimeout(giveUp, this.#timeLeft() + BACKSTOP_MS);
      this.#gather(cluster).then(resolve, reject);
    }).finally(() => clearTimeout(timer));
  }

  readonly #timeLeft = (): number => Math.max(this.#write.deadline - performance.now(), 1);

  async #gather({ client, hints, destinations }: ProjectCluster): Promise<Findings> {
    const { request, kind, enforced } = this.#write;
    const { object, namespace = '', userInfo } = request;
    const timeLeft = this.#timeLeft;
    const author = subjectAuthor(client, userInfo, timeLeft);
    const context = { config: this.#config, client, author, namespace, hints, timeLeft };
    const [access, cities, delivery] = await Promise.all([
      this.#rights > 0 ? reviewAccess(kind, object, this.#inspection, context) : [],
      destinations.cityFaults(this.#cities, namespace),
      this.#cells && (enforced ? destinations.selectorFindings(this.#cells, namespace) : undelivered()),
    ]);
    const faults = this.#inspection.faults.concat(access, cities, delivery?.faults ?? []);
    return { faults: faults.sort(placementsLast), warnings: delivery?.warnings };
  }
}

function undelivered(): Findings {
  return {
    faults: [],
    warnings: [`${Annotation.cells} delivers nothing until this namespace's ${Label.mode} is enforce`],
  };
}

function placementsLast(left: Fault, right: Fault): number {
  return Number(left.field.startsWith('spec.placements')) - Number(right.field.startsWith('spec.placements'));
}
