import type { SourceId, SourceKind } from '../api/sources.ts';
import type { Claim, Companion, SourceReader } from './ports.ts';
import { type Present, type Reading, takeReading } from './reading.ts';

/** A source that some consumer names, whether or not it exists. Back ends see it as a `Companion`. */
export class TrackedSource implements Companion {
  readonly kind: SourceKind;
  readonly namespace: string;
  readonly name: string;
  readonly consumers = new Set<string>();
  readonly claims = new Map<string, Claim>();
  readonly #limitBytes: number;
  #reading: Reading | undefined;
  #busy = false;
  #lastRead: Promise<void> = Promise.resolve();
  #nextRead: Promise<void> | undefined;

  constructor({ kind, namespace, name }: SourceId, limitBytes: number) {
    this.kind = kind;
    this.namespace = namespace;
    this.name = name;
    this.#limitBytes = limitBytes;
  }

  get reading(): Reading | undefined {
    return this.#reading;
  }

  /** Whether a read is under way. */
  get busy(): boolean {
    return this.#busy;
  }

  get latest(): Present | undefined {
    const reading = this.#reading;
    return reading?.state === 'present' && !reading.ban && reading.size <= this.#limitBytes
      ? reading
      : undefined;
  }

  get withdrawn(): boolean {
    return (
      this.#reading?.state === 'absent' ||
      (this.#reading?.state === 'present' && this.#reading.ban !== undefined)
    );
  }

  /**
   * Resolves after a read that began after this call. Reads never overlap, so readings never go back
   * in time, and callers that arrive during one read share the next.
   */
  read(
    reader: SourceReader,
    onRead: (previous: Reading | undefined, reading: Reading) => void,
  ): Promise<void> {
    this.#nextRead ??= this.#lastRead.then(async () => {
      this.#lastRead = this.#nextRead?.catch(() => {}) ?? this.#lastRead;
      this.#nextRead = undefined;
      const previous = this.#reading;
      this.#busy = true;
      this.#reading = await takeReading(reader, {
        kind: this.kind,
        namespace: this.namespace,
        name: this.name,
      });
      this.#busy = false;
      onRead(previous, this.#reading);
    });
    return this.#nextRead;
  }
}
