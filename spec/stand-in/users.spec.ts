// What the differential family of the same name does not reach.

import { describe, expect, it } from 'vitest';
import { StandIn, type StandInOptions } from '../../lib/stand-in/index.js';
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

  it('must have rules that Redis would take', () => {
    expect(() => new StandIn({ users: { app: '+nothing' } })).toThrow("modifier '+nothing'");
  });
});

describe('acceptAnyCredentials', () => {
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
