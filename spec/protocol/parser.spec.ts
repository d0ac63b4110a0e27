import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { fromBytes, toBytes } from '../../lib/encoding/bytes.js';
import { StandIn } from '../../lib/stand-in/index.js';
import { ProtocolError, RequestParser } from '../../lib/protocol/resp/parser.js';
import { encodeCommand } from '../support/resp.js';
import { WireClient } from '../support/wire-client.js';

/** The requests in `chunks`, followed by the message of any protocol error. */
function parse(chunks: Iterable<string | Uint8Array>) {
  const parser = new RequestParser({ authenticated: true, maxBulkLength: 2 ** 29 });
  const results: (string[] | string)[] = [];
  try {
    for (const chunk of chunks) {
      parser.push(chunk);
      for (let request; (request = parser.next());) results.push([request.name, ...request.args]);
    }
  } catch (error) {
    if (!(error instanceof ProtocolError)) throw error;
    results.push(error.message);
  }
  return results;
}

function* cut(bytes: Uint8Array, sizes: number[]) {
  for (let at = 0, i = 0; at < bytes.length; i++) {
    yield bytes.subarray(at, (at += sizes[i % sizes.length]));
  }
}

const sizes = fc.array(fc.integer({ min: 1, max: 30 }), { minLength: 1 });

describe('RequestParser', () => {
  it('reads the same commands however they are cut', () => {
    const word = fc.oneof(
      fc.string({ unit: 'binary' }),
      fc.uint8Array().map((bytes) => fromBytes(bytes)),
    );
    fc.assert(
      fc.property(fc.array(fc.array(word, { minLength: 1 })), sizes, (commands, cuts) => {
        expect(parse(cut(Buffer.concat(commands.map(encodeCommand)), cuts))).toEqual(commands);
      }),
      { numRuns: 300 },
    );
  });

  it('makes the same of arbitrary bytes however they are cut', () => {
    const piece = fc.oneof(
      fc.constantFrom(
        ...['*1\r\n', '*2\r\n', '$1\r\n', '$0\r\n', '\r\n', ...'*$\r\n-01 "\'\\'.split('')].map(
          (text) => Buffer.from(text),
        ),
      ),
      fc.uint8Array({ maxLength: 2 }),
    );
    fc.assert(
      fc.property(fc.array(piece, { maxLength: 30, size: 'max' }), sizes, (pieces, cuts) => {
        const bytes = Buffer.concat(pieces);
        expect(parse(cut(bytes, cuts))).toEqual(parse([bytes]));
      }),
      { numRuns: 3000 },
    );
  });

  it('makes the same of text as of its bytes, whole or cut', () => {
    const piece = fc.oneof(
      fc.constantFrom('*1\r\n', '*2\r\n', '$2\r\né\r\n', '$4\r\n😀\r\n', '$4\r\n日a\r\n'),
      fc.constantFrom('$1\r\n', '$2\r\n', '$3\r\n', '\r\n', '\r', 'é', '😀', 'a', '\udcc3'),
    );
    fc.assert(
      fc.property(fc.array(fc.array(piece), { maxLength: 3 }), (pieces) => {
        const chunks = pieces.map((some) => some.join(''));
        chunks[0] = `*2\r\n$2\r\né\r\n${chunks[0] ?? ''}`;
        expect(parse(chunks)).toEqual(parse(chunks.map(toBytes)));
      }),
      { numRuns: 3000 },
    );
  });

  it('takes text as UTF-8', () => {
    expect(parse(['*2\r\n$4\r\nECHO\r\n$5\r\né', '日\r\nPING\r\n'])).toEqual([
      ['ECHO', 'é日'],
      ['PING'],
    ]);
  });

  it('reads a long value and a long command from tiny chunks', () => {
    const commands = [['SET', 'k', 'v'.repeat(1_000_000)], Array<string>(50_000).fill('a')];
    expect(parse(cut(Buffer.concat(commands.map(encodeCommand)), [7]))).toEqual(commands);
  });

  it.each([
    ['set  k\tv\n', ['set', 'k', 'v']],
    ['\r\n\r\n*0\r\n*-1\r\nping\r\n', ['ping']],
    ['a "b c" "" \'d\\\'\\n\'\r\n', ['a', 'b c', '', "d'\\n"]],
    ['a "\\xc3\\xa9\\n\\"\\xZ" b"c d"\r\n', ['a', 'é\n"xZ', 'bc d']],
  ])('splits the inline command %j', (line, words) => {
    expect(parse([line])).toEqual([words]);
  });
});

describe('a bad frame', () => {
  it.each([
    ['invalid multibulk length', '*x\r\n'],
    ['invalid multibulk length', '*2147483648\r\n'],
    ["expected '$', got ':'", '*1\r\n:1\r\n'],
    ['invalid bulk length', '*1\r\n$-1\r\n'],
    ['invalid bulk length', '*1\r\n$01\r\n'],
    ['invalid bulk length', '*1\r\n$536870913\r\n'],
    ['unbalanced quotes in request', 'get "k\r\n'],
    ['unbalanced quotes in request', 'get "k"x\r\n'],
    ['too big inline request', 'x'.repeat(70_000)],
    ['too big mbulk count string', `*${'1'.repeat(70_000)}`],
    ['too big bulk count string', `*1\r\n$${'1'.repeat(70_000)}`],
  ])('gets "%s" and closes its own connection alone', (message, input) => {
    const redis = new StandIn();
    const [client, other] = [new WireClient(redis), new WireClient(redis)];
    expect(client.write(`PING\r\n${input}`)).toBe(`+PONG -"ERR Protocol error: ${message}"`);
    expect(client.closed).toBe(true);
    expect(client.send('PING')).toBe('');
    expect(other.send('PING')).toBe('+PONG');
  });

  it('is one beyond proto-max-bulk-len', () => {
    const redis = new StandIn();
    redis.call('CONFIG', 'SET', 'proto-max-bulk-len', '1mb');
    expect(new WireClient(redis).write('*1\r\n$1048576\r\n')).toBe('');
    expect(new WireClient(redis).write('*1\r\n$1048577\r\n')).toContain('invalid bulk length');
  });

  it('is any large one before AUTH', () => {
    const redis = new StandIn({ password: 'p' });
    expect(new WireClient(redis).write('*11\r\n')).toContain('unauthenticated multibulk length');
    expect(new WireClient(redis).write('*1\r\n$16385\r\n')).toContain(
      'unauthenticated bulk length',
    );
  });
});
