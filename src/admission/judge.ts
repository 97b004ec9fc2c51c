import { type Config, ownUsernames } from '../api/config/config.ts';
import type { Fault } from '../api/faults.ts';
import { unanswered } from './access/faults.ts';
import { systemUsernames } from './exemptions.ts';
import { Inquiry, type Write } from './inquiry.ts';
import { type ProjectCluster, Unidentified } from './project.ts';
import type { Verdict } from './review.ts';
import { type Inspection, inspect } from './rules/validate.ts';
import { needsReview, resolverAnnotationFaults } from './updates.ts';

type FindCluster = () => ProjectCluster | Promise<ProjectCluster>;

const OVERLOADED: Fault = {
  type: 'InternalError',
  field: 'spec',
  message:
    'could not be checked, because refgate has too many reviews in progress; this is temporary, try again',
};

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

  async decide(write: Write, findCluster: FindCluster): Promise<Verdict> {
    const { request, kind } = write;
    const { object, oldObject, namespace = '', userInfo } = request;
    const exempt = kind.shape === 'pod' ? this.#system : this.#own;
    if (exempt.has(userInfo.username)) return { basis: 'exempt', faults: [] };

    const inspection = inspect(kind, object, namespace, this.#config);
    const verdict: Verdict =
      !oldObject || needsReview(kind, object, oldObject)
        ? await this.#review(write, inspection, findCluster)
        : { basis: 'unchanged', faults: this.#newFaults(write, inspection.faults) };

    const guarded = kind.kind === 'WorkloadDeployment' && !userInfo.groups?.includes('system:masters');
    const reserved = guarded ? resolverAnnotationFaults(object, oldObject) : [];
    return reserved.length > 0 ? { basis: 'reserved', faults: [...reserved, ...verdict.faults] } : verdict;
  }

  /** Rules may have tightened since an object was stored. That must not block its scaling or its deletion. */
  #newFaults({ kind, request: { oldObject, namespace = '' } }: Write, faults: Fault[]): Fault[] {
    if (faults.length === 0) return faults;
    const keyOf = ({ field, message }: Fault): string => `${field} ${message}`;
    const before = new Set(inspect(kind, oldObject, namespace, this.#config).faults.map(keyOf));
    return faults.filter((fault) => !before.has(keyOf(fault)));
  }

  async #review(write: Write, inspection: Inspection, findCluster: FindCluster): Promise<Verdict> {
    const { faults } = inspection;
    let cluster: ProjectCluster;
    try {
      cluster = await findCluster();
    } catch (error) {
      const fault: Fault =
        error instanceof Unidentified
          ? { type: 'Forbidden', field: 'spec', message: `could not be checked, because ${error.message}` }
          : unanswered('spec', 'who calls', error);
      return { basis: 'unidentified', faults: [...faults, fault] };
    }

    const trusted = this.#trusted.has(write.request.userInfo.username);
    const basis = trusted ? 'exempt' : 'checked';
    const inquiry = new Inquiry(write, inspection, this.#config, trusted);
    const { weight } = inquiry;
    if (weight === 0) return { basis, faults };
    if (this.#load >= this.#config.webhookServer.maxPendingReviews)
      return { basis: 'overloaded', faults: [...faults, OVERLOADED] };
    this.#load += weight;
    try {
      return { basis, ...(await inquiry.ask(cluster)) };
    } finally {
      this.#load -= weight;
    }
  }
}
