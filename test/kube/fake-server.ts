import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { onTestFinished } from 'vitest';
import type { Credentials } from '../../src/kube/credentials.ts';

export type Handler = (url: URL, response: ServerResponse, request: IncomingMessage) => unknown;

/** A loopback server for the misbehaviour that a real API server cannot be made to show. */
export async function fakeServer(handle: Handler): Promise<Credentials> {
  const server = createServer((request, response) =>
    handle(new URL(request.url ?? '', 'http://server'), response, request),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  const identity = { headers: {}, tls: {} };
  return {
    server: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    identity: async () => identity,
    refused() {},
  };
}

export function answer(response: ServerResponse, code: number, body: unknown, headers = {}): void {
  response.writeHead(code, headers).end(typeof body === 'string' ? body : JSON.stringify(body));
}
