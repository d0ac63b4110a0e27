// What takes several connections, or time, and so is beyond the differential tests.

import { beforeEach, describe, expect, it } from 'vitest';
import { ManualClock } from '../../lib/core/manual-clock.js';
import { StandIn } from '../../lib/stand-in/index.js';
import { WireClient } from '../support/wire-client.js';

let clock: ManualClock;
let redis: StandIn;
let a: WireClient, b: WireClient, c: WireClient;

beforeEach(() => {
  clock = new ManualClock(1_000_000);
  redis = new StandIn({ clock });
  [a, b, c] = [1, 2, 3].map(() => new WireClient(redis));
});

describe('blocked clients', () => {
  it('are served in order of arrival, and then go on with their pipelines', () => {
    expect(a.write('BLPOP q 0\nPING\n')).toBe('');
    b.send('BLPOP', 'q', 0);
    expect(c.write('RPUSH q x\nLLEN q\n')).toBe(':1 :0');
    expect([a.read(), b.read()]).toEqual(['*[$q $x] +PONG', '']);
    redis.db.rpush('q', 'y');
    expect(b.read()).toBe('*[$q $y]');
  });

  it('do not see the middle of a transaction', () => {
    a.send('BLPOP', 'q', 0);
    b.write('MULTI\nRPUSH q x\nDEL q\nEXEC\n');
    expect(a.read()).toBe('');
  });

  it('take nothing once they have gone', () => {
    a.send('BLPOP', 'q', 0);
    a.link.close();
    expect(b.write('RPUSH q x\nLLEN q\n')).toBe(':1 :1');
  });

  it('are woken by SWAPDB', () => {
    a.send('BLPOP', 'q', 0);
    b.write('SELECT 1\nRPUSH q x\nSWAPDB 0 1\n');
    expect(a.read()).toBe('*[$q $x]');
  });

  it('can be unblocked, as by a timeout or with an error', () => {
    a.send('BLPOP', 'q', 0);
    b.send('BLPOP', 'q', 0);
    expect(c.write('CLIENT UNBLOCK 1\nCLIENT UNBLOCK 2 ERROR\nCLIENT UNBLOCK 1\n')).toBe(
      ':1 :1 :0',
    );
    expect(a.read()).toBe('*-1');
    expect(b.read()).toContain('UNBLOCKED');
  });

  it('cannot be unblocked between being served and being told', () => {
    a.write('BLPOP q 0\nCLIENT UNBLOCK 2\n');
    b.send('BLPOP', 'q', 0);
    redis.db.rpush('q', 'x', 'y');
    expect([a.read(), b.read()]).toEqual(['*[$q $x] :0', '*[$q $y]']);
  });

  it('wait for replicas until the timeout', () => {
    expect(a.send('WAIT', 1, 50)).toBe('');
    clock.advance(50);
    expect(a.read()).toBe(':0');
  });
});

describe('WATCH', () => {
  it.each([
    ['a write', () => b.send('SET', 'k', 2), '*-1'],
    ['a typed write', () => redis.db.incr('k'), '*-1'],
    ['expiry', () => clock.advance(1001), '*-1'],
    ['a flush', () => b.send('FLUSHALL'), '*-1'],
    ['a write in another database', () => b.write('SELECT 1\nSET k 2\n'), '*[]'],
  ])('after %s', (_, interfere, reply) => {
    a.write('SET k 1 EX 1\nWATCH k\nMULTI\n');
    interfere();
    expect(a.send('EXEC')).toBe(reply);
  });
});

describe('pub/sub', () => {
  it('crosses databases and protocols, until a subscriber leaves', () => {
    a.write('SELECT 5\nSUBSCRIBE news\n');
    b.write('HELLO 3\nPSUBSCRIBE n*\n');
    expect(c.send('PUBLISH', 'news', 'hi')).toBe(':2');
    expect(a.read()).toBe('*[$message $news $hi]');
    expect(b.read()).toBe('>[$pmessage $"n*" $news $hi]');
    a.send('QUIT');
    expect(redis.db.publish('news', 'bye')).toBe(1);
  });
});

describe('a password', () => {
  beforeEach(() => void (a = new WireClient(new StandIn({ password: 'secret' }))));

  it('is needed first, and again after RESET', () => {
    expect(a.send('GET', 'k')).toContain('NOAUTH');
    expect(a.send('AUTH', 'wrong')).toContain('WRONGPASS');
    expect(a.send('AUTH', 'ada', 'secret')).toContain('WRONGPASS');
    expect(a.write('AUTH secret\nPING\nRESET\nPING\n')).toMatch(/^\+OK \+PONG \+RESET -"NOAUTH/);
  });

  it('can come with HELLO', () => {
    expect(a.send('HELLO', 3)).toContain('NOAUTH');
    expect(a.send('HELLO', 3, 'AUTH', 'default', 'secret')).toContain('$proto :3');
    expect(a.send('GET', 'k')).toBe('_');
  });

  it('set at run time applies to new connections', () => {
    b.send('CONFIG', 'SET', 'requirepass', 'p');
    expect(b.send('PING')).toBe('+PONG');
    expect(new WireClient(redis).send('PING')).toContain('NOAUTH');
  });
});

describe('CLIENT', () => {
  it('LIST describes each connection', () => {
    a.write('CLIENT SETNAME worker\nSELECT 2\nBLPOP q 0\n');
    b.send('SUBSCRIBE', 'news');
    clock.advance(3000);
    const lines = (redis.call('CLIENT', 'LIST') as string).trim().split('\n');
    expect(lines).toEqual([
      expect.stringMatching(/^id=1 .* name=worker age=3 idle=3 flags=b db=2 .* cmd=blpop /),
      expect.stringMatching(/^id=2 .* flags=P db=0 sub=1 /),
      expect.stringMatching(/^id=3 .* flags=N .* cmd=NULL /),
    ]);
  });

  it('KILL closes what it selects, and its sender only when asked', () => {
    b.send('SUBSCRIBE', 'news');
    expect(a.send('CLIENT', 'KILL', 'TYPE', 'normal')).toBe(':1');
    expect([a.closed, b.closed, c.closed]).toEqual([false, false, true]);
    expect(a.write('CLIENT KILL ID 1 SKIPME no\nPING\n')).toBe(':1');
    expect(a.closed).toBe(true);
  });

  it('PAUSE holds every command until it ends', () => {
    a.send('CLIENT', 'PAUSE', 100);
    expect(b.write('PING\nECHO x\n')).toBe('');
    clock.advance(100);
    expect(b.read()).toBe('+PONG $x');
  });

  it('PAUSE WRITE lets reads through, and UNPAUSE ends it', () => {
    c.write('MULTI\nSET j v\n');
    a.send('CLIENT', 'PAUSE', 100, 'WRITE');
    expect([b.write('GET k\nSET k v\n'), c.send('EXEC')]).toEqual(['$-1', '']);
    a.send('CLIENT', 'UNPAUSE');
    expect([b.read(), c.read()]).toEqual(['+OK', '*[+OK]']);
  });

  it('NO-TOUCH leaves idle times alone, except for TOUCH', () => {
    a.write('SET k v\nCLIENT NO-TOUCH on\n');
    clock.advance(5000);
    expect(a.write('GET k\nOBJECT IDLETIME k\nTOUCH k\nOBJECT IDLETIME k\n')).toBe('$v :5 :1 :0');
  });
});

describe('CLIENT TRACKING', () => {
  it('invalidates a key once for each read', () => {
    a.write('HELLO 3\nCLIENT TRACKING on\nGET k\n');
    b.write('SET k 1\nSET k 2\nSET other 1\n');
    expect(a.read()).toBe('>[$invalidate *[$k]]');
  });

  it('invalidates on expiry and on a flush, even with NOLOOP', () => {
    a.write('HELLO 3\nCLIENT TRACKING on NOLOOP\nSET k v PX 50\nGET k\n');
    clock.advance(200);
    b.write('SELECT 1\nFLUSHALL\n');
    expect(a.read()).toBe('>[$invalidate *[$k]] >[$invalidate _]');
  });

  it('broadcasts by prefix', () => {
    a.write('HELLO 3\nCLIENT TRACKING on BCAST PREFIX a PREFIX b NOLOOP\n');
    expect(a.send('SET', 'a0', 1)).toBe('+OK');
    b.send('MSET', 'a2', 1, 'b', 1, 'c', 1, 'a1', 1);
    expect(a.read()).toBe('>[$invalidate *[$a1 $a2]] >[$invalidate *[$b]]');
  });

  it('redirects to a subscriber, and tells when that has gone', () => {
    b.send('SUBSCRIBE', '__redis__:invalidate');
    a.write('HELLO 3\nCLIENT TRACKING on REDIRECT 2\nMGET j k\n');
    redis.db.set('j', 1);
    expect(b.read()).toBe('*[$message $"__redis__:invalidate" *[$j]]');
    b.link.close();
    redis.db.set('k', 1);
    expect(a.read()).toBe('>[$tracking-redir-broken :2]');
  });
});

describe('MONITOR', () => {
  it('shows commands as they run, without secrets or administration', () => {
    const lines: string[] = [];
    redis
      .connect({ onData: (bytes) => void lines.push(Buffer.from(bytes).toString()) })
      .write('MONITOR\n');
    a.write('AUTH default p\nCONFIG GET x\nMULTI\nset "é\\"" "\\n"\nEXEC\n');
    expect(
      lines.join('').replaceAll('+1000.000000 [0 127.0.0.1:40001] ', '').split('\r\n'),
    ).toEqual([
      '+OK',
      '"AUTH" "(redacted)" "(redacted)"',
      '"MULTI"',
      '"set" "\\xc3\\xa9\\"" "\\n"',
      '"EXEC"',
      '',
    ]);
  });
});

describe('INFO', () => {
  const info = (...sections: string[]) => redis.call('INFO', ...sections) as string;

  it('has true figures', () => {
    a.write('SET k v EX 10\nSET j v\nGET k\nGET none\nLLEN k\nGET\nBLPOP q 0\n');
    for (const line of [
      'connected_clients:3',
      'blocked_clients:1',
      'keyspace_misses:1',
      'rdb_changes_since_last_save:2',
      `used_memory_dataset:${redis.db.stats().memory}`,
      'errorstat_ERR:count=1\r\nerrorstat_WRONGTYPE:count=1',
      'db0:keys=2,expires=1,avg_ttl=10000,subexpiry=0',
    ]) {
      expect(info()).toContain(`\n${line}\r\n`);
    }
    expect(info('commandstats')).toMatch(/cmdstat_get:calls=2,.*,rejected_calls=1,failed_calls=0/);
    expect(info('commandstats')).toMatch(/cmdstat_llen:calls=1,.*,rejected_calls=0,failed_calls=1/);
  });

  it('gives the sections asked for', () => {
    expect(info('KEYSPACE', 'cluster')).toBe(
      '# Cluster\r\ncluster_enabled:0\r\n\r\n# Keyspace\r\n',
    );
    expect(info()).not.toContain('Commandstats');
    expect(info('all')).toContain('Commandstats');
  });

  it('starts again after CONFIG RESETSTAT', () => {
    a.write('GET k\nNOSUCH\nCONFIG RESETSTAT\n');
    expect(info('all')).not.toMatch(/cmdstat_get|errorstat_|keyspace_misses:1/);
  });
});

describe('CONFIG SET', () => {
  it('bounds memory', () => {
    redis.call('CONFIG', 'SET', 'maxmemory', '20kb', 'maxmemory-policy', 'allkeys-lru');
    for (let i = 0; i < 1000; i++) redis.call('SET', i, 'x'.repeat(100));
    expect(redis.db.stats().memory).toBeLessThanOrEqual(20_480);
    expect(redis.db.dbsize()).toBeGreaterThan(50);
  });

  it('refuses an EXEC that needs memory when there is none', () => {
    a.write('SET k v\nMULTI\nSET j v\n');
    b.send('CONFIG', 'SET', 'maxmemory', 1);
    expect(a.send('EXEC')).toContain('EXECABORT Transaction discarded because of: OOM');
  });

  it('changes nothing if any value is bad', () => {
    expect(() => redis.call('CONFIG', 'SET', 'save', '', 'maxmemory', 'x')).toThrow('memory value');
    expect(redis.call('CONFIG', 'GET', 'save')).not.toEqual(['save', '']);
  });

  it('agrees with the typed API', () => {
    redis.db.configure({ maxMemory: '1mb' });
    expect(redis.call('CONFIG', 'GET', 'maxmemory')).toEqual(['maxmemory', '1048576']);
  });
});

describe('the limits of a server', () => {
  it('turn away one client too many', () => {
    a.send('CONFIG', 'SET', 'maxclients', 3);
    const late = new WireClient(redis);
    expect([late.read(), late.closed]).toEqual(['-"ERR max number of clients reached"', true]);
    b.link.close();
    expect(new WireClient(redis).send('PING')).toBe('+PONG');
    expect(redis.call('INFO', 'stats')).toContain('rejected_connections:1');
  });

  it('close idle clients, but none that blocks or subscribes', () => {
    b.send('BLPOP', 'q', 0);
    c.send('SUBSCRIBE', 'news');
    redis.call('CONFIG', 'SET', 'timeout', 2);
    clock.advance(1999);
    a.send('PING');
    clock.advance(1999);
    expect(a.closed).toBe(false);
    clock.advance(1);
    expect([a.closed, b.closed, c.closed]).toEqual([true, false, false]);
  });

  it('close nobody once the timeout is lifted', () => {
    redis.call('CONFIG', 'SET', 'timeout', 2);
    redis.reset();
    clock.advance(5000);
    expect(a.closed).toBe(false);
  });

  it('invalidate keys early when too many are tracked', () => {
    a.write('HELLO 3\nCLIENT TRACKING ON\nCONFIG SET tracking-table-max-keys 2\nMGET x y\n');
    expect(a.send('GET', 'z')).toBe('_ >[$invalidate *[$x]]');
  });

  it('time every call while the threshold of the slow log is lowered', () => {
    for (let i = 0; i < 1100; i++) redis.call('PING');
    redis.call('CONFIG', 'SET', 'slowlog-log-slower-than', 0);
    redis.call('SLOWLOG', 'RESET');
    for (let i = 0; i < 20; i++) redis.call('PING');
    expect(redis.call('SLOWLOG', 'LEN')).toBe(21);
  });
});

describe('a pause of writes', () => {
  beforeEach(() => void a.send('CLIENT', 'PAUSE', 1000, 'WRITE'));

  it('shows the clients that it holds as blocked, though none can be unblocked', () => {
    b.send('SET', 'k', 'v');
    expect(a.send('INFO', 'clients')).toContain('blocked_clients:1');
    expect(a.send('CLIENT', 'LIST', 'ID', 2)).toMatch(/flags=b .*cmd=set /);
    expect(a.send('CLIENT', 'UNBLOCK', 2)).toBe(':0');
    clock.advance(1000);
    expect(a.send('INFO', 'clients')).toContain('blocked_clients:0');
  });

  it('does not hold a write that would be refused', () => {
    expect(b.send('SET', 'k')).toContain('wrong number of arguments');
  });

  it('holds only the scripts that may write', () => {
    const reader = '#!lua flags=no-writes\nreturn 1';
    const library = `#!lua name=l
      redis.register_function{function_name='f', callback=function() return 1 end, flags={'no-writes'}}`;
    redis.call('FUNCTION', 'LOAD', library);
    const digest = String(redis.call('SCRIPT', 'LOAD', reader));
    expect([b.send('EVAL', reader, 0), b.send('EVALSHA', digest, 0)]).toEqual([':1', ':1']);
    expect(b.write('MULTI\nFCALL f 0\nEXEC\n')).toBe('+OK +QUEUED *[:1]');
    expect([b.send('EVAL', 'return 1', 0), c.send('EVAL', '#!nothing', 0)]).toEqual(['', '']);
    clock.advance(1000);
    expect([b.read(), c.read()]).toEqual([':1', '-"ERR Invalid script shebang"']);
  });
});

it('refuses what a monitor would publish', () => {
  expect(a.write('MONITOR\nPUBLISH news x\n')).toContain("Replica can't interact");
});

it('tracks the stream that a blocked client has just read', () => {
  a.write('HELLO 3\nCLIENT TRACKING ON\nXREAD BLOCK 0 STREAMS s $\n');
  b.send('XADD', 's', '1-1', 'f', 'v');
  a.read();
  b.send('XADD', 's', '1-2', 'f', 'v');
  expect(a.read()).toBe('>[$invalidate *[$s]]');
});
