import { StandInSentinel, type StandInNode } from 'keyloft/stand-in';
import { expect, it } from 'vitest';
import { WireClient } from '../support/wire-client.js';

const spaced = ({ address }: StandInNode) => `${address.host} ${address.port}`;

/** The field called `name` in each record that a sentinel lists. */
function listed(sentinel: StandInNode, subcommand: string, name: string): string[] {
  const records = sentinel.call('SENTINEL', subcommand, 'mymaster') as string[][];
  return records.map((fields) => fields[fields.indexOf(name) + 1]);
}

it('has sentinels that name the servers, and hold no data', () => {
  const set = new StandInSentinel({ replicas: 2 });
  const [sentinel] = set.sentinels;
  const ask = (name: string) => sentinel.call('SENTINEL', 'GET-MASTER-ADDR-BY-NAME', name);
  expect([ask('mymaster'), ask('other')]).toEqual([[set.primary.address.host, '6379'], null]);
  expect(() => sentinel.call('SENTINEL', 'MASTER', 'other')).toThrow('No such master');
  set.replicas[1].goDown();
  expect(listed(sentinel, 'REPLICAS', 'flags')).toEqual(['slave', 's_down,slave,disconnected']);
  expect(listed(sentinel, 'SENTINELS', 'port')).toEqual(['26380', '26381']);
  expect(sentinel.call('ROLE')).toEqual(['sentinel', ['mymaster']]);
  expect(sentinel.call('INFO')).toMatch(/_mode:sentinel[^]*master0:name=mymaster,status=ok/);
  expect(() => sentinel.call('GET', 'k')).toThrow("unknown command 'GET'");
});

it('has replicas that read every database, and refuse writes', () => {
  const {
    primary,
    replicas: [replica],
  } = new StandInSentinel();
  primary.database(2).set('k', 'v');
  replica.call('SELECT', 2);
  expect(replica.call('GET', 'k')).toBe('v');
  expect(() => replica.call('DEL', 'k')).toThrow('READONLY');
  expect(() => replica.call('EVAL', "redis.call('DEL', 'k')", 0)).toThrow('READONLY');
  expect(primary.call('WAIT', 1, 0)).toBe(1);
});

it('announces a failover, and disconnects the clients of the servers', () => {
  const set = new StandInSentinel();
  const [former, replica] = set.nodes;
  const [client, listener] = [former, set.sentinels[2]].map((node) => new WireClient(node));
  listener.send('SUBSCRIBE', '+switch-master');
  expect(set.sentinels[0].call('SENTINEL', 'FAILOVER', 'mymaster')).toBe('OK');
  expect(listener.read()).toMatch(`"mymaster ${spaced(former)} ${spaced(replica)}"`);
  expect([client.closed, set.primary, former.role]).toEqual([true, replica, 'replica']);
  set.reset();
  expect(set.primary).toBe(former);
});

it('replaces a primary that is down only while most sentinels are up', () => {
  const set = new StandInSentinel();
  const [former, replica, first, ...others] = set.nodes;
  for (const node of [...others, former]) node.goDown();
  expect(set.primary).toBe(former);
  expect(() => first.call('SENTINEL', 'CKQUORUM', 'mymaster')).toThrow('NOQUORUM');
  others[0].goUp();
  expect(set.primary).toBe(replica);
});

it('refuses what it cannot do', () => {
  expect(() => new StandInSentinel({ name: 'my master' })).toThrow('name must be');
  expect(() => new StandInSentinel({ sentinels: 0 })).toThrow('sentinels must be');
  const set = new StandInSentinel({ replicas: 0 });
  expect(() => set.failOver()).toThrow('NOGOODSLAVE');
  expect(() => set.failOver(set.primary)).toThrow('one of the replicas');
});

it("keeps the servers' users from the sentinels", () => {
  const set = new StandInSentinel({ users: { default: 'off', app: 'on >secret ~* +@all' } });
  expect(new WireClient(set.primary).send('PING')).toMatch('NOAUTH');
  expect(new WireClient(set.sentinels[0]).send('PING')).toBe('+PONG');
});
