import type { Store } from '../engine/store.js';
import { compareBytes } from '../encoding/order.js';
import { quote } from './quote.js';
import { toValue } from './reply.js';
import type { Server } from './server.js';
import { Session } from './session.js';
import { findCommand } from './table/commands.js';

/** Runs a command that reads one key, with none of the dispatcher's book-keeping. */
type Read = <Result = string[]>(name: string, ...args: string[]) => Result;

/** Every key with its type, value and time to live, a line each, in a stable order. */
export function dump(server: Server): string {
  const { engine } = server;
  return engine.atomically(() => {
    const { hits, misses, touches } = engine;
    engine.touches = false;
    try {
      const stores = engine.stores.toSorted((a, b) => a.index - b.index);
      return stores.flatMap((store) => describeStore(server, store)).join('\n');
    } finally {
      Object.assign(engine, { hits, misses, touches });
    }
  });
}

function describeStore(server: Server, { index }: Store): string[] {
  const session = new Session(server);
  session.select(index);
  const run: Read = (name, ...args) =>
    toValue(findCommand(name, args)!.handler!(session.db, args, session)!) as never;

  const lines = run('keys', '*')
    .sort(compareBytes)
    .map((key) => {
      const read: Read = (name, ...args) => run(name, key, ...args);
      const type = read<string>('type');
      return `  ${show(key)} ${type} ${describeValue(type, read)}${showTtl(read('pttl'))}`;
    });
  return lines.length > 0 ? [`db${index}`, ...lines] : [];
}

function describeValue(type: string, read: Read): string {
  switch (type) {
    case 'string':
      return show(read<string>('get'));
    case 'list':
      return `[${read('lrange', '0', '-1').map(show).join(', ')}]`;
    case 'set':
      return `{${read('smembers').sort(compareBytes).map(show).join(', ')}}`;
    case 'zset':
      return showPairs(read('zrange', '0', '-1', 'WITHSCORES'), String);
    case 'hash': {
      const fields = read('hkeys').sort(compareBytes);
      const flat = fields.flatMap((field) => [field, read<string>('hget', field)]);
      const ttlOf = (field: string): number => read<number[]>('hpttl', 'FIELDS', '1', field)[0];
      return showPairs(flat, (value, field) => show(value) + showTtl(ttlOf(field)));
    }
    case 'stream': {
      const entries = read<[string, string[]][]>('xrange', '-', '+');
      return `[${entries.map(([id, fields]) => `${id} ${showPairs(fields, show)}`).join(', ')}]`;
    }
    default:
      return `(${read<number>('bf.card')} items)`;
  }
}

function showPairs(flat: string[], showValue: (value: string, name: string) => string): string {
  const names = flat.filter((_, at) => at % 2 === 0);
  const shown = names.map((name, i) => `${show(name)}: ${showValue(flat[2 * i + 1], name)}`);
  return `{${shown.join(', ')}}`;
}

function showTtl(ttl: number): string {
  return ttl < 0 ? '' : ` (expires in ${ttl} ms)`;
}

function show(text: string): string {
  return quote(text, /["\\\p{Cc}\p{Cs}]/gu);
}
