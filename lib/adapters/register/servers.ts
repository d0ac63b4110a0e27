import { check } from '../../core/options.js';
import { formatAddress } from '../../stand-in/address.js';
import { StandIn, StandInCluster, StandInSentinel, type Address } from '../../stand-in/index.js';
import { Route, type ClientKind, type Destination, type Router } from '../clients/route.js';
import { sharedOptions, sharedStandIn } from '../clients/shared.js';

/** On the global object, this outlives a reset of the module registry, and both builds see it. */
const SERVERS = /* @__PURE__ */ Symbol.for('keyloft.servers');

const LOOPBACK = /^(127\.0\.0\.1|::1|\[::1]):(?=\d+$)/;

interface Servers {
  /** The only addresses that answer, if the environment lists any. */
  readonly listed: readonly string[];
  readonly byAddress: Map<string, StandIn>;
  readonly sentinels: Map<string, StandInSentinel>;
  cluster?: StandInCluster;
  target?: Destination | Router;
}

const scope = globalThis as unknown as { [SERVERS]: Servers };

/** Starts with no server, and returns the router that creates each when a client first needs it. */
export function setUpServers(addresses: string | undefined): Router {
  const listed = addresses ? addresses.split(',').map((text) => canonical(text.trim())) : [];
  check('KEYLOFT_ADDRESSES', addresses, [
    'host:port pairs or the paths of sockets, with commas between',
    () => listed.every((address) => /^(\/.+|[^\s/]+:\d+)$/.test(address)),
  ]);
  const servers: Servers = { listed, byAddress: new Map(), sentinels: new Map() };
  scope[SERVERS] = servers;
  return (address, client) => {
    const { target = chooseShared } = servers;
    return typeof target === 'function' ? target(address, client) : target;
  };
}

/**
 * Sends every later connection, from every copy of every client, to `target`, which is what
 * `redirect` takes. Without one, they go back to the shared servers.
 */
export function redirectAll(target?: Destination | Router): void {
  // A route checks its target.
  if (target !== undefined) new Route(target);
  scope[SERVERS].target = target;
}

/** The cluster that cluster clients reach. It has three shards, and a replica of each. */
export function sharedCluster(): StandInCluster {
  return (scope[SERVERS].cluster ??= new StandInCluster({ ...sharedOptions(), replicas: 1 }));
}

/** The sentinels, primary and replica that sentinel clients reach when they ask for `name`. */
export function sharedSentinel(name = 'mymaster'): StandInSentinel {
  const { sentinels } = scope[SERVERS];
  if (!sentinels.has(name)) sentinels.set(name, new StandInSentinel({ ...sharedOptions(), name }));
  return sentinels.get(name)!;
}

/**
 * The stand-in that a plain client reaches at `address`, such as `'localhost:6380'`. That is the
 * shared one, but for the second and later addresses in `KEYLOFT_ADDRESSES`.
 */
export function standInAt(address: string): StandIn {
  const { listed, byAddress } = scope[SERVERS];
  check('address', address, [
    listed.length > 0 ? `one of KEYLOFT_ADDRESSES (${listed.join(', ')})` : 'a string',
    () => typeof address === 'string' && answers(address),
  ]);
  const key = canonical(address);
  if (listed.indexOf(key) <= 0) return sharedStandIn();
  if (!byAddress.has(key)) byAddress.set(key, new StandIn(sharedOptions()));
  return byAddress.get(key)!;
}

function chooseShared(address: Address, client: ClientKind): Destination | undefined {
  const { cluster, sentinels } = scope[SERVERS];
  const announcer = [cluster, ...sentinels.values()].find((each) => each?.nodeAt(address));
  if (announcer) return announcer;
  if (!answers(formatAddress(address))) return undefined;
  if (client.kind === 'cluster') return sharedCluster();
  if (client.kind === 'sentinel') return sharedSentinel(client.name);
  return standInAt(formatAddress(address));
}

function answers(address: string): boolean {
  const { listed } = scope[SERVERS];
  return listed.length === 0 || listed.includes(canonical(address));
}

/** The usual names of this machine are one host. */
function canonical(address: string): string {
  return address.replace(LOOPBACK, 'localhost:');
}
