// A JSON key against JSON.parse and JSON.stringify through a string key, on documents of 10 kB.
// `npm run bench -- json 100` runs one size. The larger one takes over 2 GB of memory.
import { Database } from 'keyloft';
import { isolated } from './support/isolate.js';
import { liveBytes, nanosPerOperation } from './support/measure.js';
import { printTable, times } from './support/report.js';

const BATCH = 200;
const EFFORT = { time: 1000, warmupTime: 500 };

function accountOf(id: number) {
  const orders = Array.from({ length: 52 }, (_, n) => ({
    id: 100 * id + n,
    status: n % 7 === 0 ? 'open' : 'shipped',
    total: n + 0.25,
    items: ['lamp', 'desk'],
    note: 'Leave it with the neighbour at number twelve if nobody answers the door, and ring twice first, as the bell is quiet.',
  }));
  return { id, profile: { name: `User ${id}`, address: { city: 'Oslo' } }, visits: 0, orders };
}

type Account = ReturnType<typeof accountOf>;

const SAMPLE = accountOf(0);

function changeText(db: Database, key: string, change: (account: Account) => unknown): boolean {
  const account = readText(db, key);
  change(account);
  return db.set(key, JSON.stringify(account));
}

function readText(db: Database, key: string): Account {
  return JSON.parse(db.get(key)!) as Account;
}

type Operation = (db: Database, key: string) => unknown;

const operations = {
  'read one path': {
    json: (db, key) => db.jsonGet(key, '$.profile.address.city'),
    string: (db, key) => readText(db, key).profile.address.city,
  },
  'read one order': {
    json: (db, key) => db.jsonGet(key, '$.orders[30]'),
    string: (db, key) => readText(db, key).orders[30],
  },
  'set one path': {
    json: (db, key) => db.jsonSet(key, '$.orders[30].status', 'lost'),
    string: (db, key) => changeText(db, key, ({ orders }) => (orders[30].status = 'lost')),
  },
  'add to a number': {
    json: (db, key) => db.jsonNumincrby(key, '$.visits', 1),
    string: (db, key) => changeText(db, key, (account) => account.visits++),
  },
  'filter the orders': {
    json: (db, key) => db.jsonGet(key, '$.orders[?(@.status == "open")].id'),
    string: (db, key) =>
      readText(db, key)
        .orders.filter(({ status }) => status === 'open')
        .map(({ id }) => id),
  },
  'read it all': { json: (db, key) => db.jsonGet(key), string: readText },
  'write it all': {
    json: (db, key) => db.jsonSet(key, '$', SAMPLE),
    string: (db, key) => db.set(key, JSON.stringify(SAMPLE)),
  },
} satisfies Record<string, Record<Job['contestant'], Operation>>;

interface Job {
  contestant: 'json' | 'string';
  count: number;
}

const run = await isolated(async ({ contestant, count }: Job) => {
  const keys = Array.from({ length: count }, (_, id) => `account:${id}`);
  const db = new Database();
  const before = liveBytes();
  keys.forEach((key, id) => {
    const text = JSON.stringify(accountOf(id));
    // Parsing gives each document strings of its own, as one from outside would have.
    if (contestant === 'json') db.jsonSet(key, '$', JSON.parse(text) as Account);
    else db.set(key, text);
  });
  const figures: Record<string, number> = { 'bytes a document': (liveBytes() - before) / count };
  let at = 0;
  for (const [name, { [contestant]: operate }] of Object.entries(operations)) {
    figures[name] = await nanosPerOperation(
      BATCH,
      () => {
        for (let n = 0; n < BATCH; n++) operate(db, keys[(at = (at + 7919) % count)]);
      },
      EFFORT,
    );
  }
  return figures;
});

process.env.NODE_OPTIONS = '--max-old-space-size=6000';
const counts = process.argv.length > 2 ? process.argv.slice(2).map(Number) : [100, 100_000];
printTable(
  `Documents of ${JSON.stringify(SAMPLE).length} bytes, ns per operation`,
  ['Documents', 'Operation', 'JSON key', 'String key', 'Ratio'],
  counts.flatMap((count) => {
    const [ours, text] = [run({ contestant: 'json', count }), run({ contestant: 'string', count })];
    return Object.entries(ours).map(([name, own]) => [
      count,
      name,
      own,
      text[name],
      times(text[name] / own),
    ]);
  }),
);
