// Shows RESP2 and RESP3 replies in the manner of redis-cli.
import { fromBytes } from '../../../lib/encoding/bytes.js';
import { quote } from '../../../lib/stand-in/server/quote.js';

/** How much of a long reply is shown. */
const [MOST_ITEMS, MOST_BYTES, MOST_CHARACTERS] = [500, 10_000, 50_000];
const CARRIAGE_RETURN = 13;

/** `text` in quotes, with escapes for what cannot be seen. The console reads that form back. */
export function quoted(text: string): string {
  return quote(text, /["\\\p{C}\p{Zl}\p{Zp}]/gu);
}

/** The text of each reply in `wire`, which holds whole replies. */
export function* showReplies(wire: Uint8Array): Iterable<{ text: string; isError: boolean }> {
  let at = 0;

  function reply(): string {
    const type = String.fromCharCode(wire[at]);
    const end = wire.indexOf(CARRIAGE_RETURN, at);
    const line = fromBytes(wire, at + 1, end);
    at = end + 2;
    if (type === '+') return line;
    if (type === '-') return `(error) ${line}`;
    if (type === ':' || type === '(') return `(integer) ${line}`;
    if (type === ',') return `(double) ${line}`;
    if (type === '#') return line === 't' ? '(true)' : '(false)';
    if (type === '_' || line === '-1') return '(nil)';
    if (type === '$' || type === '=') return bulk(Number(line), type === '=');
    return aggregate(Number(line), type === '%');
  }

  function bulk(length: number, isVerbatim: boolean): string {
    const text = fromBytes(wire, at, at + Math.min(length, MOST_BYTES));
    at += length + 2;
    const rest = length > MOST_BYTES ? `… (${length} bytes in all)` : '';
    if (isVerbatim) return text.slice('txt:'.length) + rest;
    // RESP2 has no verbatim strings, and INFO is unreadable with its line ends escaped.
    return (/^# \w+\r\n/.test(text) ? text : quoted(text)) + rest;
  }

  function aggregate(length: number, isMap: boolean): string {
    const lines = [];
    const width = String(Math.min(length, MOST_ITEMS)).length;
    for (let n = 1; n <= length; n++) {
      const item = isMap ? `${reply()} => ${reply()}` : reply();
      if (n > MOST_ITEMS) continue;
      const label = `${String(n).padStart(width)}${isMap ? '#' : ')'} `;
      lines.push(label + item.replaceAll('\n', `\n${' '.repeat(label.length)}`));
    }
    if (length > MOST_ITEMS) lines.push(`… (${length} items in all)`);
    return lines.join('\n') || '(empty)';
  }

  while (at < wire.length) {
    const isError = String.fromCharCode(wire[at]) === '-';
    const text = reply();
    yield {
      isError,
      text: text.length > MOST_CHARACTERS ? `${text.slice(0, MOST_CHARACTERS)}…` : text,
    };
  }
}
