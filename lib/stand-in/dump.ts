import { formatDouble } from '../encoding/float.js';
import { compareBytes } from '../encoding/order.js';
import type { TypeName } from '../engine/stored.js';
import { fieldPairs } from '../protocol/arguments.js';
import { stringify } from '../types/json/stringify.js';
import { quote } from './server/quote.js';
import type { ExactDatabase, Server } from './server/server.js';
import type { Session } from './session.js';

const VALUES: Record<TypeName, (db: ExactDatabase, key: string) => string> = {
  string: (db, key) => show(db.get(key)!),
  list: (db, key) => `[${db.lrange(key, 0, -1).map(show).join(', ')}]`,
  set: (db, key) => `{${db.smembers(key).sort(compareBytes).map(show).join(', ')}}`,
  zset: (db, key) =>
    showPairs(
      db
        .zrange(key, 0, -1, { withScores: true })
        .map(({ member, score }) => [member, formatDouble(score)]),
    ),
  hash: (db, key) =>
    showPairs(
      db
        .hkeys(key)
        .sort(compareBytes)
        .map((field) => [field, show(db.hget(key, field)!) + showTtl(db.hpttl(key, [field])[0])]),
    ),
  stream(db, key) {
    const entries = db.xrange(key, '-', '+', { flat: true }).map(({ id, fields }) => {
      return `${id} ${showPairs(fieldPairs(fields, 0).map(([name, value]) => [name, show(value)]))}`;
    });
    return `[${entries.join(', ')}]`;
  },
  'MBbloom--': (db, key) => `(${db.bfCard(key)} items)`,
  'ReJSON-RL': (db, key) => stringify(db.jsonGetNode(key, '.')!),
};

/** Every key with its type, value and time to live, a line each, in a stable order. */
export function dump(server: Server<Session>): string {
  const { engine } = server;
  return engine.atomically(() => {
    const { hits, misses, touches } = engine;
    engine.touches = false;
    try {
      const indexes = engine.stores.map(({ index }) => index).sort((a, b) => a - b);
      return indexes.flatMap((index) => describe(server.database(index), index)).join('\n');
    } finally {
      Object.assign(engine, { hits, misses, touches });
    }
  });
}

function describe(db: ExactDatabase, index: number): string[] {
  const lines = db
    .keys('*')
    .sort(compareBytes)
    .map((key) => {
      const { type } = db.peek(key)!;
      return `  ${show(key)} ${type} ${VALUES[type](db, key)}${showTtl(db.pttl(key))}`;
    });
  return lines.length > 0 ? [`db${index}`, ...lines] : [];
}

function showPairs(pairs: [name: string, shown: string][]): string {
  return `{${pairs.map(([name, shown]) => `${show(name)}: ${shown}`).join(', ')}}`;
}

function showTtl(ttl: number | bigint): string {
  return ttl < 0 ? '' : ` (expires in ${ttl} ms)`;
}

function show(text: string): string {
  return quote(text, /["\\\p{Cc}\p{Cs}]/gu);
}
