import { once } from 'node:events';
import { connect, createServer, type Socket } from 'node:net';
import { freePort, LOOPBACK } from '../../src/sandbox/ports.ts';

export interface TcpProxy {
  readonly port: number;
  /** Loopback ports that new connections go to in turn. Open connections stay where they are, as with a Service. */
  targets: number[];
  /** Stalls every connection, old and new, without closing it. */
  hold(): void;
  release(): void;
  /** Breaks the open connections. */
  sever(): void;
  close(): Promise<void>;
}

export async function tcpProxy(...targets: number[]): Promise<TcpProxy> {
  const sockets = new Set<Socket>();
  let held = false;
  let turn = 0;
  const forward = (from: Socket, to: Socket) => {
    sockets.add(from);
    from.on('data', (chunk) => to.write(chunk));
    from.on('end', () => to.end());
    from.on('error', () => to.destroy());
    from.on('close', () => sockets.delete(from));
    if (held) from.pause();
  };
  const server = createServer({ noDelay: true }, (client) => {
    const port = proxy.targets[turn++ % proxy.targets.length];
    if (port === undefined) return void client.destroy();
    const upstream = connect({ host: LOOPBACK, port, noDelay: true });
    forward(client, upstream);
    forward(upstream, client);
  });
  const proxy: TcpProxy = {
    port: await freePort(),
    targets,
    hold() {
      held = true;
      for (const socket of sockets) socket.pause();
    },
    release() {
      held = false;
      for (const socket of sockets) socket.resume();
    },
    sever() {
      for (const socket of sockets) socket.destroy();
    },
    async close() {
      proxy.sever();
      await once(server.close(), 'close');
    },
  };
  await once(server.listen(proxy.port, LOOPBACK), 'listening');
  return proxy;
}
