import type { Config } from '../../api/config/config.ts';

export interface RollRequest {
  /** The hash of the data to roll onto. Another hash starts the debounce again. */
  readonly hash: string;
  /** Whether that data is in its cells. */
  readonly landed: boolean;
  /** Whether the workload has ready instances. One that has none disturbs nobody, and takes no slot. */
  readonly serving: boolean;
  /** Called when it is worth asking again. */
  wake(): void;
}

/** Data that never holds still is rolled onto after this many debounce periods. */
const MAX_DEBOUNCES = 15;

/** Debounces rolls and caps how many run at once. Its slots follow what controllers see, so they survive a change of leader. */
export class RollPacer {
  readonly #settings: Config['rotation'];
  readonly #debouncing = new Map<
    string,
    { hash: string; since: number; firstAt: number; timer?: NodeJS.Timeout }
  >();
  readonly #queued = new Map<string, () => void>();
  /** Rolls under way. One that has no timer has stalled for too long, and takes no slot. */
  readonly #rolling = new Map<string, NodeJS.Timeout | undefined>();
  #slotsTaken = 0;

  constructor(settings: Config['rotation']) {
    this.#settings = settings;
  }

  /** True means that the caller must roll now. */
  mayRoll(id: string, { hash, landed, serving, wake }: RollRequest): boolean {
    const now = Date.now();
    const debounceMs = this.#settings.debounceSeconds * 1000;
    const pending = this.#debouncing.get(id) ?? { hash, since: now, firstAt: now };
    if (pending.hash !== hash) Object.assign(pending, { hash, since: now });
    this.#debouncing.set(id, pending);
    clearTimeout(pending.timer);
    const waitMs = Math.min(pending.since + debounceMs, pending.firstAt + debounceMs * MAX_DEBOUNCES) - now;
    if (waitMs > 0) pending.timer = setTimeout(wake, waitMs).unref();
    if (waitMs > 0 || !landed) {
      this.#leaveQueue(id);
      return false;
    }
    if (serving && !this.#rolling.get(id) && this.#slotsTaken >= this.#settings.maxConcurrentRolls) {
      this.#queued.set(id, wake);
      return false;
    }
    this.#free(id);
    this.#occupy(id, serving);
    this.#leaveQueue(id);
    return true;
  }

  /** Says whether a roll that refgate began is still under way. */
  track(id: string, rolling: boolean, serving = false): void {
    if (rolling && !this.#rolling.has(id)) this.#occupy(id, serving);
    if (!rolling && this.#free(id)) this.#wakeQueued();
  }

  /** The workload needs no roll, or has had it. */
  cancel(id: string): void {
    clearTimeout(this.#debouncing.get(id)?.timer);
    this.#debouncing.delete(id);
    this.#leaveQueue(id);
  }

  forget(id: string): void {
    this.cancel(id);
    this.track(id, false);
  }

  #occupy(id: string, takesSlot: boolean): void {
    const stall = (): void => {
      this.#free(id);
      this.#rolling.set(id, undefined);
      this.#wakeQueued();
    };
    this.#rolling.set(
      id,
      takesSlot ? setTimeout(stall, this.#settings.rollTimeoutSeconds * 1000).unref() : undefined,
    );
    if (takesSlot) this.#slotsTaken++;
  }

  /** True if that freed a slot. */
  #free(id: string): boolean {
    const timer = this.#rolling.get(id);
    this.#rolling.delete(id);
    clearTimeout(timer);
    if (timer) this.#slotsTaken--;
    return timer !== undefined;
  }

  #leaveQueue(id: string): void {
    if (this.#queued.delete(id)) this.#wakeQueued();
  }

  #wakeQueued(): void {
    let free = this.#settings.maxConcurrentRolls - this.#slotsTaken;
    for (const wake of this.#queued.values()) {
      if (free-- <= 0) return;
      wake();
    }
  }
}
