// The controls of a cluster. Its replies are compared with a real one's in spec/differential/cluster.

import { inspect } from 'node:util';
import { ManualClock } from 'keyloft';
import { StandIn, StandInCluster, type StandInNode } from 'keyloft/stand-in';
import { describe, expect, it } from 'vitest';
import { WireClient } from '../support/wire-client.js';

const at = ({ address }: StandInNode) => `${address.host}:${address.port}`;
const moved = (node: StandInNode) => `-"MOVED 3300 ${at(node)}"`;

it('hashes keys as the specification says', () => {
  const cluster = new StandInCluster();
  expect(cluster.slotOf('123456789')).toBe(0x31c3);
  expect(cluster.slotOf(Buffer.from('x{é}y'))).toBe(cluster.slotOf('é'));
  expect(cluster.nodeFor({ slot: 5461 })).toBe(cluster.nodes[1]);
});

it('gives every node the options, and no two clusters an address in common', () => {
  const [cluster, other] = [1, 2].map(
    () => new StandInCluster({ replicas: 1, password: 'secret' }),
  );
  for (const node of cluster.nodes) {
    expect(new WireClient(node).send('PING')).toMatch('NOAUTH');
    expect([cluster.nodeAt(node.address), other.nodeAt(node.address)]).toEqual([node, undefined]);
  }
  expect(inspect(cluster)).toMatch(/^StandInCluster {[^]*role: 'replica'/);
  expect(inspect(cluster)).not.toMatch('secret');
});

it('has only what its server has', () => {
  const cluster = new StandInCluster({ shards: 1, server: 'redis@6.2' });
  const [{ address, id }] = cluster.nodes;
  expect(cluster.call('CLUSTER', 'SLOTS')).toEqual([[0, 16_383, [address.host, 7000, id]]]);
  expect(() => cluster.call('CLUSTER', 'SHARDS')).toThrow(/unknown subcommand/i);
  expect(() => cluster.call('SORT', 'b', 'BY', '{b}*')).toThrow('denied in Cluster mode');
});

it('lists its shards, with the health of each node', () => {
  const cluster = new StandInCluster({ shards: 1, replicas: 1 });
  cluster.nodes[0].goDown();
  const fields = ({ id, address: { host, port } }: StandInNode, role: string, health: string) =>
    Object.entries({
      id,
      port,
      ip: host,
      endpoint: host,
      role,
      'replication-offset': 0,
      health,
    }).flat();
  const nodes = [
    fields(cluster.nodes[1], 'master', 'online'),
    fields(cluster.nodes[0], 'replica', 'fail'),
  ];
  expect(cluster.call('CLUSTER', 'SHARDS')).toEqual([['slots', [0, 16_383], 'nodes', nodes]]);
});

it('announces the addresses that it is given', () => {
  const addresses = [1, 2].map((port) => ({ host: 'node.test', port }));
  const { nodes } = new StandInCluster({ shards: 2, addresses });
  expect(() => nodes[1].call('GET', 'b')).toThrow('MOVED 3300 node.test:1');
});

it.each([
  [{ shards: 0 }, 'shards must be an integer from 1 to 500'],
  [{ replicas: 1.5 }, 'replicas must be an integer from 0 to 10'],
  [{ shard: 3 }, 'Unknown option shard'],
  [{ addresses: [{ host: 'a', port: 1 }] }, 'addresses must be 3 different addresses'],
  [{ shards: 1, addresses: [{ host: 'a b', port: 1 }] }, 'addresses must be'],
  [null, 'options must be an object'],
])('refuses the options %j', (options, message) => {
  expect(() => new StandInCluster(options as never)).toThrow(message);
});

it('refuses a slot or a node that it does not have', () => {
  const cluster = new StandInCluster();
  expect(() => cluster.nodeFor({ slot: 16_384 })).toThrow('from 0 to 16383');
  expect(() => cluster.nodeFor(5 as never)).toThrow('a key, or an object such as { slot: 0 }');
  expect(() => cluster.moveSlot('b', new StandIn() as never)).toThrow('one of the nodes');
  expect(() => cluster.moveSlot('b', cluster.nodes[0])).toThrow('already has slot 3300');
  expect(() => cluster.failOver(cluster.nodes[0])).toThrow('No suitable replica');
});

describe('moving a slot', () => {
  it('takes every type along, with deadlines, and leaves other slots', () => {
    const cluster = new StandInCluster({ clock: new ManualClock() });
    const [from, to] = cluster.nodes;
    from.db.set('b', 'v', { px: 5000 });
    from.db.bfAdd('{b}bloom', 'x');
    from.call('HSETEX', '{b}hash', 'PX', 70, 'FIELDS', 1, 'field', 'v');
    from.call('XGROUP', 'CREATE', '{b}stream', 'group', 0, 'MKSTREAM');
    const before = from.dump();
    from.db.set('f', 'stays');

    cluster.moveSlot('b', to);
    expect([to.dump(), from.db.keys('*')]).toEqual([before, ['f']]);
    expect(cluster.call('XINFO', 'GROUPS', '{b}stream')).toHaveLength(1);
    expect(to.call('CLUSTER', 'NODES')).toMatch(
      /connected 0-3299 3301-5460\n.*myself.* 3300 5461-10922\n/,
    );
  });

  it('can stop half-way, and go back', () => {
    const cluster = new StandInCluster();
    const [from, to, third] = cluster.nodes;
    cluster.call('MSET', '{b}1', 1, '{b}2', 2);
    const move = cluster.beginMove('b', to);
    move.moveKeys('{b}1', '{b}missing');
    expect(() => move.moveKeys('{b}2', 'f')).toThrow('key must be in slot 3300');
    expect(() => cluster.beginMove('b', third)).toThrow('already moving');
    expect(from.call('CLUSTER', 'NODES')).toMatch(`[3300->-${to.id}]`);
    expect(() => from.call('GET', '{b}1')).toThrow(`ASK 3300 ${at(to)}`);
    expect(cluster.call('GET', '{b}1')).toBe('1');
    expect(() => cluster.call('MGET', '{b}1', '{b}2')).toThrow('TRYAGAIN');

    move.cancel();
    expect([from.call('MGET', '{b}1', '{b}2'), to.db.dbsize()]).toEqual([['1', '2'], 0]);
    expect(() => move.finish()).toThrow('has ended');
  });

  it('loses nothing if the other shard is full', () => {
    const cluster = new StandInCluster();
    const [from, to] = cluster.nodes;
    from.db.set('b', 'v');
    to.call('CONFIG', 'SET', 'maxmemory', 1);
    expect(() => cluster.moveSlot('b', to)).toThrow('OOM');
    expect(cluster.call('GET', 'b')).toBe('v');
  });

  it('turns away those who wait on it, and nobody else', () => {
    const cluster = new StandInCluster();
    const [blocked, other, subscriber] = [0, 0, 0].map(() => new WireClient(cluster.nodes[0]));
    blocked.send('BLPOP', 'b', 0);
    other.send('BLPOP', 'f', 0);
    subscriber.send('SSUBSCRIBE', 'b');
    cluster.moveSlot('b', cluster.nodes[1]);
    expect([blocked.read(), other.read(), subscriber.read()]).toEqual([
      moved(cluster.nodes[1]),
      '',
      '*[$sunsubscribe $b :0]',
    ]);
  });
});

describe('a node that goes down', () => {
  it('is replaced by its replica, which has the data and the functions but not the scripts', () => {
    const cluster = new StandInCluster({ replicas: 1 });
    const former = cluster.nodeFor('b');
    const [replica] = cluster.replicasOf(former);
    const library =
      "#!lua name=l\nredis.register_function('f', function(k) return redis.call('INCR', k[1]) end)";
    former.call('FUNCTION', 'LOAD', library);
    const digest = former.call('SCRIPT', 'LOAD', 'return 1') as string;
    cluster.call('SET', 'b', 1);

    former.goDown();
    expect([cluster.nodeFor('b'), cluster.entrance]).toEqual([replica, cluster.nodes[1]]);
    expect(cluster.call('FCALL', 'f', 1, 'b')).toBe(2);
    expect(() => cluster.call('EVALSHA', digest, 1, 'b')).toThrow('NOSCRIPT');
    former.goUp();
    expect([former.role, new WireClient(former).send('GET', 'b')]).toEqual([
      'replica',
      moved(replica),
    ]);
    expect(former.call('ROLE')).toEqual(['slave', replica.address.host, 7003, 'connected', 0]);
    expect(replica.call('INFO', 'replication')).toMatch(/connected_slaves:1\r\nslave0:.*port=7000/);
  });

  it('takes the cluster down if it has no replica, unless full coverage is not required', () => {
    const cluster = new StandInCluster();
    const [first, , third] = cluster.nodes;
    third.goDown();
    expect(() => cluster.call('GET', 'b')).toThrow('CLUSTERDOWN');
    expect(first.call('CLUSTER', 'INFO')).toMatch(/state:fail[^]*slots_fail:5461/);
    first.call('CONFIG', 'SET', 'cluster-require-full-coverage', 'no');
    expect(cluster.call('GET', 'b')).toBeNull();
    third.goUp();
    expect(cluster.call('GET', 'c')).toBeNull();
  });
});

it('keeps keyspace notifications in their shard, and sends other messages everywhere', () => {
  const cluster = new StandInCluster({ replicas: 1, notifyKeyspaceEvents: 'K$' });
  const listeners = cluster.nodes.map((node) => new WireClient(node));
  for (const listener of listeners) listener.send('PSUBSCRIBE', '*');
  const hearers = () => listeners.flatMap((listener, index) => (listener.read() ? [index] : []));
  cluster.call('SET', 'b', 1);
  expect(hearers()).toEqual([0, 3]);
  cluster.nodes[1].db.publish('news', 'x');
  expect(hearers()).toEqual([0, 1, 2, 3, 4, 5]);
});

it('is as new after a reset', () => {
  const cluster = new StandInCluster({ replicas: 1 });
  const state = () => [
    cluster.nodes[0].call('CLUSTER', 'SLOTS'),
    cluster.nodes.map((node) => [node.role, node.dump(), node.call('CONFIG', 'GET', 'maxmemory')]),
  ];
  const before = state();
  cluster.call('SET', 'a', 1);
  for (const node of cluster.nodes) node.call('CONFIG', 'SET', 'maxmemory', '9mb');
  cluster.moveSlot('a', cluster.nodes[0]);
  cluster.beginMove('b', cluster.nodes[2]);
  cluster.nodes[1].goDown();
  cluster.reset();
  expect(state()).toEqual(before);
  expect(cluster.nodes[0].call('GET', 'b')).toBeNull();
});
