import { once } from 'node:events';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import { onTestFinished } from 'vitest';

/** Stands before a port on loopback, to break connections as a network does. */
export async function startProxy(target: number) {
  const sockets = new Set<Socket>();
  const proxy = createServer((near) => {
    const far = connect(target, '127.0.0.1');
    sockets.add(near.on('close', () => sockets.delete(near)));
    for (const [from, to] of [
      [near, far],
      [far, near],
    ]) {
      from.setNoDelay().on('error', () => {});
      from.on('close', () => to.destroy()).pipe(to);
    }
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => {
    for (const socket of sockets) socket.destroy();
    proxy.close();
  });
  return {
    port: (proxy.address() as AddressInfo).port,
    /** Sends a TCP reset on each connection that is `chosen`. */
    reset: (chosen: () => boolean) => {
      for (const socket of sockets) if (chosen() && socket.writable) socket.resetAndDestroy();
    },
  };
}
