import { sameJson } from '../api/canonical.ts';
import type { KubeObject } from '../api/objects.ts';
import type { Collection, KubeClient, WriteOptions } from '../kube/client.ts';
import { hasCode } from '../kube/errors.ts';

/**
 * A controller's writes to the objects of one cache. Each is skipped if it would change nothing, fails with
 * 409 if the object has changed since it was read, and returns the object as it now is.
 */
export class Writer<T extends KubeObject & { status?: object }> {
  readonly #client: KubeClient;
  readonly #collection: Collection<T>;
  readonly #cache: { observe(object: T): void };

  constructor(client: KubeClient, collection: Collection<T>, cache: { observe(object: T): void }) {
    this.#client = client;
    this.#collection = collection;
    this.#cache = cache;
  }

  async addFinalizers(object: T, wanted: readonly string[]): Promise<T> {
    const { finalizers = [] } = object.metadata;
    const missing = wanted.filter((finalizer) => !finalizers.includes(finalizer));
    return missing.length === 0
      ? object
      : this.patch(object, { metadata: { finalizers: [...finalizers, ...missing] } });
  }

  /** An object that is already gone counts as released. */
  async removeFinalizers(object: T, unwanted: readonly string[]): Promise<T> {
    const finalizers = object.metadata.finalizers?.filter((finalizer) => !unwanted.includes(finalizer));
    if (finalizers?.length === object.metadata.finalizers?.length) return object;
    return this.patch(object, { metadata: { finalizers } }).catch((error) =>
      hasCode(error, 404) ? object : Promise.reject(error),
    );
  }

  /** Sets the given annotations, removes those that are undefined, and leaves the others. */
  async setAnnotations(object: T, wanted: Record<string, string | undefined>): Promise<T> {
    const changed = Object.entries(wanted).filter(
      ([key, value]) => object.metadata.annotations?.[key] !== value,
    );
    if (changed.length === 0) return object;
    return this.patch(object, {
      metadata: { annotations: Object.fromEntries(changed.map(([key, value]) => [key, value ?? null])) },
    });
  }

  /** Sets the given lists and scalars of the status, removes those that are undefined, and leaves the others. */
  async setStatus(object: T, wanted: NonNullable<T['status']>): Promise<T> {
    const actual: Record<string, unknown> = { ...object.status };
    const changed = Object.entries(wanted).filter(([field, value]) => !sameJson(actual[field], value));
    if (changed.length === 0) return object;
    return this.patch(
      object,
      { status: Object.fromEntries(changed.map(([field, value]) => [field, value ?? null])) },
      { subresource: 'status' },
    );
  }

  async patch(
    object: T,
    patch: { metadata?: object; spec?: object; status?: object },
    options?: WriteOptions,
  ): Promise<T> {
    const metadata = { ...patch.metadata, resourceVersion: object.metadata.resourceVersion };
    const written = await this.#client.patch(
      this.#collection,
      object.metadata,
      { ...patch, metadata },
      options,
    );
    this.#cache.observe(written);
    return written;
  }
}
