import type { Socket, TcpNetConnectOpts } from 'node:net';
import type { Address } from '../../stand-in/index.js';
import { nextTurn } from './courier.js';
import { hookError } from './hook.js';
import type { Route } from './route.js';
import { Wire } from './wire.js';

/**
 * Options with which `net.connect` dials nothing, for a library that calls it itself. A `lookup`
 * that finds no address stops the dialling, and a `construct` joins the socket to a stand-in.
 */
export function sealedSocketOptions(
  library: 'ioredis' | 'node-redis',
  route: Route,
  address: Address,
): TcpNetConnectOpts & { construct(this: Socket, done: () => void): void } {
  return {
    // Only a name goes to `lookup`. Nothing can listen on port 0, should it be ignored.
    host: 'localhost',
    port: 0,
    // A socket ignores this answer once it is connected, which takes a turn. So it is heard only if
    // `construct` was not.
    lookup: (_host, _options, answer) =>
      void nextTurn()
        .then(nextTurn)
        .then(() => answer(hookError(library), '')),
    construct(done) {
      done();
      new Wire(this).open(route, address);
    },
  };
}
