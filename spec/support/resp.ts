// A client's side of RESP, written apart from the stand-in's so that each checks the other.

import { isAscii, toBytes } from '../../lib/encoding/bytes.js';

/** A command. In a string, U+DC80 to U+DCFF stand for single bytes. */
export type Argv = readonly (string | number)[];

/** One reply. `text` has a character for each byte; an aggregate has its count there. */
export interface Frame {
  readonly type: string;
  readonly text: string;
  readonly items?: readonly Frame[];
}

export function encodeCommand(argv: Argv): Buffer {
  let wire = `*${argv.length}\r\n`;
  for (const argument of argv) {
    const text = String(argument);
    const bytes = isAscii(text) ? text : Buffer.from(toBytes(text)).toString('latin1');
    wire += `$${bytes.length}\r\n${bytes}\r\n`;
  }
  return Buffer.from(wire, 'latin1');
}

/** Where the reply that starts at `at` in `wire` ends, or -1 if it has not all arrived. */
export function endOfFrame(wire: string, at: number): number {
  for (let missing = 1; missing > 0; missing--) {
    const end = wire.indexOf('\r\n', at);
    if (end < 0) return -1;
    const type = wire[at];
    const count = '$=*~>%'.includes(type) ? Number(wire.slice(at + 1, end)) : -1;
    at = end + 2;
    if (count < 0) continue;
    if ('$='.includes(type)) at += count + 2;
    else missing += type === '%' ? 2 * count : count;
  }
  return at <= wire.length ? at : -1;
}

/** Parses whole replies from `wire`, which has a character for each byte. */
export function parseFrames(wire: string): Frame[] {
  let at = 0;
  const read = (): Frame => {
    const end = wire.indexOf('\r\n', at);
    if (end < 0) throw new Error(`Truncated reply: ${JSON.stringify(wire.slice(-200))}`);
    const type = wire[at];
    const text = wire.slice(at + 1, end);
    const count = Number(text);
    at = end + 2;
    if (text === '-1' && '$*'.includes(type)) return { type: `${type}-1`, text: '' };
    if ('$='.includes(type)) return { type, text: wire.slice(at, (at += count + 2) - 2) };
    if (!'*~>%'.includes(type)) return { type, text };
    return { type, text, items: Array.from({ length: type === '%' ? 2 * count : count }, read) };
  };
  const frames = [];
  while (at < wire.length) frames.push(read());
  return frames;
}

/** A frame on one line. Two frames show alike only if their bytes are the same. */
export function show(frame: Frame | undefined): string {
  if (!frame) return '(nothing)';
  if (frame.items) return `${frame.type}[${frame.items.map(show).join(' ')}]`;
  return frame.type + (/^[\w.+-]*$/.test(frame.text) ? frame.text : JSON.stringify(frame.text));
}
