import type { Address } from '../../stand-in/index.js';
import { hookError } from './hook.js';
import { addressIn, type Route } from './route.js';
import { sealedSocketOptions } from './sealed-socket.js';

/*
 * The library's own connector asks the sentinels, follows failovers and retries, so it is kept. Its
 * clients of the sentinels get our connector. It dials the server that they name by itself, so in
 * place of that address it is handed sealed options.
 */

const SENTINEL_PORT = 26_379;

/** The options of a client that may name sentinels. */
export interface SentinelOptions {
  sentinels?: Partial<Address>[];
  name?: string;
}

/** An address, which ioredis 6 puts inside another object. */
type Resolved = Address | { address: Address } | null;

interface LibraryConnector {
  emitter: object | null;
  resolve(...args: unknown[]): Promise<Resolved>;
  connectToSentinel(endpoint: object, options?: object): object;
}

/** The addresses of the sentinels that `options` name. */
export function sentinelsIn({ sentinels }: SentinelOptions): Address[] {
  return sentinels?.map((sentinel) => addressIn(sentinel, SENTINEL_PORT)) ?? [];
}

/** Whether `options` name a sentinel that is one. A lone stand-in takes the primary's place instead. */
export function findsSentinel(options: SentinelOptions, route: Route): boolean {
  return sentinelsIn(options).some((at) => Object(route.find(at)?.server).role === 'sentinel');
}

/** A connector for `client` that finds its server through the sentinels, and dials nothing. */
export function connectorBySentinels(
  Redis: object,
  client: object,
  options: SentinelOptions,
  route: Route,
  Connector: unknown,
): object {
  const Base: (new (options: object) => LibraryConnector) | undefined =
    Object(Redis).SentinelConnector;
  if (!Base?.prototype.resolve || !Base.prototype.connectToSentinel) throw hookError('ioredis');

  const seal = (address: Address): Address => {
    if (!address.host) throw hookError('ioredis');
    return sealedSocketOptions('ioredis', route, addressIn(address)) as Address;
  };

  class SealedConnector extends Base {
    override emitter = client;

    override async resolve(...args: unknown[]): Promise<Resolved> {
      const found = await super.resolve(...args);
      return (
        found && ('address' in found ? { ...found, address: seal(found.address) } : seal(found))
      );
    }

    override connectToSentinel(endpoint: object, more?: object): object {
      return super.connectToSentinel(endpoint, { ...more, Connector });
    }
  }
  return new SealedConnector(Object.create(options, { tls: { value: undefined } }));
}
