// Shows the start of a key's value. It reads through `StandIn.call`, never the user's session.
import type { StandIn } from 'keyloft/stand-in';
import { count } from '../../format.js';
import { quoted } from './replies.js';

const [MOST_ITEMS, MOST_CHARACTERS] = [100, 10_000];

/** Runs a command on the key. */
type Ask = <Reply = string[]>(command: string, ...rest: (string | number)[]) => Reply;

const READERS: Record<string, (ask: Ask) => string> = {
  string: (ask) => quoted(ask('GETRANGE', 0, 4 * MOST_CHARACTERS)),
  list: (ask) => items(ask('LRANGE', 0, MOST_ITEMS - 1).map(quoted), ask('LLEN')),
  set: (ask) => items(scan(ask, 'SSCAN').map(quoted), ask('SCARD')),
  hash: (ask) => items(pairs(scan(ask, 'HSCAN'), quoted), ask('HLEN')),
  zset: (ask) => items(pairs(ask('ZRANGE', 0, MOST_ITEMS - 1, 'WITHSCORES')), ask('ZCARD')),
  stream(ask) {
    const entries = ask<[string, string[]][]>('XRANGE', '-', '+', 'COUNT', MOST_ITEMS);
    const lines = entries.map(([id, fields]) => [id, ...pairs(fields, quoted)].join('\n  '));
    return items(lines, ask('XLEN'));
  },
  'ReJSON-RL': (ask) => ask('JSON.GET', 'INDENT', '  ', 'NEWLINE', '\n', 'SPACE', ' '),
  'MBbloom--': (ask) => pairs(ask('BF.INFO').map(String)).join('\n'),
};

/** The value of `key` as text, cut short if it is long. */
export function showValue(redis: StandIn, database: number, key: string): string {
  // Looking at a key must not save it from eviction.
  redis.call('CLIENT', 'NO-TOUCH', 'ON');
  redis.call('SELECT', database);
  const ask = ((command, ...rest) => redis.call(command, key, ...rest)) as Ask;
  const type = ask<string>('TYPE');
  const text = READERS[type]?.(ask) ?? `(${type})`;
  return text.length > MOST_CHARACTERS ? `${text.slice(0, MOST_CHARACTERS)}…` : text;
}

function scan(ask: Ask, command: string): string[] {
  return ask<[string, string[]]>(command, 0, 'COUNT', MOST_ITEMS)[1];
}

function pairs(flat: string[], showSecond = (text: string) => text): string[] {
  return flat.flatMap((name, at) => (at % 2 ? [] : `${quoted(name)}: ${showSecond(flat[at + 1])}`));
}

function items(lines: string[], total: number): string {
  const shown = lines.slice(0, MOST_ITEMS);
  if (total > shown.length) shown.push(`… (${count(total)} in all)`);
  return shown.join('\n') || '(empty)';
}
