// What the differential family of the same name does not reach.

import { describe, expect, it } from 'vitest';
import { type ServerName, StandIn, type StandInOptions } from '../../lib/stand-in/index.js';
import { WireClient } from '../support/wire-client.js';

const users = { app: 'on >secret ~app:* &news:* +@all' };

function logIn(options: StandInOptions = { users }) {
  const redis = new StandIn(options);
  const client = new WireClient(redis);
  expect(client.send('AUTH', 'app', 'secret')).toBe('+OK');
  return { redis, client };
}

describe('a user', () => {
  it('logs in by HELLO when the default user is off', () => {
    const client = new WireClient(new StandIn({ users: { ...users, default: 'off' } }));
    expect(client.send('GET', 'app:k')).toMatch('NOAUTH');
    expect(client.send('HELLO', 3, 'AUTH', 'app', 'wrong')).toMatch('WRONGPASS');
    client.send('HELLO', 3, 'AUTH', 'app', 'secret');
    expect(client.send('ACL', 'WHOAMI')).toBe('$app');
  });

  it('is refused with the words of Redis, and that is logged', () => {
    const { redis, client } = logIn();
    expect(client.send('GET', 'k')).toBe('-"NOPERM No permissions to access a key"');
    expect(client.send('EVAL', 'return redis.call("GET", "k")', 0)).toMatch(
      'ACL failure in script',
    );
    const entries = redis.call('ACL', 'LOG') as unknown[][];
    expect(entries.map((entry) => entry.slice(2, 10).join(' '))).toEqual([
      'reason key context lua object k username app',
      'reason key context toplevel object k username app',
    ]);
    expect(redis.call('INFO', 'stats')).toMatch('acl_access_denied_key:2');
  });

  it('is held at EXEC to the rules that it has by then', () => {
    const { redis, client } = logIn();
    client.send('MULTI');
    client.send('SET', 'app:k', 'v');
    redis.call('ACL', 'SETUSER', 'app', '-set');
    expect(client.send('EXEC')).toMatch(/^\*\[-"NOPERM ACLs rules changed/);
    expect(redis.db.get('app:k')).toBeNull();
  });

  it.each([
    ['SETUSER', 'app', 'resetchannels'],
    ['DELUSER', 'app'],
  ])('loses its subscriber by ACL %s', (...words) => {
    const { redis, client } = logIn();
    expect(client.send('PSUBSCRIBE', 'news:a*')).toMatch('NOPERM');
    client.send('SUBSCRIBE', 'news:a');
    redis.call('ACL', ...words);
    expect(client.closed).toBe(true);
  });

  it.each([
    ['redis@7.0', /^\*\[/, 0],
    ['redis@7.2', /NOPERM/, 1],
  ] as const)('is answered as %s does if it loses a key while blocked', (server, reply, left) => {
    const { redis, client } = logIn({ server, users });
    client.send('BLPOP', 'app:list', 0);
    redis.call('ACL', 'SETUSER', 'app', 'resetkeys');
    redis.call('RPUSH', 'app:list', 'job');
    expect(client.read()).toMatch(reply);
    expect(redis.db.llen('app:list')).toBe(left);
  });

  it('may use an index only if it may read all of its keys', () => {
    const { redis, client } = logIn();
    const schema = { name: 'tag' } as const;
    redis.db.ftCreate('own', schema, { prefix: 'app:user:' });
    redis.db.ftCreate('wider', schema, { prefix: ['app:', 'secret:'] });
    redis.db.ftCreate('all', schema);
    redis.db.ftAliasadd('alias', 'wider');
    expect(client.send('FT.SEARCH', 'own', '*')).toBe('*[:0]');
    for (const line of [
      'FT.SEARCH wider *',
      'FT.SEARCH alias *',
      'FT.AGGREGATE all *',
      'FT.TAGVALS all name',
      'FT.INFO all',
      'FT.ALTER all SCHEMA ADD age NUMERIC',
      'FT.ALIASADD other all',
      'FT.ALIASUPDATE other all',
      'FT.DROPINDEX all DD',
    ]) {
      expect(client.send(...line.split(' ')), line).toMatch('NOPERM');
    }
  });

  it('has all of a command or none of it by a category of Redis 6.2', () => {
    const mayRun = (server: ServerName, rules: string, line: string) =>
      !logIn({ server, users: { app: `on >secret +@all ${rules}` } })
        .client.send(...line.split(' '))!
        .includes('NOPERM');
    for (const [rules, line] of [
      ['-@dangerous', 'CLIENT SETNAME app'],
      ['-@admin', 'ACL WHOAMI'],
      ['-@all +@connection', 'SELECT 1'],
    ]) {
      expect([mayRun('redis@6.2', rules, line), mayRun('redis@7.0', rules, line)]).toEqual([
        false,
        true,
      ]);
    }
    expect(mayRun('redis@6.2', '-@dangerous +client|setname', 'CLIENT SETNAME app')).toBe(true);
  });

  it('may select its database in a transaction', () => {
    const { client } = logIn({ server: 'valkey@9.1', users: { app: `${users.app} db=1` } });
    client.send('MULTI');
    client.send('SELECT', 1);
    client.send('GET', 'app:k');
    expect(client.send('EXEC')).toBe('*[+OK $-1]');
  });

  it('is kept to its databases by Valkey 9.1', () => {
    const { client } = logIn({ server: 'valkey@9.1', users: { app: `${users.app} db=1` } });
    expect(client.send('GET', 'app:k')).toMatch('NOPERM');
    expect([client.send('SELECT', 1), client.send('GET', 'app:k')]).toEqual(['+OK', '$-1']);
  });

  it('goes back to its first rules on reset', () => {
    const { redis, client } = logIn();
    redis.call('ACL', 'SETUSER', 'app', '-get', 'allkeys');
    redis.call('ACL', 'SETUSER', 'other');
    redis.reset();
    expect(client.send('GET', 'app:k')).toBe('$-1');
    expect(client.send('GET', 'k')).toMatch('NOPERM');
    expect(redis.call('ACL', 'USERS')).toEqual(['app', 'default']);
  });

  it('loses on reset a subscriber to a channel that it did not have at first', () => {
    const { redis, client } = logIn();
    redis.call('ACL', 'SETUSER', 'app', 'allchannels');
    client.send('SUBSCRIBE', 'other');
    redis.reset();
    expect(client.closed).toBe(true);
  });

  it('gains nothing from a reset that removes it, and follows its new rules if it is made again', () => {
    const redis = new StandIn();
    redis.call('ACL', 'SETUSER', 'app', ...users.app.split(' '));
    const client = new WireClient(redis);
    client.send('AUTH', 'app', 'secret');
    redis.reset();
    expect(client.send('GET', 'k')).toMatch('NOPERM');
    redis.call('ACL', 'SETUSER', 'app', '+get', '~k');
    expect(client.send('GET', 'k')).toBe('$-1');
  });

  it('must have rules that Redis would take', () => {
    expect(() => new StandIn({ users: { app: '+nothing' } })).toThrow("modifier '+nothing'");
  });
});

describe('acceptAnyCredentials', () => {
  it('holds a connection to the user that it named, while there is one', () => {
    const { redis, client } = logIn({ acceptAnyCredentials: true });
    redis.call('ACL', 'SETUSER', 'app', ...users.app.split(' '));
    expect(client.send('GET', 'k')).toMatch('NOPERM');
    redis.reset();
    expect(client.send('GET', 'k')).toBe('$-1');
  });

  it.each([
    ['CONFIG', 'SET', 'requirepass', 'p'],
    ['ACL', 'SETUSER', 'other'],
  ])('holds until %s %s', (name, ...args) => {
    const { redis, client } = logIn({ acceptAnyCredentials: true });
    expect(client.send('AUTH', 'anything')).toBe('+OK');
    redis.call(name, ...args);
    expect(client.send('AUTH', 'app', 'secret')).toMatch('WRONGPASS');
  });
});
