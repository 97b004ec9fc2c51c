import type { Server } from 'node:http';
import type { Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';

const POLL_MS = 10;

/** Ends a server's connections without cutting off an answer. */
export class Connections {
  readonly #server: Server;
  readonly #sockets = new Set<Socket>();
  #answering = 0;
  #keepingAlive = true;

  constructor(server: Server) {
    this.#server = server;
    server.on('connection', (socket) => {
      this.#sockets.add(socket);
      socket.on('close', () => this.#sockets.delete(socket));
    });
    const answered = (): void => void this.#answering--;
    server.prependListener('request', (_request, response) => {
      if (!this.#keepingAlive) response.setHeader('connection', 'close');
      this.#answering++;
      response.on('close', answered);
    });
  }

  /** Each answer from now on tells its caller to connect afresh, which takes it to another replica. */
  stopKeepingAlive(): void {
    this.#keepingAlive = false;
  }

  /** Node itself would wait for a connection that never sent a request, and Go's client leaves such spares. */
  async closeWhenQuiet(limitMs: number): Promise<void> {
    const deadline = performance.now() + limitMs;
    while ((this.#server.listening || this.#answering > 0) && performance.now() < deadline)
      await sleep(POLL_MS);
    for (const socket of this.#sockets) socket.destroy();
  }
}
