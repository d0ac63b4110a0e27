import { realClock, StandIn } from '../../stand-in/index.js';
import { Route } from '../clients/route.js';
import { setSharedDefaults, sharedOptions } from '../clients/shared.js';
import { redirect } from '../mock.js';
import { ClientCopies } from './copies.js';
import { watchLoaders } from './loaders.js';
import { setUpServers } from './servers.js';
import { interceptUpstash } from './upstash-fetch.js';

/** On a global object whose clients are redirected, by either build. */
const REGISTERED = /* @__PURE__ */ Symbol.for('keyloft.registered');

/** Redirects every client that this global scope has loaded or will load. A second call does nothing. */
export function register(): void {
  if (REGISTERED in globalThis) return;
  setSharedDefaults({ clock: realClock, acceptAnyCredentials: true });
  // A bad setting fails here. On a connection, a client would take it for an outage and retry.
  new StandIn(sharedOptions());
  const router = setUpServers(process.env.KEYLOFT_ADDRESSES);
  interceptUpstash(new Route(router));
  watchLoaders(new ClientCopies((library) => redirect(library, router)));
  Reflect.set(globalThis, REGISTERED, true);
}
