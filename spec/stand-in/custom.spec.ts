import { describe, expect, it } from 'vitest';
import { StandIn } from '../../lib/stand-in/index.js';
import { WireClient } from '../support/wire-client.js';

describe('define', () => {
  it('adds a command for clients, transactions and scripts, until it is removed', () => {
    const redis = new StandIn();
    const client = new WireClient(redis);
    const script = ['EVAL', 'return redis.call("twice", "n")', 0] as const;
    const remove = redis.define('TWICE', ([key], db) => db.incrby(key, 2), { keys: 1 });
    expect(client.send('twice', 'n')).toBe(':2');
    expect([['MULTI'], ['TWICE', 'n'], ['EXEC']].map((argv) => client.send(...argv))[2]).toBe(
      '*[:4]',
    );
    expect(client.send(...script)).toBe(':6');
    expect(client.send('TWICE')).toMatch('wrong number of arguments');
    expect(() => new StandIn().call('TWICE', 'n')).toThrow('unknown command');
    remove();
    expect(client.send(...script)).toMatch('Unknown Redis command');
  });

  it('is subject to ACLs', () => {
    const redis = new StandIn({ users: { default: 'resetkeys ~a' } });
    redis.define('PEEK', () => 1, { keys: 1, readOnly: true });
    const client = new WireClient(redis);
    expect(client.send('PEEK', 'a')).toBe(':1');
    expect(client.send('PEEK', 'b')).toMatch('NOPERM');
  });
});

describe('stub', () => {
  it.each([
    ['OK', '+OK'],
    ['a\r\n+b', '$"a\\r\\n+b"'],
    [[1, null, 1.5], '*[:1 _ ,1.5]'],
    [{ a: true }, '%[$a #t]'],
    [new Error('no\r\n+OK'), '-"ERR no  +OK"'],
    [new Error('BUSY wait'), '-"BUSY wait"'],
  ])('replies %j', (reply, wire) => {
    const redis = new StandIn();
    const client = new WireClient(redis);
    client.send('HELLO', 3);
    redis.stub('get', reply);
    expect(client.send('GET', 'k')).toBe(wire);
  });

  it('answers in place of the command, so many times, in a script too', () => {
    const redis = new StandIn();
    redis.stub('incr', ([key]) => key, { times: 1 });
    expect(
      redis.call('EVAL', 'return { redis.call("incr", "n"), redis.call("incr", "n") }', 0),
    ).toEqual(['n', 1]);
  });

  it('can answer a command that is otherwise refused, until reset', () => {
    const redis = new StandIn();
    redis.stub('bgrewriteaof', 'OK');
    expect(redis.call('BGREWRITEAOF')).toBe('OK');
    redis.reset();
    expect(() => redis.call('BGREWRITEAOF')).toThrow('not supported');
  });

  it('can make a transaction lose its race', () => {
    const redis = new StandIn();
    const client = new WireClient(redis);
    redis.stub('exec', null);
    const replies = [['MULTI'], ['SET', 'k', 'v'], ['EXEC'], ['GET', 'k']].map((argv) =>
      client.send(...argv),
    );
    expect(replies).toEqual(['+OK', '+QUEUED', '*-1', '$-1']);
  });
});
