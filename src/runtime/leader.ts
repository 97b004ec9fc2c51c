import type { Lease } from '../api/objects.ts';
import { leases } from '../api/resources.ts';
import { type Address, KubeClient } from '../kube/client.ts';
import type { Credentials } from '../kube/credentials.ts';
import { hasCode, messageOf } from '../kube/errors.ts';
import { runtimeMetrics } from './metrics.ts';
import { childScope, pause, type Scope } from './scope.ts';

export interface Election {
  credentials: Credentials;
  lease: Address;
  /** Unique among live replicas. A restarted replica that keeps its name resumes at once. */
  replica: string;
  leaseSeconds?: number;
}

/** A Lease's times have six decimals. */
export function microTime(time: Date): string {
  return time.toISOString().replace('Z', '000Z');
}

/**
 * Calls `lead` for each term in which this replica holds the lease, until the scope ends. The term's
 * scope ends before any other replica may take over, so clients tied to it stop writing in time.
 * If `lead` rejects, the term ends and the replica stands again.
 */
export async function campaign(
  election: Election,
  scope: Scope,
  lead: (term: Scope) => Promise<void>,
): Promise<void> {
  const { signal, log } = scope;
  const lease = election.lease.name;
  const holder = new LeaseHolder(election);
  const leading = runtimeMetrics(scope.registry).leader.labels({ lease });
  let lastFailure: string | undefined;
  const claim = async (): Promise<boolean | undefined> => {
    try {
      const held = await holder.claim();
      lastFailure = undefined;
      return held;
    } catch (error) {
      if (messageOf(error) !== lastFailure)
        log.warn({ lease, error: messageOf(error) }, 'cannot claim the lease');
      lastFailure = messageOf(error);
      return undefined;
    }
  };
  leading.set(0);
  while (!signal.aborted) {
    if (await claim()) {
      log.info({ lease }, 'leading');
      leading.set(1);
      const term = childScope(scope);
      const work = lead(term).catch((error) => {
        if (!term.signal.aborted) log.error({ lease, error: messageOf(error) }, 'the term failed');
        term.stop();
      });
      await keep(holder, claim, term);
      leading.set(0);
      await work;
      log.info({ lease }, 'no longer leading');
    }
    await pause(holder.leaseMs / 30, signal);
  }
  await holder.release();
}

async function keep(
  holder: LeaseHolder,
  claim: () => Promise<boolean | undefined>,
  term: Scope & { stop(): void },
): Promise<void> {
  let expiry = setTimeout(term.stop, holder.safeForMs);
  while (!term.signal.aborted) {
    await pause(holder.leaseMs / 6, term.signal);
    const held = !term.signal.aborted && (await claim());
    if (held === false) term.stop();
    if (held) {
      clearTimeout(expiry);
      expiry = setTimeout(term.stop, holder.safeForMs);
    }
  }
  clearTimeout(expiry);
}

class LeaseHolder {
  readonly leaseMs: number;
  readonly #election: Election;
  readonly #client: KubeClient;
  /** The Lease as last seen, and when it changed by our clock: other replicas' clocks are not trusted. */
  #seen: { lease?: Lease; at: number } = { at: 0 };
  #renewedAt = 0;

  constructor(election: Election) {
    this.#election = election;
    this.leaseMs = (election.leaseSeconds ?? 15) * 1000;
    this.#client = new KubeClient(election.credentials, { connections: 1, timeoutMs: this.leaseMs / 3 });
  }

  /** How much longer we may act. It ends a third of the lease before others may take over. */
  get safeForMs(): number {
    return this.#renewedAt + (this.leaseMs * 2) / 3 - performance.now();
  }

  /** Takes or renews the lease. False if another replica has it. */
  async claim(): Promise<boolean> {
    const { lease: address, replica } = this.#election;
    const lease = await this.#client.get(leases, address);
    const sentAt = performance.now();
    if (lease && lease.metadata.resourceVersion !== this.#seen.lease?.metadata.resourceVersion)
      this.#seen = { lease, at: sentAt };
    // A deleted Lease still protects its last holder, who does not know yet.
    const {
      holderIdentity,
      leaseDurationSeconds = 0,
      leaseTransitions = 0,
      acquireTime,
    } = this.#seen.lease?.spec ?? {};
    const ours = holderIdentity === replica;
    if (holderIdentity && !ours && sentAt - this.#seen.at < leaseDurationSeconds * 1000) return false;
    const now = microTime(new Date());
    const spec = {
      holderIdentity: replica,
      leaseDurationSeconds: this.leaseMs / 1000,
      acquireTime: ours ? acquireTime : now,
      renewTime: now,
      leaseTransitions: ours || !lease ? leaseTransitions : leaseTransitions + 1,
    };
    try {
      const written = await (lease
        ? this.#client.replace(leases, { ...lease, spec })
        : this.#client.create(leases, { metadata: address, spec }));
      this.#seen = { lease: written, at: sentAt };
      this.#renewedAt = sentAt;
      return true;
    } catch (error) {
      if (hasCode(error, 409)) return false;
      throw error;
    }
  }

  /** Lets a successor start at once. If this fails, the lease simply runs out. */
  async release(): Promise<void> {
    const { lease } = this.#seen;
    if (lease?.spec?.holderIdentity === this.#election.replica) {
      await this.#client
        .replace(leases, { ...lease, spec: { ...lease.spec, holderIdentity: '' } })
        .catch(() => {});
    }
    this.#client.close();
  }
}
