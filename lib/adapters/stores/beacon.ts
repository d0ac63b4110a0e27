// A beacon is a local socket that carries no data. The system accepts connections to it for as long
// as its owner lives, even one that is stopped or busy, and no longer.

import { rm } from 'node:fs/promises';
import { connect, createServer } from 'node:net';

/** Starts the beacon called `name`, if sockets are allowed. Returns a function that ends it. */
export function light(name: string): Promise<() => void> {
  const server = createServer((socket) => socket.destroy()).unref();
  return new Promise((resolve) => {
    const settle = (): void => resolve(() => void server.close());
    // In a cluster's worker, a socket that is not exclusive would belong to the primary.
    server.on('error', settle).listen({ path: addressOf(name), exclusive: true }, settle);
  });
}

/** Whether the beacon called `name` can be reached. */
export function isLit(name: string): Promise<boolean> {
  return new Promise((resolve) => {
    const socket = connect({ path: addressOf(name) }, () => {
      socket.destroy();
      resolve(true);
    });
    // A stalled owner's queue of connections can fill up.
    socket.on('error', ({ code }: NodeJS.ErrnoException) => resolve(code === 'EAGAIN'));
  });
}

/** Deletes the file of a dead owner's beacon, on systems where it has one. */
export async function removeBeacon(name: string): Promise<void> {
  const address = addressOf(name);
  if (address.startsWith('/')) await rm(address).catch(() => {});
}

function addressOf(name: string): string {
  if (process.platform === 'linux') return `\0keyloft-${name}`;
  if (process.platform === 'win32') return `\\\\.\\pipe\\keyloft-${name}`;
  // The path must be short, and the same whatever a process's TMPDIR.
  return `/tmp/keyloft-${name}`;
}
