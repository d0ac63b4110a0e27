import type { Socket } from 'node:net';
import { check } from '../../core/options.js';
import type { Address, StandIn } from '../../stand-in/index.js';
import { isNextTickFaked, onNextTick } from './courier.js';
import { hookError, setHidden, standInRule, wrapMethod } from './hook.js';
import {
  connectorBySentinels,
  findsSentinel,
  sentinelsIn,
  type SentinelOptions,
} from './ioredis-sentinel.js';
import { addressIn, Route } from './route.js';
import { connectingSocket, Wire } from './wire.js';

/** The `Redis` class of ioredis or iovalkey. */
export type IoredisClass<Instance extends object = object> = new (...args: never[]) => Instance;

/** The `ioredis` or `iovalkey` module. */
export interface IoredisModule {
  /** Versions that are too old lack it. */
  Redis?: IoredisClass;
  Cluster: IoredisClass;
}

/** What `new Redis()` takes. */
export type IoredisArguments<Options> =
  | [options?: Options]
  | [portOrUrl: number | string, options?: Options]
  | [port: number, host: string, options?: Options];

/** Marks our connectors, across builds and module resets. */
const OURS = /* @__PURE__ */ Symbol.for('keyloft.connector');

/** On a redirected client class, the connector for the clients that have none of ours. */
const REDIRECTED = /* @__PURE__ */ Symbol.for('keyloft.redirected');

/** On the options of a client that names sentinels, that client. */
const CLIENT = /* @__PURE__ */ Symbol.for('keyloft.client');

/** On a client class whose methods have been wrapped. */
const WRAPPED = /* @__PURE__ */ Symbol.for('keyloft.wrapped');

type Options = Partial<Address> & SentinelOptions & { Connector?: unknown };

interface Client {
  [REDIRECTED]?: unknown;
  options: Options;
  status: string;
  emit(event: string, detail: unknown): void;
}

/** A class for the `Connector` option, which takes the place of the network. */
function connectorTo(
  Redis: IoredisClass | undefined,
  route: Route,
): new (options: object) => object {
  return class StandInConnector {
    static readonly [OURS] = true;
    readonly #options: Options;
    readonly #route: Route;
    #socket: Socket | undefined;
    #isWanted = false;

    constructor(options: Options) {
      this.#options = options;
      this.#route = options.sentinels
        ? route.for({ kind: 'sentinel', name: options.name! })
        : route;
      // ioredis would ignore it, and leave a test to run on no data.
      if ('data' in options) {
        throw new TypeError(
          "data is an option of ioredis-mock; write the keys to the stand-in's db",
        );
      }
      if (findsSentinel(options, this.#route)) {
        const { [CLIENT]: client } = Object(options);
        const inner = connectorTo(Redis, this.#route);
        return connectorBySentinels(Redis!, client, options, this.#route, inner) as this;
      }
    }

    check(): boolean {
      return true;
    }

    /** Like the library's own connector, it gives up if the client disconnects within a tick. */
    connect(): Promise<Socket> {
      this.#isWanted = true;
      return new Promise((resolve, reject) => {
        onNextTick(() => {
          if (!this.#isWanted) return reject(new Error('Connection is closed.'));
          this.#socket = connectingSocket();
          const [address = addressIn(this.#options)] = sentinelsIn(this.#options);
          new Wire(this.#socket).open(this.#route, address);
          resolve(this.#socket);
        });
      });
    }

    disconnect(): void {
      this.#isWanted = false;
      this.#socket?.end();
    }
  };
}

/** Whether `Connector` leads to a stand-in. */
function isStandInConnector(Connector: unknown): boolean {
  return typeof Connector === 'function' && OURS in Connector;
}

/** Throws unless a client made with `options` would use one of our connectors. It dials nothing. */
function verifyConnector(Redis: IoredisClass, options: Options): void {
  const probe = new Redis({ ...options, lazyConnect: true } as never);
  if (!isStandInConnector(Object(probe).connector?.constructor)) throw hookError('ioredis');
}

/** Refuses a version that can't take `Connector`. Clients that have none of ours stay as they are. */
function hook(Redis: IoredisClass | undefined, Connector: unknown): asserts Redis {
  if (!Redis) throw hookError('ioredis');
  verifyConnector(Redis, { Connector });
  const { prototype } = Redis;
  if (WRAPPED in prototype) return;
  setHidden(prototype, WRAPPED, true);

  // The constructor chooses its connector right after this step.
  wrapMethod(prototype, 'parseOptions', (parseOptions, client: Client, args) => {
    parseOptions.apply(client, args);
    const { options, [REDIRECTED]: redirected } = client;
    if (redirected && !isStandInConnector(options.Connector)) options.Connector = redirected;
    if (options.sentinels && isStandInConnector(options.Connector))
      setHidden(options, CLIENT, client);
  });

  // An application's connector would take the place of ours.
  wrapMethod(prototype, 'duplicate', (duplicate, client: Client, [overrides]: [Options?]) => {
    const { Connector } = client.options;
    const stays = isStandInConnector(Connector) && !isStandInConnector(overrides?.Connector);
    return duplicate.call(client, stays ? { ...overrides, Connector } : overrides);
  });

  // Each status is announced on the next tick. While that is faked, `connect()` would never resolve.
  wrapMethod(prototype, 'setStatus', (setStatus, client: Client, args: [string, unknown]) => {
    if (!isNextTickFaked() || !isStandInConnector(client.options.Connector)) {
      return setStatus.apply(client, args);
    }
    [client.status] = args;
    return onNextTick(() => client.emit(...args));
  });
}

/** Constructs `Redis` with the application's arguments, connected to `standIn`. */
export function constructOn<Instance extends object>(
  Redis: IoredisClass<Instance> | undefined,
  standIn: StandIn,
  args: readonly unknown[],
): Instance {
  check('standIn', standIn, standInRule);
  const Connector = connectorTo(Redis, new Route(standIn));
  hook(Redis, Connector);
  // The constructor reads three arguments at most, and the first to name an option wins.
  const address = args.filter((arg) => typeof arg !== 'object' && arg !== undefined);
  const options = args.filter((arg) => typeof arg === 'object').reverse();
  const hooked = [...address.slice(0, 2), Object.assign({}, ...options, { Connector })];
  return new Redis(...(hooked as never[]));
}

/** Sends the library's new clients along `route`, those that a cluster client creates too. */
export function redirectIoredis({ Redis, Cluster }: IoredisModule, route: Route): void {
  const Connector = connectorTo(Redis, route);
  hook(Redis, Connector);
  setHidden(Redis.prototype, REDIRECTED, Connector);
  redirectCluster(Cluster, route);
  verifyConnector(Redis, {});
}

/** A cluster client would look its first nodes up, and would try a single server for ever. */
function redirectCluster({ prototype }: IoredisClass, route: Route): void {
  const isWrapped = REDIRECTED in prototype;
  setHidden(prototype, REDIRECTED, route.for({ kind: 'cluster' }));
  if (isWrapped) return;
  setHidden(prototype, 'dnsLookup', async (host: string) => host);
  setHidden(prototype, 'resolveSrv', async (host: string) => addressIn({ host }));
  // The clients that it makes for its nodes look like any other, so they get announced addresses.
  wrapMethod(
    prototype,
    'resolveStartupNodeHostnames',
    async (resolve: () => Promise<Options[]>, cluster: { [REDIRECTED]: Route }) => {
      const nodes = await resolve.call(cluster);
      const known = nodes.filter((node) => cluster[REDIRECTED].find(addressIn(node)));
      return (known.length > 0 ? known : nodes).map((node) => ({
        ...node,
        ...Object(cluster[REDIRECTED].reach(addressIn(node)).server).address,
      }));
    },
  );
  wrapMethod(prototype, 'connect', (connect, cluster: { [REDIRECTED]: Route }, args) => {
    if (!cluster[REDIRECTED].isSingle) return connect.apply(cluster, args);
    throw new Error('A StandIn is a single server: redirect a Cluster to a StandInCluster');
  });
}
