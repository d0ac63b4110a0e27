import { check, object } from '../../core/options.js';
import {
  chooseAddresses,
  countRule,
  Deployment,
  type DeploymentOptions,
} from '../deployment/deployment.js';
import type { StandInNode } from '../deployment/node.js';
import { Scheduler } from '../server/scheduler.js';
import { asSentinel } from './commands.js';
import { SentinelPeer } from './sentinel-peer.js';
import { WatchedSet, WatchedPeer } from './watch.js';

const FIRST_SERVER_PORT = 6379;
const FIRST_SENTINEL_PORT = 26_379;

/** The options of a `StandInSentinel`. */
export interface StandInSentinelOptions extends DeploymentOptions {
  /** The name by which clients ask for the primary. The default is `'mymaster'`. */
  name?: string;
  /** How many sentinels there are, from 1 to 10. The default is 3. */
  sentinels?: number;
  /** What connections to a sentinel must give. `password` and `users` are for the primary and its replicas. */
  sentinelPassword?: string;
}

/** A primary, its replicas and their sentinels in memory, for tests. `nodes` lists them in that order. */
export class StandInSentinel extends Deployment {
  readonly #watch: WatchedSet;

  /** Creates an empty primary. By default it has one replica. */
  constructor(options: StandInSentinelOptions = {}) {
    check('options', options, object);
    const {
      name = 'mymaster',
      replicas = 1,
      sentinels = 3,
      sentinelPassword = '',
      addresses,
      ...nodeOptions
    } = options;
    check('name', name, [
      'a string with no spaces',
      () => typeof name === 'string' && /^\S+$/.test(name),
    ]);
    check('replicas', replicas, countRule(0, 10));
    check('sentinels', sentinels, countRule(1, 10));
    check('sentinelPassword', sentinelPassword, ['a string', (text) => typeof text === 'string']);
    const ports = [
      ...Array.from({ length: 1 + replicas }, (_, index) => FIRST_SERVER_PORT + index),
      ...Array.from({ length: sentinels }, (_, index) => FIRST_SENTINEL_PORT + index),
    ];
    const watch = new WatchedSet(name, nodeOptions);
    const scheduler = new Scheduler(watch.engine.settings.onError);
    const sentinelOptions = { ...nodeOptions, password: sentinelPassword, users: {} };
    const peers = chooseAddresses(addresses, ports).map((address, index) =>
      index <= replicas
        ? new WatchedPeer(watch, address, scheduler)
        : new SentinelPeer(watch, address, sentinelOptions, scheduler, asSentinel),
    );
    super(peers, watch.sentinels);
    this.#watch = watch;
  }

  /** The server that takes writes now. Seed and assert through its `db`. */
  get primary(): StandInNode {
    return this.#watch.primary.node;
  }

  /** The servers that follow the primary. */
  get replicas(): StandInNode[] {
    return this.#watch.replicas.map(({ node }) => node);
  }

  /** The sentinels. */
  get sentinels(): StandInNode[] {
    return this.#watch.sentinels.map(({ node }) => node);
  }

  /** Has `replica`, or the first that is up, change places with the primary. Returns the new primary. */
  failOver(replica?: StandInNode): StandInNode {
    const chosen = this.#watch.replicas.find(({ node }) => node === replica);
    if (replica !== undefined) check('replica', replica, ['one of the replicas', () => !!chosen]);
    return this.#watch.failOver(chosen).node;
  }

  /** Resets every node as `StandIn.reset` does, and puts the first primary back. */
  reset(): void {
    this.#watch.reset();
    for (const sentinel of this.sentinels) sentinel.reset();
  }
}
