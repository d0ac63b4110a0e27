import type { LookupFunction, Socket } from 'node:net';
import { check } from '../../core/options.js';
import type { StandIn } from '../../stand-in/index.js';
import { nextTurn } from './courier.js';
import { hookError, setHidden, standInRule, wrapMethod } from './hook.js';
import { Wire } from './wire.js';

/*
 * node-redis has no socket factory, but it hands its `socket` options to `net.connect`. There a
 * `lookup` that finds no address stops the dialling, and a `construct` receives the socket. An
 * address, a URL or TLS in the options would undo that, and options enter by several doors:
 * `createClient`, `duplicate`, pools, clusters and sentinels. All of them lead to the class's own
 * factory or to a client's `constructor`, so those are wrapped, once, to seal the options of the
 * clients that are bound for a stand-in. Every other client passes through untouched.
 *
 * Libraries tell clients apart by their class and read their options. So the wrappers are proxies,
 * which add no class, and a client gets its address back once it has taken the sealed options.
 */

/** The `redis` or `@redis/client` module. */
export interface NodeRedisModule {
  createClient(options?: never): object;
}

/** The stand-in that options are bound for. On the client class, the one for all other options. */
const TARGET = /* @__PURE__ */ Symbol.for('keyloft.target');

/** On options that a client took while they were sealed, and on a class that seals them. */
const SEALED = /* @__PURE__ */ Symbol.for('keyloft.sealed');

interface Options {
  [TARGET]?: StandIn;
  url?: string;
  socket?: Record<string, unknown>;
}

interface Client {
  readonly options?: Options;
  duplicate(overrides?: Options): Client;
}

type Create = (options?: Options) => Client;
type Constructor = new (options?: Options) => Client;

interface ClientClass {
  [TARGET]?: StandIn;
  parseURL(url: string): Options;
  /** From version 5. */
  factory?: (config: unknown) => Create;
  /** In version 4. */
  extend?: (config: unknown) => Constructor;
}

const clientClasses = /* @__PURE__ */ new WeakMap<NodeRedisModule, ClientClass>();

/** Calls `createClient` for a client of `standIn`. */
export function createOn(library: NodeRedisModule, standIn: StandIn, options?: object): object {
  check('standIn', standIn, standInRule);
  hookedClass(library, standIn);
  return library.createClient({ ...options, [TARGET]: standIn } as never);
}

/** Sends the library's new clients to `standIn`. */
export function redirectNodeRedis(library: NodeRedisModule, standIn: StandIn): void {
  hookedClass(library, standIn)[TARGET] = standIn;
}

function hookedClass(library: NodeRedisModule, standIn: StandIn): ClientClass {
  let Class = clientClasses.get(library);
  if (Class) return Class;
  // Before version 4, which brought clusters, merely creating a client dials.
  if (!('createCluster' in library)) throw hookError('node-redis');
  Class = findClass(library);
  if (!(TARGET in Class)) wrap(Class);
  const probe = library.createClient({ [TARGET]: standIn } as never) as Client;
  const isSealed = (client: Client): boolean => SEALED in Object(client.options);
  if (![probe, probe.duplicate({ socket: {} })].every(isSealed)) throw hookError('node-redis');
  clientClasses.set(library, Class);
  return Class;
}

/** Most versions do not export the class that all their clients extend. */
function findClass(library: NodeRedisModule): ClientClass {
  let Class: unknown = library.createClient().constructor;
  while (Class && !Object.hasOwn(Class, 'parseURL')) Class = Object.getPrototypeOf(Class);
  if (!Class) throw hookError('node-redis');
  return Class as ClientClass;
}

function wrap(Class: ClientClass): void {
  const route = (create: Create, options?: Options): Client => {
    const standIn = options?.[TARGET] ?? Class[TARGET];
    return standIn ? createSealed(Class, standIn, create, options) : create(options);
  };

  /** A client duplicates itself by calling its `constructor`. */
  const routeConstructor = ({ prototype }: { prototype: object }): Constructor => {
    if (!Object.hasOwn(prototype, SEALED)) {
      setHidden(prototype, SEALED, true);
      prototype.constructor = new Proxy(prototype.constructor, {
        construct: (target, [options], newTarget) =>
          route((routed) => Reflect.construct(target, [routed], newTarget), options),
      });
    }
    return prototype.constructor as Constructor;
  };

  setHidden(Class, TARGET, undefined);
  if (Class.factory) {
    wrapMethod(Class, 'factory', (factory: (config: unknown) => Create, self, args): Create => {
      const create = factory.apply(self, args);
      return (options) => {
        const client = route(create, options);
        routeConstructor(client.constructor);
        return client;
      };
    });
  } else if (Class.extend) {
    wrapMethod(Class, 'extend', (extend: (config: unknown) => Constructor, self, args) =>
      routeConstructor(extend.apply(self, args)),
    );
  }
}

/** Creates a client that keeps a URL's credentials and database, but connects to `standIn`. */
function createSealed(
  Class: ClientClass,
  standIn: StandIn,
  create: Create,
  { url, ...given }: Options = {},
): Client {
  const parsed = url ? Class.parseURL(url) : undefined;
  const socket = (given.socket ?? parsed) && { ...given.socket, ...parsed?.socket };
  let wasTaken = false;
  const options = {
    ...given,
    ...parsed,
    [TARGET]: standIn,
    // Version 6 would look the host up to choose a kind of notification.
    ...(Class.factory && { maintNotifications: 'disabled' }),
    socket: socketOptionsFor(standIn, 'factory' in Class, socket, () => (wasTaken = true)),
  };
  const client = create(options);
  // A version that read its socket options only on connecting would find the address there.
  if (!wasTaken) throw hookError('node-redis');

  setHidden(options, SEALED, true);
  if (url) Object.assign(options, { url });
  if (!socket) Reflect.deleteProperty(options, 'socket');
  else options.socket = Class.extend ? withVersion4Defaults(socket) : socket;
  return client;
}

/** Keeps what says how to connect, and replaces all that says where. */
function socketOptionsFor(
  standIn: StandIn,
  writesOnOwnTurn: boolean,
  { reconnectStrategy, connectTimeout, socketTimeout, signal }: Options['socket'] = {},
  onTaken: () => void,
): Record<string, unknown> {
  return {
    reconnectStrategy,
    connectTimeout,
    socketTimeout,
    signal,
    // Only a name goes to `lookup`. Nothing can listen on port 0, should it be ignored.
    host: 'localhost',
    port: 0,
    lookup,
    construct(this: Socket, done: () => void): void {
      done();
      new Wire(this, standIn, writesOnOwnTurn).open();
    },
    /** Every version reads this as it takes the options for its sockets. */
    get noDelay() {
      onTaken();
      return true;
    },
  };
}

/** Version 4 writes its defaults into the socket options that it is given. */
function withVersion4Defaults(socket: Record<string, unknown>): Record<string, unknown> {
  const address = socket.path ? undefined : { host: 'localhost', port: 6379 };
  return { ...address, connectTimeout: 5000, keepAlive: 5000, noDelay: true, ...socket };
}

/**
 * A socket ignores this answer once it is connected, which takes a turn. So it is heard only if
 * `construct` was not.
 */
const lookup: LookupFunction = (_host, _options, answer) =>
  void nextTurn()
    .then(nextTurn)
    .then(() => answer(hookError('node-redis'), ''));
