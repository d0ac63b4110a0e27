import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { KeyloftError } from '../../lib/core/error.js';
import * as shapes from '../../lib/protocol/reply.js';
import { ReplyWriter } from '../../lib/protocol/resp/writer.js';

function encode(reply: shapes.Reply, protocol: shapes.Protocol) {
  const writer = new ReplyWriter();
  writer.write(reply, protocol);
  return Buffer.from(writer.take()).toString('latin1').replaceAll('\r\n', '|');
}

describe('ReplyWriter', () => {
  it.each<[shapes.Reply, string, string?]>([
    ['é\udcff', '$3|\xc3\xa9\xff|'],
    [Uint8Array.of(0, 255), '$2|\0\xff|'],
    [[0, -1, 1000, 2 ** 53, true], '*5|:0|:-1|:1000|:9007199254740992|:1|'],
    [-(2n ** 63n), ':-9223372036854775808|'],
    [new KeyloftError('ERR a\r\n+b'), '-ERR a  +b|'],
    [shapes.OK, '+OK|'],
    [null, '$-1|', '_|'],
    [shapes.NULL_ARRAY, '*-1|', '_|'],
    [shapes.double(1.5), '$3|1.5|', ',1.5|'],
    [shapes.boolean(false), ':0|', '#f|'],
    [shapes.bigNumber('12'), '$2|12|', '(12|'],
    [shapes.verbatim('hi'), '$2|hi|', '=6|txt:hi|'],
    [shapes.map([1, 2]), '*2|:1|:2|', '%1|:1|:2|'],
    [shapes.set([1]), '*1|:1|', '~1|:1|'],
    [shapes.pairs([1, 2, 3, 4]), '*4|:1|:2|:3|:4|', '*2|*2|:1|:2|*2|:3|:4|'],
    [shapes.several([shapes.push([1]), shapes.push([2])]), '*1|:1|*1|:2|', '>1|:1|>1|:2|'],
  ])('encodes case %#', (reply, resp2, resp3 = resp2) => {
    expect([encode(reply, 2), encode(reply, 3)]).toEqual([resp2, resp3]);
  });

  it('never changes bytes that it has handed out', () => {
    const text = fc.tuple(fc.string({ unit: 'binary' }), fc.constantFrom(1, 9, 700));
    fc.assert(
      fc.property(fc.array(fc.array(text)), (batches) => {
        const writer = new ReplyWriter();
        let expected = '';
        const taken = batches.map((batch) => {
          for (const value of batch.map(([unit, times]) => unit.repeat(times))) {
            writer.write(value, 2);
            expected += `$${Buffer.byteLength(value)}\r\n${value}\r\n`;
          }
          return writer.take();
        });
        return Buffer.concat(taken).toString() === expected;
      }),
    );
  });
});
