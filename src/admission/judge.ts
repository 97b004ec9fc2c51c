import { type Config, ownUsernames } from '../api/config/config.ts';
import type { Fault } from '../api/faults.ts';
import { Annotation, Label } from '../api/keys.ts';
import { valueAt } from '../api/objects.ts';
import { parseSelector } from '../api/selectors.ts';
import { messageOf } from '../kube/errors.ts';
import type { WorkloadKind } from '../references/kinds.ts';
import { subjectAuthor } from './access/author.ts';
import { reviewAccess, unanswered } from './access/faults.ts';
import { addedCities } from './destinations.ts';
import { systemUsernames } from './exemptions.ts';
import type { ProjectCluster } from './project.ts';
import type { AdmissionRequest, Verdict } from './review.ts';
import { type Inspection, inspect } from './rules/validate.ts';
import { needsReview, resolverAnnotationFaults } from './updates.ts';

/** One write, with what is known of the call that brought it. */
export interface Case {
  request: AdmissionRequest;
  kind: WorkloadKind;
  /** False where faults only warn. */
  enforced: boolean;
  /** By `performance.now()`. */
  deadline: number;
  /** The cluster to ask. Throws `Unidentified` if there is none for this request. */
  cluster(): ProjectCluster | Promise<ProjectCluster>;
}

/** The caller or the project is not known, so no cluster may be asked. The message goes to the caller. */
export class Unidentified extends Error {
  override readonly name = 'Unidentified';
}

/** Leaves the calls that time out a moment to say so themselves. */
const BACKSTOP_MS = 100;

/** Decides writes. It has no side effects, and keeps nothing but a count of its load. */
export class Judge {
  readonly #config: Config;
  readonly #own: ReadonlySet<string>;
  readonly #system: ReadonlySet<string>;
  readonly #trusted: ReadonlySet<string>;
  #load = 0;

  constructor(config: Config) {
    this.#config = config;
    this.#own = new Set(ownUsernames(config));
    this.#system = new Set(systemUsernames(config));
    this.#trusted = new Set(config.trustedUsers);
  }

  async decide(write: Case): Promise<Verdict> {
    const { request, kind } = write;
    const { object, oldObject, namespace = '', userInfo } = request;
    if ((kind.shape === 'pod' ? this.#system : this.#own).has(userInfo.username))
      return { basis: 'exempt', faults: [] };

    const old = request.operation === 'UPDATE' ? oldObject : undefined;
    const inspection = inspect(kind, object, namespace, this.#config);
    const verdict: Verdict =
      !old || needsReview(kind, object, old)
        ? await this.#review(write, inspection, old)
        : { basis: 'unchanged', faults: this.#newFaults(write, inspection.faults, old) };

    const guarded = kind.kind === 'WorkloadDeployment' && !userInfo.groups?.includes('system:masters');
    const reserved = guarded ? resolverAnnotationFaults(object, old) : [];
    return reserved.length > 0 ? { basis: 'reserved', faults: [...reserved, ...verdict.faults] } : verdict;
  }

  /** Rules may have tightened since an object was stored. That must not block its scaling or its deletion. */
  #newFaults({ kind, request }: Case, faults: Fault[], old: unknown): Fault[] {
    if (faults.length === 0) return faults;
    const keyOf = ({ field, message }: Fault): string => `${field} ${message}`;
    const before = new Set(inspect(kind, old, request.namespace ?? '', this.#config).faults.map(keyOf));
    return faults.filter((fault) => !before.has(keyOf(fault)));
  }

  async #review(write: Case, inspection: Inspection, old: unknown): Promise<Verdict> {
    const { faults, references, typed } = inspection;
    const refuse = (basis: Verdict['basis'], type: Fault['type'], message: string): Verdict => ({
      basis,
      faults: [...faults, { type, field: '', message }],
    });
    const weight = references.length + (typed?.spec.template.spec.networkInterfaces?.length ?? 0);
    if (weight > 0 && this.#load >= this.#config.webhookServer.maxPendingReviews) {
      return refuse(
        'overloaded',
        'InternalError',
        'refgate has too many reviews in progress; this is temporary, try again',
      );
    }
    let timer: NodeJS.Timeout | undefined;
    this.#load += weight;
    try {
      return await new Promise<Verdict>((resolve, reject) => {
        timer = setTimeout(
          () => reject(new Error('the API server did not answer in time')),
          write.deadline - performance.now() + BACKSTOP_MS,
        );
        this.#ask(write, inspection, old).then(resolve, reject);
      });
    } catch (error) {
      if (error instanceof Unidentified) return refuse('unidentified', 'Forbidden', messageOf(error));
      return { basis: 'checked', faults: [...faults, unanswered('spec', 'this request', error)] };
    } finally {
      this.#load -= weight;
      clearTimeout(timer);
    }
  }

  async #ask(write: Case, inspection: Inspection, old: unknown): Promise<Verdict> {
    const { request, kind, deadline } = write;
    const { object, namespace = '', userInfo } = request;
    const cluster = await write.cluster();
    const { client, hints, destinations } = cluster;
    const timeLeft = (): number => Math.max(deadline - performance.now(), 1);
    const author = subjectAuthor(client, userInfo, timeLeft);
    const trusted = this.#trusted.has(userInfo.username);
    const [access, cities, delivery] = await Promise.all([
      trusted
        ? []
        : reviewAccess(kind, object, inspection, {
            config: this.#config,
            client,
            author,
            namespace,
            hints,
            timeLeft,
          }),
      destinations.cityFaults(addedCities(inspection.typed, old), namespace),
      this.#deliveryFindings(write, cluster),
    ]);
    const isPlacement = ({ field }: Fault): boolean => field.startsWith('spec.placements');
    const { faults } = inspection;
    return {
      basis: trusted ? 'exempt' : 'checked',
      faults: [
        faults.filter((fault) => !isPlacement(fault)),
        access,
        faults.filter(isPlacement),
        cities,
        delivery?.faults ?? [],
      ].flat(),
      warnings: delivery?.warnings,
    };
  }

  async #deliveryFindings(
    { request, kind, enforced }: Case,
    { destinations }: ProjectCluster,
  ): Promise<Omit<Verdict, 'basis'> | undefined> {
    const text = valueAt(request.object, ['metadata', 'annotations', Annotation.cells]);
    if (typeof text !== 'string' || kind.delivery !== 'data' || this.#config.delivery.backend === 'karmada')
      return undefined;
    if (!enforced)
      return {
        faults: [],
        warnings: [`${Annotation.cells} delivers nothing until this namespace's ${Label.mode} is enforce`],
      };
    const { selector } = parseSelector(text);
    return selector && destinations.selectorFindings(selector, request.namespace ?? '');
  }
}
