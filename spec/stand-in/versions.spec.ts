// What the recorded transcripts do not show: Redis 8.2, the passing of time, and exact errors.

import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { ManualClock } from '../../lib/index.js';
import { SERVER_NAMES } from '../../lib/protocol/versions.js';
import { StandIn, type ServerName } from '../../lib/stand-in/index.js';
import { lines } from '../differential/corners/lines.js';
import { WireClient } from '../support/wire-client.js';

const HELLO_DIGEST = '9555e8555c62dcfd';

function connect(server: ServerName = 'redis@8.4') {
  const clock = new ManualClock(1_000_000);
  const redis = new StandIn({ server, clock });
  const client = new WireClient(redis);
  /** The reply to the last of some commands. */
  const run = (text: string) =>
    lines(text)
      .map((argv) => client.send(...argv))
      .at(-1);
  return { redis, clock, client, run };
}

describe('a server', () => {
  it.each(SERVER_NAMES)('%s says what it is', (server) => {
    const [product, number] = server.split('@');
    const { run } = connect(server);
    expect(run('INFO server')).toContain(`${product}_version:${number}.`);
    expect(run('HELLO 3')).toMatch(
      new RegExp(`^%\\[\\$server \\$${product} \\$version \\$"?${number}\\.`),
    );
  });

  it('must be a known one', () => {
    expect(() => new StandIn({ server: 'redis@5' as never })).toThrow('redis@6.2');
  });

  it.each([
    ['BITOP ONE d k', 'redis@8.2 redis@8.4'],
    ['XDELEX s IDS 1 1', 'redis@8.2 redis@8.4'],
    ['XACKDEL s g IDS 1 1', 'redis@8.2 redis@8.4'],
    ['XADD s KEEPREF 1 f v', 'redis@8.2 redis@8.4'],
    ['XTRIM s MAXLEN 0 ACKED', 'redis@8.2 redis@8.4'],
    ['XREADGROUP GROUP g c CLAIM 1 STREAMS s >', 'redis@8.4'],
    ['SET k v IFEQ w', 'redis@8.4 valkey@8.1 valkey@9.1'],
    ['SET k v IFNE w', 'redis@8.4'],
    [`SET k v IFDNE ${HELLO_DIGEST}`, 'redis@8.4'],
    ['DELEX k', 'redis@8.4'],
    ['DIGEST k', 'redis@8.4'],
    ['MSETEX 1 k v', 'redis@8.4 valkey@9.1'],
    ['DELIFEQ k v', 'valkey@9.1'],
    ['GEORADIUS k 0 0 1 KM', SERVER_NAMES.slice(1).join(' ')],
  ])('runs %s, by itself, in a transaction or in a script, only if it is %s', (line, servers) => {
    for (const text of [
      line,
      `MULTI; ${line}; EXEC`,
      `EVAL return(redis.call(unpack(ARGV))) 0 ${line}`,
    ]) {
      const runs = (server: ServerName) =>
        !/^(?:\*\[)?-/.test(connect(server).run(`XGROUP CREATE s g 0 MKSTREAM; ${text}`)!);
      expect(SERVER_NAMES.filter(runs).join(' '), text).toBe(servers);
    }
  });
});

describe('the dumps of a server', () => {
  it.each([
    ['redis@6.2', 'REDIS0009', [9]],
    ['redis@7.0', 'REDIS0010', [9, 10]],
    ['redis@7.2', 'REDIS0011', [9, 10, 11]],
    ['redis@8.0', 'REDIS0012', [9, 10, 11, 12]],
    ['valkey@8.1', 'REDIS0011', [9, 10, 11]],
    ['valkey@9.1', 'VALKEY080', [9, 10, 11, 80]],
  ] as const)('%s writes %s, and restores the versions %j', (server, header, versions) => {
    const { redis } = connect(server);
    redis.db.rpush('k', ['a']);
    redis.call('SAVE');
    for (const file of [redis.saved!, redis.snapshot()]) {
      expect(Buffer.from(file).toString('latin1', 0, 9)).toBe(header);
    }
    const dumped = `return redis.call('DUMP', 'k'):byte(-10)`;
    expect(redis.call('EVAL', dumped, 0)).toBe(versions.at(-1));
    for (const rdbVersion of [9, 10, 11, 12, 80] as const) {
      const restore = () =>
        redis.call('RESTORE', 'k', 0, redis.db.dump('k', { rdbVersion })!, 'REPLACE');
      if (versions.some((each) => each === rdbVersion)) expect(restore()).toBe('OK');
      else expect(restore).toThrow('DUMP payload version or checksum are wrong');
    }
  });

  it('include those of its functions', () => {
    const payload = connect('redis@8.0').redis.call('FUNCTION', 'DUMP') as string;
    const { redis } = connect('redis@7.2');
    expect(() => redis.call('FUNCTION', 'RESTORE', payload)).toThrow('payload version');
    expect(redis.call('FUNCTION', 'RESTORE', redis.call('FUNCTION', 'DUMP') as string)).toBe('OK');
  });
});

describe('Redis 8.4', () => {
  const GROUPS =
    'XADD s 1 f v; XADD s 2 f v; XADD s 3 f v; XGROUP CREATE s g 0; XGROUP CREATE s h 0;' +
    'XREADGROUP GROUP g c COUNT 2 STREAMS s >; XREADGROUP GROUP h c COUNT 2 STREAMS s >;';

  it.each([
    ['SET k hello; DIGEST k', `$${HELLO_DIGEST}`],
    ['DIGEST k', '$-1'],
    ['SET k v IFEQ ""', '$-1'],
    ['SET k v IFNE v', '+OK'],
    ['SET k v; SET k w IFNE v GET; GET k', '$v'],
    [`SETRANGE k 0 hello; SET k w IFDEQ ${HELLO_DIGEST.toUpperCase()}`, '+OK'],
    [`SET k hello; SET k w IFDNE ${HELLO_DIGEST}`, '$-1'],
    ['SET k v; SET k w IFDEQ abc', '-"ERR must be exactly 16 hexadecimal characters"'],
    ['SET k v IFEQ a IFNE b', '-"ERR syntax error"'],
    ['SET k v XX IFEQ a', '-"ERR syntax error"'],
    ['SET k v; DELEX k IFEQ w', ':0'],
    ['SETRANGE k 0 é; DELEX k IFEQ é', ':1'],
    ['DELEX k IFNE v', ':0'],
    ['RPUSH k a; DELEX k', ':1'],
    [
      'RPUSH k a; DELEX k IFNE a',
      '-"ERR Key should be of string type if conditions are specified"',
    ],
    ['MSETEX 2 a 1 b 2 EX 9 NX; TTL b', ':9'],
    ['SET a 0; MSETEX 2 a 1 b 2 XX; MGET a b', '*[$0 $-1]'],
    ['COMMAND GETKEYS MSETEX 2 a 1 b 2 NX', '*[$a $b]'],
    ['SET x g; SET y a; SET z 3a; BITOP DIFF d x y z; BITFIELD d GET u16 0', `*[:${0x0400}]`],
    ['SET x g; SET y a; SET z 3a; BITOP DIFF1 d x y z; BITFIELD d GET u16 0', `*[:${0x1061}]`],
    ['SET x g; SET y a; SET z 3a; BITOP ANDOR d x y z; BITFIELD d GET u16 0', `*[:${0x6300}]`],
    ['SET x g; SET y a; SET z 3a; BITOP ONE d x y z; BITFIELD d GET u16 0', `*[:${0x1461}]`],
    ['BITOP DIFF d x', '-"ERR BITOP DIFF must be called with at least two source keys."'],
    ['XDELEX s IDS 2 1 2', '*[:-1 :-1]'],
    ['XDELEX s IDS 2 1', '-"ERR The `numids` parameter must match the number of arguments"'],
    ['XDELEX s DELREF ACKED IDS 1 1', '-"ERR syntax error"'],
    [`${GROUPS} XDELEX s IDS 2 1 9`, '*[:1 :-1]'],
    [`${GROUPS} XDELEX s IDS 1 1; XACK s g 1`, ':1'],
    [`${GROUPS} XDELEX s IDS 1 1 DELREF; XACK s g 1`, ':0'],
    [`${GROUPS} XACK s g 1 2; XACK s h 2; XDELEX s ACKED IDS 4 1 2 3 4`, '*[:2 :1 :2 :2]'],
    [`${GROUPS} XACK s h 2; XACKDEL s g ACKED IDS 3 1 2 3`, '*[:2 :1 :-1]'],
    [`${GROUPS} XACKDEL s g IDS 1 1; XACKDEL s h IDS 1 1`, '*[:1]'],
    [`${GROUPS} XACKDEL s g DELREF IDS 1 1; XACKDEL s h IDS 1 1`, '*[:-1]'],
    [`${GROUPS} XADD s DELREF MAXLEN 3 4 f v; XPENDING s h`, '*[:1 $2-0 $2-0 *[*[$c $1]]]'],
    [`${GROUPS} XACK s g 2; XACK s h 2; XTRIM s MAXLEN 0 ACKED; XDEL s 1 3`, ':2'],
    [`${GROUPS} XACK s g 2; XACK s h 2; XTRIM s MAXLEN 0 ACKED`, ':1'],
    [`${GROUPS} XACK s g 1 2; XACK s h 1 2; XTRIM s MINID 2 ACKED`, ':1'],
  ])('answers %s', (text, reply) => {
    expect(connect().run(text)).toBe(reply);
  });

  it('claims the longest idle entries first, and then reads new ones', () => {
    const { run, clock } = connect();
    run(`${GROUPS} XCLAIM s g c 0 2 IDLE 30`);
    clock.advance(100);
    expect(run('XREADGROUP GROUP g d CLAIM 100 STREAMS s >')).toBe(
      '*[*[$s *[*[$2-0 *[$f $v] :130 :2] *[$1-0 *[$f $v] :100 :1] *[$3-0 *[$f $v] :0 :0]]]]',
    );
    expect(run('XREADGROUP GROUP g e CLAIM 1 STREAMS s >')).toBe('*-1');
    expect(run('XREADGROUP GROUP g e CLAIM 0 COUNT 1 STREAMS s >')).toBe(
      '*[*[$s *[*[$1-0 *[$f $v] :0 :2]]]]',
    );
  });

  it('claims in order of idleness as entries are acknowledged, deleted and claimed by others', () => {
    const { redis, clock } = connect();
    const { db } = redis;
    const random = fc.sample(fc.tuple(fc.nat(5), fc.nat(40), fc.nat(20)), {
      numRuns: 600,
      seed: 1,
    });
    db.xgroupCreate('s', 'g', '0', { mkStream: true });
    for (const [action, at, time] of random) {
      const pending = db.xpending('s', 'g', { start: '-', end: '+', count: 1000 });
      const id = pending[at]?.id ?? '0-1';
      if (action === 0) db.xack('s', 'g', [id]);
      else if (action === 1) db.xdel('s', [id]);
      else if (action === 2) redis.call('XCLAIM', 's', 'g', 'other', 0, id, 'IDLE', time);
      else if (action === 3) {
        const due = pending
          .filter((entry) => entry.idle >= time && db.xrange('s', entry.id, entry.id).length > 0)
          .sort((a, b) => b.idle - a.idle);
        const read = db.xreadgroup('g', 'c', { s: '>' }, { claim: time, count: 3 });
        expect(read?.[0].entries.map((entry) => entry.id) ?? []).toEqual(
          due.slice(0, 3).map((entry) => entry.id),
        );
      } else {
        db.xadd('s', '*', { at });
        db.xreadgroup('g', 'c', { s: '>' });
        clock.advance(time % 3);
      }
    }
  });

  it('wakes a blocked read when an entry that another took has been idle long enough', () => {
    const { redis, run, clock, client } = connect();
    run('XGROUP CREATE s g 0 MKSTREAM');
    new WireClient(redis).send(...'XREADGROUP GROUP g first BLOCK 0 STREAMS s >'.split(' '));
    run('XREADGROUP GROUP g second BLOCK 0 CLAIM 50 STREAMS s >');
    redis.call('XADD', 's', 1, 'f', 'v');
    clock.advance(49);
    expect(client.read()).toBe('');
    clock.advance(1);
    expect(client.read()).toBe('*[*[$s *[*[$1-0 *[$f $v] :50 :1]]]]');
  });

  it('charges a script for hashing a large value', () => {
    const limited = new StandIn({ server: 'redis@8.4', scriptLimits: { steps: 10_000 } });
    limited.call('SETRANGE', 'k', 1_000_000, 'v');
    expect(() =>
      limited.call('EVAL', `redis.call('SET', 'k', 'v', 'IFDEQ', '${HELLO_DIGEST}')`, 0),
    ).toThrow(/steps/);
  });
});
