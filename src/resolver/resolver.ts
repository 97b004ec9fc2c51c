import { sameJson } from '../api/canonical.ts';
import type { TrustedSources } from '../api/config/admission.ts';
import { DEFAULT_LIMITS } from '../api/config/delivery.ts';
import { type SourceId, type SourceName, sourceKey, tokenOf } from '../api/sources.ts';
import type { Reference } from '../references/collect.ts';
import { isTrusted } from '../references/trusted.ts';
import type { DeliveryBackend, Destination, SourceReader } from './ports.ts';
import { type Reading, sameReading } from './reading.ts';
import { judge, type Limits, type Resolution } from './resolution.ts';
import { TrackedSource } from './tracked-source.ts';

/** A workload, as far as the resolver cares. */
export interface Consumer {
  /** Unique in the project. Companions list it in their `referenced-by` annotation. */
  readonly id: string;
  readonly namespace: string;
  readonly references: readonly Reference[];
  /** Without one, the sources are read but go nowhere. */
  readonly destination?: Destination;
  /** Sources that only its earlier revisions use. They are kept current, but never awaited. */
  readonly retained?: readonly SourceName[];
  /** By token: the oldest version of each source on which it may start. */
  readonly versions?: Readonly<Record<string, string>>;
}

export interface ResolverOptions {
  readonly reader: SourceReader;
  readonly backend: DeliveryBackend;
  /** Zero or less means the default. */
  readonly limits?: Partial<Limits>;
  readonly trustedSources?: Readonly<TrustedSources>;
}

export interface SourceChange {
  readonly source: SourceId;
  readonly reading: Reading;
  readonly consumers: ReadonlySet<string>;
}

interface Entry {
  readonly consumer: Consumer;
  /** By token. */
  readonly sources: ReadonlyMap<string, TrackedSource>;
}

/**
 * Turns references into companions: it reads each source once for all its consumers, checks it, counts
 * the claims on it and tells the back end. It holds no timer or connection; call `refresh` when a source changes.
 */
export class Resolver {
  readonly #options: ResolverOptions;
  readonly #limits: Limits;
  readonly #entries = new Map<string, Entry>();
  readonly #sources = new Map<string, TrackedSource>();
  readonly #listeners: ((change: SourceChange) => void)[] = [];

  constructor(options: ResolverOptions) {
    const limit = (name: keyof Limits): number =>
      Math.max(options.limits?.[name] ?? 0, 0) || DEFAULT_LIMITS[name];
    this.#options = options;
    this.#limits = {
      perObjectLimitBytes: limit('perObjectLimitBytes'),
      aggregateLimitBytes: limit('aggregateLimitBytes'),
    };
  }

  /** Hears whenever a read finds something new. */
  onChange(listener: (change: SourceChange) => void): void {
    this.#listeners.push(listener);
  }

  /** Replaces a consumer's claims without reading anything. Claims alone keep existing companions alive. */
  claim(consumer: Consumer): void {
    this.#enter(consumer);
  }

  /**
   * Claims, reads and delivers. Pass `fresh: false` to reuse earlier readings, which is safe only while
   * `refresh` hears of every change and the consumer's template is the one that was last resolved.
   */
  async resolve(consumer: Consumer, { fresh = true }: { fresh?: boolean } = {}): Promise<Resolution> {
    const entry = this.#enter(consumer);
    const due = [...entry.sources.values()].filter((source) => fresh || !source.reading);
    await Promise.all(due.map((source) => this.#read(source)));
    return this.#judge(entry);
  }

  /** Reads a source again, if any consumer names it. */
  async refresh(id: SourceId): Promise<Reading | undefined> {
    const source = this.#sources.get(sourceKey(id));
    if (source) await this.#read(source);
    return source?.reading;
  }

  /** Drops a consumer's claims. A companion goes with its last claim. */
  release(id: string): void {
    for (const source of this.#entries.get(id)?.sources.values() ?? []) this.#leave(source, id);
    this.#entries.delete(id);
  }

  /** How the reading of a source stands, if any consumer names it. */
  tracked(id: SourceId): Pick<TrackedSource, 'reading' | 'busy'> | undefined {
    return this.#sources.get(sourceKey(id));
  }

  allTracked(): Iterable<SourceId> {
    return this.#sources.values();
  }

  #enter(given: Consumer): Entry {
    const { id, namespace } = given;
    const wanted = (source: SourceName): boolean =>
      !isTrusted(source, namespace, this.#options.trustedSources ?? []);
    const consumer = {
      ...given,
      references: given.references.filter(wanted),
      retained: given.retained?.filter(wanted),
    };
    const sources = new Map<string, TrackedSource>();
    for (const { kind, name } of [...consumer.references, ...(consumer.retained ?? [])]) {
      const key = sourceKey({ kind, namespace, name });
      const source =
        this.#sources.get(key) ??
        new TrackedSource({ kind, namespace, name }, this.#limits.perObjectLimitBytes);
      this.#sources.set(key, source);
      source.consumers.add(id);
      sources.set(tokenOf(source), source);
    }
    for (const [token, source] of this.#entries.get(id)?.sources ?? []) {
      if (sources.get(token) !== source) this.#leave(source, id);
    }
    const entry = { consumer, sources };
    this.#entries.set(id, entry);
    this.#publish(this.#grant(entry));
    return entry;
  }

  #leave(source: TrackedSource, id: string): void {
    source.consumers.delete(id);
    if (source.consumers.size === 0) this.#sources.delete(sourceKey(source));
    if (source.claims.delete(id)) this.#publish([source]);
  }

  #read(source: TrackedSource): Promise<void> {
    return source.read(this.#options.reader, (previous, reading) => {
      if (sameReading(previous, reading) || source.consumers.size === 0) return;
      // A new size can push a consumer's other sources over its budget, or bring them back under.
      const changed = new Set(source.claims.size > 0 ? [source] : []);
      if (sizeOf(previous) !== sizeOf(reading)) {
        for (const id of source.consumers)
          for (const other of this.#grant(this.#entries.get(id) as Entry)) changed.add(other);
      }
      this.#publish(changed);
      for (const listener of this.#listeners) listener({ source, reading, consumers: source.consumers });
    });
  }

  #judge({ consumer, sources }: Entry): Resolution {
    const copied = this.#options.backend.copies && consumer.destination !== undefined;
    return judge(
      consumer.references,
      (reference) => sources.get(tokenOf(reference))?.reading,
      copied ? this.#limits : undefined,
    );
  }

  /** Brings a consumer's claims in line with the readings, and returns the sources whose claim changed. */
  #grant(entry: Entry): TrackedSource[] {
    const { id, destination, versions } = entry.consumer;
    const refused = this.#judge(entry).outcomes.filter(({ source }) => !source);
    const refusedTokens = new Set(refused.map(({ reference }) => tokenOf(reference)));
    const changed: TrackedSource[] = [];
    for (const [token, source] of entry.sources) {
      const claim = destination && {
        destination,
        granted: !refusedTokens.has(token),
        minVersion: versions?.[token],
      };
      if (sameJson(source.claims.get(id), claim)) continue;
      if (claim) source.claims.set(id, claim);
      else source.claims.delete(id);
      changed.push(source);
    }
    return changed;
  }

  #publish(sources: Iterable<TrackedSource>): void {
    for (const source of sources) this.#options.backend.sync(source);
  }
}

/** Undefined for a reading that cannot be copied. */
function sizeOf(reading: Reading | undefined): number | undefined {
  return reading?.state === 'present' && !reading.ban ? reading.size : undefined;
}
