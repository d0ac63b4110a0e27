// What the transcripts of a real server cannot show.

import { createHash } from 'node:crypto';
import fc from 'fast-check';
import luaparse from 'luaparse';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { ManualClock } from '../../lib/core/manual-clock.js';
import { StandIn } from '../../lib/stand-in/index.js';
import { sha1 } from '../../lib/stand-in/scripting/sha1.js';

const run = (script: string) => new StandIn().call('EVAL', script, 0);

afterEach(() => void vi.restoreAllMocks());

describe('faults that other fakes have had', () => {
  it('replies null for nil', () => expect(run('return nil')).toBeNull());

  it('hands a missing value to Lua as false', () => {
    expect(run('return redis.call("hget", "h", "f") == false')).toBe(1);
  });

  it('has cmsgpack', () => {
    expect(run('return cmsgpack.unpack(cmsgpack.pack({"x", {300}}))')).toEqual(['x', [300]]);
  });
});

describe('a script', () => {
  it('inherits neither the database nor the protocol of the one before it', () => {
    const standIn = new StandIn();
    standIn.call('SET', 'here', 'yes');
    standIn.call('EVAL', 'redis.call("select", 3) redis.setresp(3)', 0);
    const script = 'return {redis.call("get", "here"), type(redis.call("get", "missing"))}';
    expect(standIn.call('EVAL', script, 0)).toEqual(['yes', 'boolean']);
  });

  it('that raises a function or a userdata reports it as tostring does', () => {
    expect(() => run('error(type)')).toThrow(/^ERR function: 0x[\da-f]{12} script: /);
    expect(() => run('error(cjson.null)')).toThrow(/^ERR userdata: \(nil\) script: /);
  });

  it('sees one instant, however the clock moves', () => {
    let now = 1_000_000;
    const redis = new StandIn({ clock: { now: () => (now += 1000), setTimer: () => () => {} } });
    const script = `redis.call('set', 'k', 'v', 'px', 1)
      local before, clock = redis.call('time')[1], os.clock()
      return {redis.call('get', 'k'), redis.call('time')[1] - before, os.clock() - clock}`;
    expect(redis.call('EVAL', script, 0)).toEqual(['v', 0, 0]);
    expect(redis.call('GET', 'k')).toBeNull();
  });

  it('wakes blocked clients only once it has ended', () => {
    const redis = new StandIn({ clock: new ManualClock() });
    let wire = '';
    redis
      .connect({ onData: (bytes) => void (wire += Buffer.from(bytes).toString()) })
      .write('BLPOP q 0\r\n');
    const script = 'redis.call("lpush", "q", "a") return redis.call("lpush", "q", "b")';
    expect(redis.call('EVAL', script, 0)).toBe(2);
    expect(wire).toBe('*2\r\n$1\r\nq\r\n$1\r\nb\r\n');
  });

  it('is compiled once, however it is called', () => {
    const parse = vi.spyOn(luaparse, 'parse');
    const redis = new StandIn();
    redis.call('EVAL', 'return 1', 0);
    redis.call('EVAL_RO', 'return 1', 0);
    redis.call('EVALSHA', redis.call('SCRIPT', 'LOAD', 'return 1') as string, 0);
    expect(parse).toHaveBeenCalledTimes(1);
  });

  it("counts a command's error once when it passes it on", () => {
    const redis = new StandIn();
    for (const script of [
      'redis.call("incrby", "n", "x")',
      'return redis.pcall("nope")',
      'error("x")',
    ]) {
      expect(() => redis.call('EVAL', script, 0)).toThrow('ERR');
    }
    expect(redis.call('INFO', 'errorstats')).toContain('errorstat_ERR:count=3\r\n');
  });

  it('begins each run with new locals, even after one that failed', () => {
    const redis = new StandIn();
    const script = `local calls, last = 0
      local function count() calls = calls + 1 return {calls, last or 'none'} end
      local seen = count()
      last = ARGV[1]
      assert(last ~= 'fail')
      return seen`;
    expect(() => redis.call('EVAL', script, 0, 'fail')).toThrow('assertion failed');
    expect(redis.call('EVAL', script, 0, 'a')).toEqual([1, 'none']);
    expect(redis.call('EVAL', script, 0, 'b')).toEqual([1, 'none']);
  });

  it('leaves nothing behind for another stand-in', () => {
    const [first, second] = [new StandIn(), new StandIn()];
    const digest = first.call('SCRIPT', 'LOAD', 'return 1') as string;
    first.call('EVAL', 'cjson.encode_number_precision(2)', 0);
    expect(second.call('SCRIPT', 'EXISTS', digest)).toEqual([0]);
    expect(second.call('EVAL', 'return cjson.encode(1234)', 0)).toBe('1234');
  });

  it('leaves nothing behind after a reset, but is still cached', () => {
    const redis = new StandIn();
    const script = `local seen = {cjson.encode(1234), tostring(math.random())}
      cjson.encode_number_precision(2)
      return seen`;
    const digest = redis.call('SCRIPT', 'LOAD', script) as string;
    const fresh = redis.call('EVALSHA', digest, 0);
    redis.call('FUNCTION', 'LOAD', '#!lua name=a\nredis.register_function("f", function() end)');
    redis.reset();
    expect(redis.call('EVALSHA', digest, 0)).toEqual(fresh);
    expect(redis.call('FUNCTION', 'LIST')).toEqual([]);
  });

  it.each(['__proto__', 'constructor', 'prototype', 'list', 'code', 'length'])(
    'finds nothing of JavaScript under the name %s',
    (name) => {
      const script = `return {type(({}).${name}), type(('').${name}), type(cjson.decode('{}').${name}),
        type(rawget(_G, '${name}')), (pcall(function() return type.${name} end))}`;
      expect(run(script)).toEqual(['nil', 'nil', 'nil', 'nil', null]);
    },
  );

  it.each(['coroutine.create', 'coroutine.wrap', 'string.dump'])(
    'is told that %s is left out',
    (name) => {
      expect(() => run(`${name}(function() end)`)).toThrow(`${name} is not supported by keyloft`);
    },
  );

  it('gets a reply or an error of its own, whatever its tokens', () => {
    const onError = vi.fn();
    const redis = new StandIn({ onError, scriptLimits: { steps: 10_000 } });
    const token = fc.constantFrom(
      ...'return local x = , ( ) { } [ ] [[ ]] -- " \' \\300 \n . .. ... : :: ; 1 0x # - and if then end do for in while break function type é'.split(
        ' ',
      ),
    );
    fc.assert(
      fc.property(fc.array(token, { maxLength: 8 }), (tokens) => {
        try {
          redis.call('EVAL', tokens.join(' '), 0);
        } catch (error) {
          expect((error as Error).message).toMatch(/user_script:\d|budget/);
        }
        expect(onError).not.toHaveBeenCalled();
      }),
      { numRuns: 1000 },
    );
  });
});

it('has no debugger, and says so', () => {
  const redis = new StandIn();
  expect(redis.call('SCRIPT', 'DEBUG', 'no')).toBe('OK');
  expect(() => redis.call('SCRIPT', 'DEBUG', 'yes')).toThrow('debugger is not supported');
});

it("computes SHA-1 as Node's crypto does", () => {
  fc.assert(
    fc.property(fc.uint8Array({ maxLength: 300, size: 'max' }), (bytes) => {
      expect(sha1(String.fromCharCode(...bytes))).toBe(
        createHash('sha1').update(bytes).digest('hex'),
      );
    }),
  );
});
