import type { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { createSecureContext } from 'node:tls';
import { isDeepStrictEqual } from 'node:util';
import { type Dispatcher, Pool, ProxyAgent } from 'undici';
import type { Credentials, Identity } from './credentials.ts';
import { CredentialsError, messageOf, refusal, TransportError } from './errors.ts';

export interface Call {
  method: 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  /** Already escaped, with its query. */
  path: string;
  body?: string;
  contentType?: string;
  accept?: string;
  /** Covers the wait for credentials and a connection, and any retries. */
  timeoutMs: number;
}

export interface Answer {
  code: number;
  text: string;
  headers: Record<string, string | string[] | undefined>;
}

interface Pools {
  identity: Identity;
  requests: Dispatcher;
  /** A watch holds its connection, so watches must not share the capped pool. */
  watches: Dispatcher;
}

/** HTTP to one API server: kept-alive connections, deadlines, 401 renewal and 429 back-pressure. */
export class Transport {
  readonly #credentials: Credentials;
  readonly #connections: number;
  readonly #origin: string;
  readonly #prefix: string;
  readonly #dispatchers = new Set<Dispatcher>();
  #pools: Pools | undefined;
  #closed = false;

  constructor(credentials: Credentials, connections: number) {
    if (!URL.canParse(credentials.server)) throw new CredentialsError("the kubeconfig's server is not a URL");
    const { origin, pathname } = new URL(credentials.server);
    this.#credentials = credentials;
    this.#connections = connections;
    this.#origin = origin;
    this.#prefix = pathname.replace(/\/$/, '');
  }

  /** Resolves with any HTTP answer, and rejects when there is none. */
  async send(call: Call): Promise<Answer> {
    const deadline = performance.now() + call.timeoutMs;
    let renewed = false;
    for (;;) {
      const answer = await this.#exchange(call, deadline - performance.now());
      if (answer.code === 401 && !renewed) {
        renewed = true;
        continue;
      }
      const pauseMs = Math.max(Number(answer.headers['retry-after']) * 1000 || 0, 100);
      if (answer.code !== 429 || performance.now() + pauseMs >= deadline) return answer;
      await sleep(pauseMs);
    }
  }

  /** Opens a response that lasts. The caller's signal is its only deadline. */
  async stream(path: string, accept: string, signal: AbortSignal): Promise<Readable> {
    const { identity, watches } = this.#poolsFor(await this.#credentials.identity());
    const { statusCode, body } = await watches
      .request({
        origin: this.#origin,
        path: this.#prefix + path,
        method: 'GET',
        headers: { ...identity.headers, accept },
        signal,
        bodyTimeout: 0,
      })
      .catch((error) => Promise.reject(this.#unreachable(error)));
    if (statusCode === 200) return body;
    if (statusCode === 401) this.#credentials.refused(identity);
    throw refusal(statusCode, await body.text());
  }

  /** Fails everything in flight, and every later call. */
  close(): void {
    this.#closed = true;
    for (const dispatcher of this.#dispatchers) dispatcher.destroy().catch(() => {});
  }

  /** Uses `dispatch`, because `request` builds a stream and a signal for every small answer. */
  #exchange(
    { method, path, body, contentType, accept, timeoutMs }: Call,
    remainingMs: number,
  ): Promise<Answer> {
    return new Promise((resolve, reject) => {
      let running: Dispatcher.DispatchController | undefined;
      let expired: TransportError | undefined;
      const fail = (error: unknown): void => {
        clearTimeout(timer);
        reject(error);
      };
      const timer = setTimeout(() => {
        expired = new TransportError(`${this.#origin} did not answer within ${Math.round(timeoutMs)} ms`);
        reject(expired);
        running?.abort(expired);
      }, remainingMs);
      const dispatch = (identity: Identity): void => {
        const headers: Record<string, string> = {
          ...identity.headers,
          accept: accept ?? 'application/json',
          'user-agent': 'refgate',
        };
        if (body !== undefined) headers['content-type'] = contentType ?? 'application/json';
        const answer: Answer = { code: 0, text: '', headers: {} };
        const chunks: Buffer[] = [];
        this.#poolsFor(identity).requests.dispatch(
          { origin: this.#origin, path: this.#prefix + path, method, headers, body },
          {
            onRequestStart: (controller) => {
              running = controller;
              if (expired) controller.abort(expired);
            },
            onResponseStart: (_controller, code, responseHeaders) => {
              answer.code = code;
              answer.headers = responseHeaders;
            },
            onResponseData: (_controller, chunk) => void chunks.push(chunk),
            onResponseEnd: () => {
              clearTimeout(timer);
              if (answer.code === 401) this.#credentials.refused(identity);
              answer.text = Buffer.concat(chunks).toString();
              resolve(answer);
            },
            onResponseError: (_controller, error) => fail(this.#unreachable(error)),
          },
        );
      };
      this.#credentials.identity().then(dispatch).catch(fail);
    });
  }

  #unreachable(error: unknown): TransportError {
    return new TransportError(`cannot reach ${this.#origin}: ${messageOf(error) || 'the connection failed'}`);
  }

  #poolsFor(identity: Identity): Pools {
    if (this.#closed) throw new TransportError(`the client of ${this.#origin} is closed`);
    const old = this.#pools;
    if (old?.identity === identity) return old;
    if (old && isDeepStrictEqual(old.identity.tls, identity.tls)) {
      this.#pools = { ...old, identity };
      return this.#pools;
    }
    // A new certificate needs new connections. Calls in flight finish on the old ones.
    this.#pools = {
      identity,
      requests: this.#open(identity, this.#connections),
      watches: this.#open(identity),
    };
    for (const dispatcher of old ? [old.requests, old.watches] : []) {
      dispatcher.close(() => this.#dispatchers.delete(dispatcher));
    }
    return this.#pools;
  }

  #open({ tls }: Identity, connections?: number): Dispatcher {
    const connect = { ...tls, secureContext: createSecureContext(tls), allowH2: false };
    const options = { connections, allowH2: false, keepAliveTimeout: 60_000 };
    const { proxy } = this.#credentials;
    const dispatcher = proxy
      ? new ProxyAgent({ ...options, uri: proxy, requestTls: connect })
      : new Pool(this.#origin, { ...options, connect });
    this.#dispatchers.add(dispatcher);
    return dispatcher;
  }
}
