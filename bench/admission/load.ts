import { Pool } from 'undici';

export interface Target {
  url: string;
  ca: string;
}

export interface Load {
  perSecond: number;
  latenciesMs: number[];
}

/** Posts one review again and again, each connection as soon as it has its answer. Throws unless all are admitted. */
export async function load(
  { url, ca }: Target,
  review: object,
  { requests, connections }: { requests: number; connections: number },
): Promise<Load> {
  const { origin, pathname: path } = new URL(url);
  const pool = new Pool(origin, { connections, connect: { ca } });
  const call = {
    path,
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: Buffer.from(JSON.stringify(review)),
  };
  // `dispatch` costs the least, which leaves the most of the machine to the server.
  const post = (): Promise<number> =>
    new Promise((resolve, reject) => {
      const start = performance.now();
      let text = '';
      pool.dispatch(call, {
        onRequestStart() {},
        onResponseData(_controller, chunk) {
          text += chunk;
        },
        onResponseEnd: () =>
          text.includes('"allowed":true')
            ? resolve(performance.now() - start)
            : reject(new Error(`${origin} answered ${text}`)),
        onResponseError: (_controller, error) => reject(error),
      });
    });
  const onEach = (work: () => Promise<unknown>): Promise<unknown> =>
    Promise.all(Array.from({ length: connections }, work));
  try {
    // The handshakes are not timed.
    await onEach(post);
    const latenciesMs: number[] = [];
    let left = requests;
    const start = performance.now();
    await onEach(async () => {
      while (left-- > 0) latenciesMs.push(await post());
    });
    return { perSecond: (requests * 1000) / (performance.now() - start), latenciesMs };
  } finally {
    await pool.destroy();
  }
}
