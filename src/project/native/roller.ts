import { sameJson } from '../../api/canonical.ts';
import { Annotation } from '../../api/keys.ts';
import type { Deployment, KubeObject } from '../../api/objects.ts';
import { type ObservedInput, observedInputRecord } from '../../api/records.ts';
import { isRolledOut, rolloutOf } from '../../readiness/input.ts';
import type { Resolution } from '../../resolver/resolution.ts';
import { type Happening, recordEvent } from '../../runtime/events.ts';
import type { Writer } from '../../runtime/writer.ts';
import type { Collaborators } from '../collaborators.ts';
import { compareInput, inputOf } from '../rotation/input.ts';

interface Memory {
  readonly uid: string | undefined;
  /** What we last recorded. It outranks the annotation, which a rollback or a GitOps tool can set back. */
  observed: ObservedInput | undefined;
  restored?: boolean;
  reported?: boolean;
}

const FIELD_MANAGER = { fieldManager: 'refgate-rotation' };

/** Rolls a Deployment, StatefulSet or DaemonSet through its template annotation when consumed data changes. */
export class Roller {
  readonly #with: Collaborators;
  readonly #writer: Writer<KubeObject>;
  readonly #memories = new Map<string, Memory>();

  constructor(collaborators: Collaborators, writer: Writer<KubeObject>) {
    this.#with = collaborators;
    this.#writer = writer;
  }

  /** `landed` says whether the latest data is in the workload's cells. */
  async follow(
    id: string,
    object: KubeObject,
    resolution: Resolution,
    { landed, wake }: { landed(): boolean; wake(): void },
  ): Promise<void> {
    const { hashKeys, pacer } = this.#with;
    const stored = observedInputRecord.read(object);
    const memory = this.#recall(id, object, stored);
    const input = inputOf(await hashKeys.current(), object, resolution);
    const { stamped } = memory.observed ?? {};
    const carried = (object as Deployment).spec?.template.metadata?.annotations?.[Annotation.configHash];
    const serving = (rolloutOf(object)?.ready ?? 0) > 0;
    pacer.track(id, stamped !== undefined && stamped === carried && !isRolledOut(object), serving);

    const comparison = compareInput(memory.observed, input);
    if (comparison.changed) {
      const { hash } = input.observed;
      if (!pacer.mayRoll(id, { hash, landed: landed(), serving, wake })) return;
      await this.#record(
        object,
        memory,
        { ...input.observed, stamped: hash },
        { template: { metadata: { annotations: { [Annotation.configHash]: hash } } } },
      );
      await this.#report(object, {
        type: 'Normal',
        reason: 'Rolled',
        message: 'data that it consumes has changed',
      });
      return;
    }
    pacer.cancel(id);
    const reverted = !sameJson(stored, memory.observed);
    // The record is put back once, since that rolls nothing. A tool that keeps removing it is not fought.
    if (
      comparison.observed &&
      (!sameJson(comparison.observed, memory.observed) || (reverted && !memory.restored))
    ) {
      await this.#record(object, memory, comparison.observed);
      memory.restored = reverted;
    } else if ((reverted || (stamped !== undefined && stamped !== carried)) && !memory.reported) {
      memory.reported = true;
      const message = `something reverted ${reverted ? Annotation.observedInput : Annotation.configHash}; have your GitOps tool ignore the field manager ${FIELD_MANAGER.fieldManager}`;
      await this.#report(object, { type: 'Warning', reason: 'RollReverted', message });
    }
  }

  /** For a workload that has opted out. Its template keeps the hash, whose removal would roll it. */
  async unfollow(id: string, object: KubeObject | undefined): Promise<void> {
    this.#with.pacer.forget(id);
    this.#memories.delete(id);
    if (object) await this.#writer.setAnnotations(object, { [observedInputRecord.key]: undefined });
  }

  #recall(id: string, { metadata: { uid } }: KubeObject, stored: ObservedInput | undefined): Memory {
    const known = this.#memories.get(id);
    if (known && known.uid === uid) return known;
    // A record that was copied from another object says nothing of this one's Pods.
    const memory = { uid, observed: stored?.uid === uid ? stored : undefined };
    this.#memories.set(id, memory);
    return memory;
  }

  async #record(object: KubeObject, memory: Memory, observed: ObservedInput, spec?: object): Promise<void> {
    const metadata = { annotations: { [observedInputRecord.key]: observedInputRecord.format(observed) } };
    await this.#writer.patch(object, { metadata, spec }, FIELD_MANAGER);
    Object.assign(memory, { observed, restored: false, reported: memory.reported && !spec });
  }

  #report(object: KubeObject, happening: Happening): Promise<void> {
    return recordEvent(this.#with.view.client, this.#with.view.scope, object, happening);
  }
}
