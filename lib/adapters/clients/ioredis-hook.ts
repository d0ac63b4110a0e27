import { Socket } from 'node:net';
import { check } from '../../core/options.js';
import type { StandIn } from '../../stand-in/index.js';
import { nextTurn } from './courier.js';
import { hookError, standInRule } from './hook.js';
import { Wire } from './wire.js';

/** The `Redis` class of ioredis or iovalkey. */
export type IoredisClass<Client extends object = object> = new (...args: never[]) => Client;

/** The `ioredis` or `iovalkey` module. */
export interface IoredisModule {
  default: IoredisClass;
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

/** On a client class whose events outlast a faked `nextTick`. */
const UNFAKED = /* @__PURE__ */ Symbol.for('keyloft.unfaked');

/** A class for the `Connector` option, which takes the place of host, path, TLS and sentinels. */
function connectorTo(standIn: StandIn): new (options: object) => object {
  return class StandInConnector {
    static readonly [OURS] = true;
    #socket: Socket | undefined;

    constructor(options: object) {
      // ioredis would ignore it, and leave a test to run on no data.
      if ('data' in options) {
        throw new TypeError(
          "data is an option of ioredis-mock; write the keys to the stand-in's db",
        );
      }
    }

    check(): boolean {
      return true;
    }

    connect(): Promise<Socket> {
      // A socket that is still connecting spares the client a `nextTick`, which Jest fakes.
      const socket = (this.#socket = Object.assign(new Socket(), { connecting: true }));
      void nextTurn().then(() => new Wire(socket, standIn).open());
      return Promise.resolve(socket);
    }

    disconnect(): void {
      if (this.#socket?.connecting) this.#socket.destroy();
      else this.#socket?.end();
    }
  };
}

/** Whether `Connector` leads to a stand-in. */
function isStandInConnector(Connector: unknown): boolean {
  return typeof Connector === 'function' && OURS in Connector;
}

/** Throws unless a client made with `options` would use one of our connectors. It dials nothing. */
function verifyConnector(Redis: IoredisClass, options: object): void {
  const probe = new Redis({ ...options, lazyConnect: true } as never);
  if (!isStandInConnector(Object(probe).connector?.constructor)) throw hookError('ioredis');
}

/**
 * A client announces each status through `process.nextTick`, which Jest's fake timers hold back, so
 * `connect()` would never resolve. While it is faked, a stand-in's clients use a promise job.
 */
function keepEventsUnfaked({ prototype }: IoredisClass): void {
  if (UNFAKED in prototype) return;
  const { setStatus } = prototype;
  prototype[UNFAKED] = true;
  prototype.setStatus = function (status: string, detail: unknown): void {
    const isFaked = 'clock' in Reflect.get(process, 'nextTick');
    if (!isFaked || !isStandInConnector(this.options.Connector)) {
      return setStatus.call(this, status, detail);
    }
    this.status = status;
    void Promise.resolve().then(() => this.emit(status, detail));
  };
}

/** Constructs `Redis` with the application's arguments, connected to `standIn`. */
export function constructOn<Client extends object>(
  Redis: IoredisClass<Client>,
  standIn: StandIn,
  args: readonly unknown[],
): Client {
  check('standIn', standIn, standInRule);
  const hook = { Connector: connectorTo(standIn) };
  verifyConnector(Redis, hook);
  keepEventsUnfaked(Redis);
  // The constructor reads three arguments at most, and the first to name an option wins.
  const address = args.filter((arg) => typeof arg !== 'object' && arg !== undefined);
  const options = args.filter((arg) => typeof arg === 'object').reverse();
  const hooked = [...address.slice(0, 2), Object.assign({}, ...options, hook)];
  const client = new Redis(...(hooked as never[]));
  // The library's own `duplicate` would let an application's connector take the place of ours.
  return Object.defineProperty(client, 'duplicate', {
    value: (overrides?: object) => constructOn(Redis, standIn, [overrides, Object(client).options]),
    writable: true,
    configurable: true,
  });
}

/** Sends the library's new clients to `standIn`, and has it refuse to connect to a cluster. */
export function redirectIoredis(library: IoredisModule, standIn: StandIn): void {
  const { default: Redis, Cluster } = library;
  const { prototype } = Redis;
  if (!(REDIRECTED in prototype)) {
    // The constructor chooses its connector right after this step.
    const { parseOptions } = prototype;
    prototype.parseOptions = function (...args: unknown[]): void {
      parseOptions.apply(this, args);
      if (!isStandInConnector(this.options.Connector)) this.options.Connector = this[REDIRECTED];
    };
  }
  prototype[REDIRECTED] = connectorTo(standIn);
  Cluster.prototype.connect = (): never => {
    throw new Error('A stand-in is a single server: use Redis in place of Cluster');
  };
  verifyConnector(Redis, {});
  keepEventsUnfaked(Redis);
}
