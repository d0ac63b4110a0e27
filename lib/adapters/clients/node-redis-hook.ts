import { check } from '../../core/options.js';
import type { StandIn } from '../../stand-in/index.js';
import { hookError, setHidden, standInRule, wrapMethod } from './hook.js';
import { addressIn, Route } from './route.js';
import { sealedSocketOptions } from './sealed-socket.js';

/*
 * node-redis has no socket factory, but it hands its `socket` options to `net.connect`. There
 * sealed options stop the dialling, and lead the socket to a stand-in. An address, a URL or TLS in
 * the options would undo that, and options enter by several doors: `createClient`, `duplicate`,
 * pools, clusters and sentinels. Nearly all lead to the class's own factory or to a client's
 * `constructor`, so those are wrapped, once, to seal the options of the clients that are bound for
 * a stand-in. A sentinel client's subscriber goes round both, and is caught as it connects. Every
 * other client passes through untouched.
 *
 * Libraries tell clients apart by their class and read their options. So the wrappers are proxies,
 * which add no class, and a client gets its address back once it has taken the sealed options.
 */

/** The `redis` or `@redis/client` module. */
export interface NodeRedisModule {
  createClient(options?: never): object;
  /** From version 5. */
  createSentinel?(options: never): object;
}

/** The route that options are bound for. On the client class, the one for all other options. */
const TARGET = /* @__PURE__ */ Symbol.for('keyloft.target');

/** On options that a client took while they were sealed, and on a class that seals them. */
const SEALED = /* @__PURE__ */ Symbol.for('keyloft.sealed');

interface Options {
  [TARGET]?: Route;
  url?: string;
  socket?: Record<string, unknown>;
}

interface Client {
  readonly options?: Options;
  /** From version 5, the object that has its state. */
  _self?: Client;
  duplicate(overrides?: Options): Client;
  emit(...event: unknown[]): boolean;
}

interface SentinelOptions {
  name: string;
  sentinelClientOptions?: Options;
  nodeClientOptions?: Options;
}

type Create = (options?: Options) => Client;
type Constructor = new (options?: Options) => Client;

interface ClientClass extends Constructor {
  [TARGET]?: Route;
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
  const route = new Route(standIn);
  hookedClass(library, route);
  return library.createClient({ ...options, [TARGET]: route } as never);
}

/** Sends the library's new clients along `route`. */
export function redirectNodeRedis(library: NodeRedisModule, route: Route): void {
  const Class = hookedClass(library, route);
  if (!Class[TARGET] && library.createSentinel) wrapSentinels(library, Class);
  Class[TARGET] = route;
}

function hookedClass(library: NodeRedisModule, route: Route): ClientClass {
  let Class = clientClasses.get(library);
  if (Class) return Class;
  // Before version 4, which brought clusters, merely creating a client dials.
  if (!('createCluster' in library)) throw hookError('node-redis');
  Class = findClass(library.createClient(), 'parseURL') as ClientClass;
  if (!(TARGET in Class)) wrap(Class);
  const probe = library.createClient({ [TARGET]: route } as never) as Client;
  const isSealed = (client: Client): boolean => SEALED in Object(client.options);
  if (![probe, probe.duplicate({ socket: {} })].every(isSealed)) throw hookError('node-redis');
  clientClasses.set(library, Class);
  return Class;
}

/** Most versions do not export the class that all their clients extend. */
function findClass(client: object, ownMember: string): object {
  let Class: object | null = client.constructor;
  while (Class && !Object.hasOwn(Class, ownMember)) Class = Object.getPrototypeOf(Class);
  if (!Class) throw hookError('node-redis');
  return Class;
}

function wrap(Class: ClientClass): void {
  /** `config` is a cluster's options, if the client is for one of its nodes. */
  const route = (create: Create, options?: Options, config?: unknown): Client => {
    const target = options?.[TARGET] ?? Class[TARGET];
    if (!target) return create(options);
    const isNode = 'rootNodes' in Object(config);
    return createSealed(Class, isNode ? target.for({ kind: 'cluster' }) : target, create, options);
  };

  const routed = (Made: Constructor, config?: unknown): Constructor =>
    new Proxy(Made, {
      construct: (target, [options], newTarget) =>
        route((sealed) => Reflect.construct(target, [sealed], newTarget), options, config),
    });

  /** A client duplicates itself by calling its `constructor`. */
  const routeConstructor = ({ prototype }: { prototype: object }): Constructor => {
    if (!Object.hasOwn(prototype, SEALED)) {
      setHidden(prototype, SEALED, true);
      prototype.constructor = routed(prototype.constructor as Constructor);
    }
    return prototype.constructor as Constructor;
  };

  setHidden(Class, TARGET, undefined);
  if (Class.factory) {
    wrapMethod(Class, 'factory', (factory: (config: unknown) => Create, self, args): Create => {
      const create = factory.apply(self, args);
      return (options) => {
        const client = route(create, options, args[0]);
        routeConstructor(client.constructor);
        return client;
      };
    });
    wrapMethod(Class.prototype, 'connect', (connect, client: Client, args) => {
      const isBare = Object.getPrototypeOf(client) === Class.prototype;
      if (isBare && Class[TARGET] && !(SEALED in client.options!)) {
        if (!client._self) throw hookError('node-redis');
        client._self = route((sealed) => new Class(sealed), client.options);
        client._self.emit = client.emit.bind(client);
      }
      return connect.apply(client, args);
    });
  } else if (Class.extend) {
    wrapMethod(Class, 'extend', (extend: (config: unknown) => Constructor, self, args) => {
      const Made = extend.apply(self, args);
      const forClients = routeConstructor(Made);
      return 'rootNodes' in Object(args[0]) ? routed(Made, args[0]) : forClients;
    });
  }
}

/** Binds the clients that a sentinel client makes to a route that knows what they are for. */
function wrapSentinels(library: NodeRedisModule, Class: ClientClass): void {
  const probe = library.createSentinel!({ name: '', sentinelRootNodes: [] } as never);
  type Factory = (config: unknown) => (options: SentinelOptions) => object;
  wrapMethod(findClass(probe, 'factory'), 'factory', (factory: Factory, self, args) => {
    const create = factory.apply(self, args);
    return (options: SentinelOptions) => {
      const bound = { [TARGET]: Class[TARGET]!.for({ kind: 'sentinel', name: options.name }) };
      return create({
        ...options,
        sentinelClientOptions: { ...options.sentinelClientOptions, ...bound },
        nodeClientOptions: { ...options.nodeClientOptions, ...bound },
      });
    };
  });
}

/** Creates a client that keeps a URL's credentials and database, but connects along `route`. */
function createSealed(
  Class: ClientClass,
  route: Route,
  create: Create,
  { url, ...given }: Options = {},
): Client {
  const parsed = url ? Class.parseURL(url) : undefined;
  const socket = (given.socket ?? parsed) && { ...given.socket, ...parsed?.socket };
  let wasTaken = false;
  const options = {
    ...given,
    ...parsed,
    [TARGET]: route,
    // Version 6 would look the host up to choose a kind of notification.
    ...(Class.factory && { maintNotifications: 'disabled' }),
    socket: socketOptionsFor(route, socket, () => (wasTaken = true)),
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
  route: Route,
  { reconnectStrategy, connectTimeout, socketTimeout, signal, ...where }: Options['socket'] = {},
  onTaken: () => void,
): Record<string, unknown> {
  return {
    reconnectStrategy,
    connectTimeout,
    socketTimeout,
    signal,
    ...sealedSocketOptions('node-redis', route, addressIn(where)),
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
