import { createHash } from 'node:crypto';
import { expect, it } from 'vitest';
import { StandIn, type ConnectOptions } from '../../lib/stand-in/index.js';
import { encodeCommand, type Argv } from '../support/resp.js';

const SCRIPT = '#!lua flags=allow-key-locking\nreturn 1';
const DIGEST = createHash('sha1').update(SCRIPT).digest('hex');
const REFUSAL = '-ERR Unexpected flag in script shebang: allow-key-locking';

function connect(redis: StandIn, options?: ConnectOptions) {
  let reply = '';
  const link = redis.connect(
    { onData: (bytes) => (reply = Buffer.from(bytes).toString()) },
    options,
  );
  return (...argv: Argv) => (link.write(encodeCommand(argv)), reply.trim());
}

it("takes Upstash's script flag only from Upstash's clients, even once it is cached", () => {
  const redis = new StandIn();
  const [upstash, plain] = [connect(redis, { dialect: 'upstash' }), connect(redis)];
  expect(plain('EVAL', SCRIPT, 0)).toBe(REFUSAL);
  expect(upstash('EVAL', SCRIPT, 0)).toBe(':1');
  expect(upstash('EVALSHA', DIGEST, 0)).toBe(':1');
  expect(plain('EVAL', SCRIPT, 0)).toBe(REFUSAL);
  expect(plain('SCRIPT', 'LOAD', SCRIPT)).toBe(REFUSAL);
  expect(plain('EVALSHA', DIGEST, 0)).toMatch(/^-NOSCRIPT/);
});

it('heeds the flags beside it', () => {
  const upstash = connect(new StandIn(), { dialect: 'upstash' });
  const write = (flags: string) => `#!lua flags=${flags}\nreturn redis.call('SET', 'k', 1)`;
  expect(upstash('EVAL', write('allow-key-locking,no-writes'), 0)).toContain('not allowed');
  expect(upstash('EVAL', write('allow-key-locking,other'), 0)).toContain('shebang: other');
});

it('refuses an unknown dialect', () => {
  expect(() => connect(new StandIn(), { dialect: 'other' as never })).toThrow('dialect');
});
