import assert from 'node:assert/strict';
import { StandIn } from 'keyloft/stand-in';
import { type Argv, encodeCommand } from '../../support/resp.js';
import { WireClient } from '../../support/wire-client.js';
import type { Dice } from '../support/dice.js';
import { assertOurWords, fuzzer } from './fuzzer.js';
import { garble, toBytes, toText } from './mutate.js';
import { frozen } from './soundness.js';

const TOKENS = [
  ['*', '$', '\r\n', '\r', '\n', '*1\r\n', '*2\r\n', '*0\r\n', '*-1\r\n', '$-1\r\n', '$0\r\n'],
  ['$4\r\nPING\r\n', '$536870912\r\n', '*2147483647\r\n', '"', "'", '\\', '\\x4', ' ', 'SET k '],
].flat();
const WORDS = ['a', 'b', '', '12', 'é😀', '\udcff', '\r\n', '$1\r\n', '__proto__', 'x'.repeat(600)];
const BAD_LENGTHS = ['', 'x', '1x', '+1', '01', ' 1', '1.0', '9'.repeat(20), '1'.repeat(70_000)];

function anyWrite(dice: Dice): Argv {
  const word = () => dice.pick(WORDS);
  return dice.pick([
    ['MSET', word(), word(), word(), word()],
    ['RPUSH', 'list', word(), word(), word()],
    ['HSET', 'hash', word(), word()],
    ['APPEND', 'log', word()],
  ]);
}

const frameOf = (argv: Argv) => toText(encodeCommand(argv));

/** What comes of sending `chunks`. `WireClient` throws at a reply that is not whole and well formed. */
function outcomeOf(chunks: (string | Uint8Array)[]) {
  const redis = new StandIn({ ...frozen(), protoMaxBulkLen: 1 << 20 });
  const client = new WireClient(redis);
  for (const chunk of chunks) if (!client.closed) client.link.write(chunk);
  const replies = client.read();
  assertOurWords(replies);
  assert.equal(new WireClient(redis).send('PING'), '+PONG', 'Another connection suffered');
  return { replies, closed: client.closed, data: redis.dump() };
}

/** Some pieces go as text, which the parser reads by another route. */
function cut(dice: Dice, wire: string): (string | Uint8Array)[] {
  const chunks = [];
  for (let at = 0; at < wire.length;) {
    const bytes = toBytes(wire.slice(at, (at += 1 + dice.skewed(wire.length))));
    const text = bytes.toString();
    chunks.push(dice.oneIn(2) && bytes.equals(Buffer.from(text)) ? text : bytes);
  }
  return chunks;
}

/** Whatever the input, how it is cut into chunks makes no difference. */
export const resp = fuzzer(
  12_000,
  (dice) => {
    const request = () => (dice.oneIn(5) ? 'SET "k\\x41\\n" \'v \'\r\n' : frameOf(anyWrite(dice)));
    return garble(dice, request() + dice.some(3, request).join(''), TOKENS);
  },
  (wire, dice) => {
    const whole = outcomeOf([toBytes(wire)]);
    assert.deepEqual(outcomeOf(cut(dice, wire)), whole, 'Chunks change the outcome');
    if (whole.closed) assert.match(whole.replies, /Protocol error[^]*"$/);
    return whole.closed ? 'refused' : 'accepted';
  },
);

/** The commands before a broken or unfinished frame all run, and no part of that frame does. */
export const respPrefix = fuzzer(
  6000,
  (dice) => {
    const last = frameOf(anyWrite(dice));
    const header = dice.pick([...last.matchAll(/^\*\d+|\$\d+(?=\r\n(?!\r\n))/g)].slice(0, 3));
    const rest = last.slice(header.index + header[0].length) + frameOf(anyWrite(dice));
    const isBroken = dice.oneIn(2);
    const tail = isBroken
      ? last.slice(0, header.index + 1) + dice.pick(BAD_LENGTHS) + rest
      : last.slice(0, dice.below(last.length));
    return { commands: dice.some(3, () => anyWrite(dice)), tail, isBroken };
  },
  ({ commands, tail, isBroken }, dice) => {
    const expected = new StandIn(frozen());
    for (const [name, ...args] of commands) expected.call(String(name), ...args);
    const { closed, data } = outcomeOf(cut(dice, commands.map(frameOf).join('') + tail));
    assert.deepEqual(
      { closed, data },
      { closed: isBroken, data: expected.dump() },
      'A frame was half applied',
    );
    return closed ? 'refused' : 'accepted';
  },
);
