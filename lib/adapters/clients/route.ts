import { KeyloftError } from '../../core/error.js';
import { check, hasMethod, type Rule } from '../../core/options.js';
import { formatAddress, type Address } from '../../stand-in/address.js';
import type { Deployment, StandIn } from '../../stand-in/index.js';
import { standInRule } from './hook.js';

/** What a client can be sent to. */
export type Destination = StandIn | Deployment;

/** What kind of client is connecting. A sentinel client has the `name` of the primary that it wants. */
export type ClientKind =
  | { readonly kind: 'single' }
  | { readonly kind: 'cluster' }
  | { readonly kind: 'sentinel'; readonly name: string };

/** Chooses the destination of each connection. `undefined` refuses the connection. */
export type Router = (address: Address, client: ClientKind) => Destination | undefined;

const isDeployment = (value: unknown): value is Deployment => hasMethod(value, 'nodeAt');

const destinationRule: Rule = [
  'a StandIn, a StandInCluster or a StandInSentinel',
  (value) => standInRule[1](value) || isDeployment(value),
];

const targetRule: Rule = [
  `${destinationRule[0]}, or a function from an address to one`,
  (value) => typeof value === 'function' || destinationRule[1](value),
];

/** Finds the server for each connection that a hooked client opens. */
export class Route {
  readonly #router: Router;
  /** The application knows only a way in to these, and so its router knows no more. */
  #entered = new Set<Deployment>();
  #client: ClientKind = { kind: 'single' };

  constructor(
    target: Destination | Router,
    /** Whether every address is known to lead to one server that is in no cluster. */
    readonly isSingle = standInRule[1](target),
  ) {
    check('standIn', target, targetRule);
    this.#router = typeof target === 'function' ? target : () => target;
  }

  /** The same route, for the connections of another kind of client. */
  for(client: ClientKind): Route {
    const route = new Route(this.#router, this.isSingle);
    route.#entered = this.#entered;
    route.#client = client;
    return route;
  }

  /** The server at `address`, and what it is part of, unless the address is refused. */
  find(address: Address): { server: StandIn; destination: Destination } | undefined {
    for (const destination of this.#entered) {
      const server = destination.nodeAt(address);
      if (server) return { server, destination };
    }
    const destination = this.#router(address, this.#client);
    if (destination === undefined) return undefined;
    check(`The stand-in for ${formatAddress(address)}`, destination, destinationRule);
    if (!isDeployment(destination)) return { server: destination, destination };
    this.#entered.add(destination);
    return { server: destination.nodeAt(address) ?? destination.entrance, destination };
  }

  /** As {@link find}, but a refusal is thrown, with the code `ECONNREFUSED`. */
  reach(address: Address): { server: StandIn; destination: Destination } {
    const found = this.find(address);
    if (found) return found;
    throw new KeyloftError(`ECONNREFUSED No stand-in is at ${formatAddress(address)}`);
  }
}

/** The address in a client's options, with the defaults that all clients share. */
export function addressIn({ host, port, path }: Partial<Address>, defaultPort = 6379): Address {
  if (path) return { host: '', port: 0, path };
  return { host: host || 'localhost', port: Number(port ?? defaultPort) };
}
