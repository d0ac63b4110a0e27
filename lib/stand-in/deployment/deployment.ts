import { Inspectable, SUMMARY } from '../../core/inspectable.js';
import { check, numberRule, type Rule } from '../../core/options.js';
import { formatAddress, type Address } from '../address.js';
import type { StandInOptions } from '../stand-in.js';
import type { StandInNode } from './node.js';
import type { Peer } from './peer.js';

/** The options that a cluster and a set of sentinels share. Every node gets those of a `StandIn`. */
export interface DeploymentOptions extends StandInOptions {
  /** How many replicas each primary has, from 0 to 10. */
  replicas?: number;
  /**
   * The address that each of `nodes` announces, for when you serve them from sockets of your own.
   * By default they are made up, and no two deployments share one.
   */
  addresses?: readonly Address[];
}

/** A rule for a count of nodes. */
export function countRule(least: number, most: number): Rule {
  return numberRule(
    `an integer from ${least} to ${most}`,
    (count) => Number.isInteger(count) && count >= least && count <= most,
  );
}

let hostsMadeUp = 0;

/** The addresses of a deployment's nodes: those `given`, or else these `ports` on a new host. */
export function chooseAddresses(given: readonly Address[] | undefined, ports: number[]): Address[] {
  if (given === undefined) {
    const serial = ++hostsMadeUp;
    const host = `127.${1 + (serial >> 16)}.${(serial >> 8) & 255}.${serial & 255}`;
    return ports.map((port) => Object.freeze({ host, port }));
  }
  const isAddress = ({ host, port }: Address): boolean =>
    typeof host === 'string' && /^[\w.:-]+$/.test(host) && countRule(1, 65_535)[1](port);
  check('addresses', given, [
    `${ports.length} different addresses, each with a host and a port`,
    () =>
      Array.isArray(given) &&
      given.length === ports.length &&
      given.every((address) => isAddress(Object(address))) &&
      new Set(given.map(formatAddress)).size === ports.length,
  ]);
  return given.map(({ host, port }) => Object.freeze({ host, port }));
}

/** Stand-ins that tell clients of each other's addresses. */
export abstract class Deployment extends Inspectable {
  /** Every node, in an order that never changes. */
  readonly nodes: readonly StandInNode[];
  readonly #peers: readonly Peer[];
  readonly #entrances: readonly Peer[];

  /** @internal */
  constructor(peers: readonly Peer[], entrances: readonly Peer[]) {
    super();
    this.#peers = peers;
    this.#entrances = entrances;
    this.nodes = Object.freeze(peers.map(({ node }) => node));
  }

  /** The node that answers at an address that none has announced, such as your production one. */
  get entrance(): StandInNode {
    return (this.#entrances.find(({ isUp }) => isUp) ?? this.#entrances[0]).node;
  }

  /** The node that has announced `address`, if there is one. */
  nodeAt({ host, port }: Address): StandInNode | undefined {
    return this.nodes.find(({ address }) => address.port === port && address.host === host);
  }

  /** @internal */
  [SUMMARY](): object {
    return { nodes: this.nodes };
  }

  /** @internal The rest of `node`, which must be one of ours. */
  protected peerOf(name: string, node: StandInNode): Peer {
    check(name, node, ['one of the nodes', () => this.nodes.includes(node)]);
    return this.#peers[this.nodes.indexOf(node)];
  }
}
