import type { LabelSelector } from '../api/selectors.ts';
import type { SourceId, SourceObject } from '../api/sources.ts';

export interface SourceReader {
  /**
   * Reads past any cache. Resolves with undefined only if the source is confirmed absent, because that
   * withdraws its companions. An error whose `code` is 401 or 403 means that we may not read it.
   * `metadata.resourceVersion` must be a decimal number that rises with each change.
   */
  read(source: SourceId): Promise<SourceObject | undefined>;
}

export interface DeliveryBackend {
  /** False if a source is its own companion. Size limits and export bans then do not apply. */
  readonly copies: boolean;
  /**
   * Hears of every change to what is wanted of one companion, and may hear of one state twice.
   * It must not block: a back end that does I/O queues the companion and retries on its own.
   */
  sync(companion: Companion): void;
}

/** Where a consumer runs: in every cell of a city, or in the cells with some labels. */
export type Destination = { readonly city: string } | { readonly cells: LabelSelector };

/** All that a companion carries. A Secret's values are base64, as in the API. */
export type Content = Pick<SourceObject, 'type' | 'data' | 'binaryData'>;

/** One consumer's need for one source. */
export interface Claim {
  readonly destination: Destination;
  /** False while the content may not be written for this consumer. An existing copy is still kept. */
  readonly granted: boolean;
  /** The consumer waits for a copy that is stamped with at least this version. */
  readonly minVersion?: string;
}

/** What is wanted of one source's copies. It is a live view, so a back end may hold on to it. */
export interface Companion extends SourceId {
  /** By consumer id. No copy belongs anywhere that no claim names. */
  readonly claims: ReadonlyMap<string, Claim>;
  /** What the copies should hold. While it is undefined, leave existing copies as they are. */
  readonly latest: { readonly content: Content; readonly version: string } | undefined;
  /** The source is gone or may no longer leave: remove every copy, claimed or not. */
  readonly withdrawn: boolean;
}
