import type { Credentials } from './credentials.ts';
import { ApiError, hasCode, parseAnswer, refusal } from './errors.ts';
import { type Call, Transport } from './transport.ts';

/** A collection of the API, whose objects have the type `T`. */
export interface Collection<T> {
  readonly apiVersion: string;
  readonly kind: string;
  readonly plural: string;
  readonly type?: T;
}

/** Where an object is. An object's own `metadata` will do. */
export interface Address {
  readonly namespace?: string;
  readonly name: string;
}

export interface Stored {
  metadata: Address & { readonly uid?: string; readonly resourceVersion?: string };
}

export interface Selection {
  /** Absent means every namespace. */
  namespace?: string;
  labelSelector?: string;
  fieldSelector?: string;
  /** Fetches nothing but each object's `metadata`. */
  metadataOnly?: boolean;
}

export interface WriteOptions {
  subresource?: string;
  fieldManager?: string;
  dryRun?: boolean;
}

export interface Page<T> {
  items: T[];
  metadata: { resourceVersion: string; continue?: string };
}

export interface WatchEvent<T> {
  type: 'ADDED' | 'MODIFIED' | 'DELETED' | 'BOOKMARK';
  object: T;
}

export interface ClientOptions {
  /** Closes the client: nothing more is sent once it aborts. */
  signal?: AbortSignal;
  connections?: number;
  timeoutMs?: number;
}

const PAGE_SIZE = 250;
const partial = (kind: string): string => `application/json;as=${kind};g=meta.k8s.io;v=v1`;

/** The Kubernetes API as plain JSON. A refusal throws `ApiError`, and silence `TransportError`. */
export class KubeClient {
  readonly #transport: Transport;
  readonly #timeoutMs: number;

  constructor(
    credentials: Credentials,
    { signal, connections = 32, timeoutMs = 15_000 }: ClientOptions = {},
  ) {
    this.#transport = new Transport(credentials, connections);
    this.#timeoutMs = timeoutMs;
    if (signal?.aborted) this.close();
    signal?.addEventListener('abort', () => this.close(), { once: true });
  }

  close(): void {
    this.#transport.close();
  }

  /** Any call, for the APIs that are no collection. */
  async request<T>(
    call: Omit<Call, 'timeoutMs'> & { timeoutMs?: number; confidential?: boolean },
  ): Promise<T> {
    const { code, text } = await this.#transport.send({
      ...call,
      timeoutMs: call.timeoutMs ?? this.#timeoutMs,
    });
    if (code >= 300)
      throw refusal(
        code,
        text,
        call.confidential && !/ is forbidden: (User|exceeded quota|unable to create)/.test(text),
      );
    return parseAnswer<T>(text);
  }

  /** Undefined only when the API server itself says that there is no such object, not on a proxy's 404. */
  async get<T>(
    collection: Collection<T>,
    at: Address,
    options: { metadataOnly?: boolean; timeoutMs?: number } = {},
  ): Promise<T | undefined> {
    const accept = options.metadataOnly ? partial('PartialObjectMetadata') : undefined;
    try {
      return await this.request<T>({
        method: 'GET',
        path: pathOf(collection, at),
        accept,
        timeoutMs: options.timeoutMs,
      });
    } catch (error) {
      if (isAbsent(error)) return undefined;
      throw error;
    }
  }

  /** One consistent snapshot, a page at a time. Items of built-in kinds lack `apiVersion` and `kind`. */
  async *pages<T>(
    collection: Collection<T>,
    { namespace, labelSelector, fieldSelector, metadataOnly }: Selection = {},
  ): AsyncGenerator<Page<T>> {
    const accept = metadataOnly ? partial('PartialObjectMetadataList') : undefined;
    let next: string | undefined;
    do {
      const path =
        pathOf(collection, { namespace }) +
        query({ labelSelector, fieldSelector, limit: PAGE_SIZE, continue: next });
      const { items, metadata } = await this.request<Page<T>>({ method: 'GET', path, accept });
      next = metadata.continue || undefined;
      yield { items: items ?? [], metadata };
    } while (next);
  }

  async list<T>(collection: Collection<T>, selection?: Selection): Promise<T[]> {
    const items: T[] = [];
    for await (const page of this.pages(collection, selection)) items.push(...page.items);
    return items;
  }

  /** Hands on the events after `resourceVersion` until the server ends the watch. A lost history throws 410. */
  async watch<T>(
    collection: Collection<T>,
    {
      namespace,
      labelSelector,
      fieldSelector,
      metadataOnly,
      resourceVersion,
      timeoutSeconds,
      signal,
    }: Selection & { resourceVersion: string; timeoutSeconds: number; signal: AbortSignal },
    onEvent: (event: WatchEvent<T>) => void,
  ): Promise<void> {
    const parameters = {
      watch: true,
      allowWatchBookmarks: true,
      labelSelector,
      fieldSelector,
      resourceVersion,
      timeoutSeconds,
    };
    const accept = metadataOnly ? partial('PartialObjectMetadata') : 'application/json';
    const body = await this.#transport.stream(
      pathOf(collection, { namespace }) + query(parameters),
      accept,
      signal,
    );
    const decoder = new TextDecoder();
    let unfinished = '';
    for await (const chunk of body) {
      const lines = decoder.decode(chunk, { stream: true }).split('\n');
      lines[0] = unfinished + lines[0];
      unfinished = lines.pop() ?? '';
      for (const line of lines) {
        const event = parseAnswer<WatchEvent<T> | { type: 'ERROR'; object: ApiError }>(line);
        if (event.type === 'ERROR')
          throw new ApiError(event.object.code, event.object.reason, event.object.message);
        onEvent(event);
      }
    }
  }

  create<T extends Stored>(collection: Collection<T>, object: T, options?: WriteOptions): Promise<T> {
    return this.#write(
      'POST',
      collection,
      { namespace: object.metadata.namespace },
      typed(collection, object),
      options,
    );
  }

  /** Fails with 409 unless the UID and resourceVersion in `object`, where given, are current. */
  replace<T extends Stored>(collection: Collection<T>, object: T, options?: WriteOptions): Promise<T> {
    return this.#write('PUT', collection, object.metadata, typed(collection, object), options);
  }

  /** A JSON merge patch: null removes a field. `metadata.resourceVersion` in it is a precondition. */
  patch<T>(
    collection: Collection<T>,
    at: Address,
    patch: object,
    options?: WriteOptions & { strategic?: boolean },
  ): Promise<T> {
    const contentType = `application/${options?.strategic ? 'strategic-' : ''}merge-patch+json`;
    return this.#write('PATCH', collection, at, patch, options, contentType);
  }

  /** Server-side apply, which takes over the fields that it names. */
  apply<T>(
    collection: Collection<T>,
    object: Stored & Record<string, unknown>,
    options?: WriteOptions,
  ): Promise<T> {
    return this.#write(
      'PATCH',
      collection,
      object.metadata,
      typed(collection, object),
      { ...options, force: true },
      'application/apply-patch+yaml',
    );
  }

  /** The UID and resourceVersion in `at`, where given, are preconditions. False if it was already gone. */
  async delete(collection: Collection<unknown>, at: Stored['metadata']): Promise<boolean> {
    const body = JSON.stringify({
      propagationPolicy: 'Background',
      preconditions: { uid: at.uid, resourceVersion: at.resourceVersion },
    });
    try {
      await this.request({ method: 'DELETE', path: pathOf(collection, at), body });
      return true;
    } catch (error) {
      if (isAbsent(error)) return false;
      throw error;
    }
  }

  async #write<T>(
    method: Call['method'],
    collection: Collection<T>,
    { namespace, name }: Partial<Address>,
    body: object,
    { subresource, fieldManager = 'refgate', dryRun, force }: WriteOptions & { force?: boolean } = {},
    contentType?: string,
  ): Promise<T> {
    const path =
      pathOf(collection, { namespace, name }, subresource) +
      query({ fieldManager, force, dryRun: dryRun ? 'All' : undefined });
    return this.request({
      method,
      path,
      body: JSON.stringify(body),
      contentType,
      confidential: collection.plural === 'secrets',
    });
  }
}

function isAbsent(error: unknown): boolean {
  return hasCode(error, 404) && error.reason === 'NotFound';
}

function typed({ apiVersion, kind }: Collection<unknown>, object: object): object {
  return { apiVersion, kind, ...object };
}

export function pathOf(
  { apiVersion, plural }: Collection<unknown>,
  { namespace, name }: Partial<Address>,
  subresource?: string,
): string {
  const root = apiVersion.includes('/') ? `/apis/${apiVersion}` : `/api/${apiVersion}`;
  const scope = namespace ? `/namespaces/${segment(namespace)}` : '';
  return `${root}${scope}/${plural}${name === undefined ? '' : `/${segment(name)}`}${subresource ? `/${subresource}` : ''}`;
}

/** No object has a name that would leave its place in the path, so such a name is simply not found. */
function segment(name: string): string {
  if (/^\.{0,2}$|[/%]/.test(name))
    throw new ApiError(404, 'NotFound', `${JSON.stringify(name)} cannot be an object's name`);
  return encodeURIComponent(name);
}

function query(parameters: Record<string, string | number | boolean | undefined>): string {
  const pairs = Object.entries(parameters).filter(([, value]) => value !== undefined);
  return `?${pairs.map(([name, value]) => `${name}=${encodeURIComponent(String(value))}`).join('&')}`;
}
