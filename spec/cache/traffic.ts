// Seeded patterns of traffic, and an exact LRU to hold a policy against.
import { createRandom, type Random } from '../../lib/core/random.js';

/** Anything that caches, by numbered keys. */
export interface Subject {
  read(key: number): boolean;
  write(key: number): void;
  delete(key: number): void;
}

export function exactLru(capacity: number): Subject {
  const keys = new Set<number>();
  const oldest = keys.values();
  return {
    read: (key) => keys.delete(key) && Boolean(keys.add(key)),
    write(key) {
      keys.delete(key);
      if (keys.add(key).size > capacity) keys.delete(oldest.next().value!);
    },
    delete: (key) => void keys.delete(key),
  };
}

/** Sends requests to a subject, and counts the reads that a pattern is about. */
export class Client {
  hits = 0;
  reads = 0;
  readonly random: Random = createRandom(7);
  #nextKey: number;

  constructor(
    readonly subject: Subject,
    readonly capacity: number,
  ) {
    this.#nextKey = 20 * capacity;
  }

  /** The first of `count` keys that have never been used. */
  freshKeys(count: number) {
    return (this.#nextKey += count) - count;
  }

  share(ofCapacity: number) {
    return Math.max(1, Math.floor(ofCapacity * this.capacity));
  }

  below(limit: number) {
    return Math.floor(this.random() * limit);
  }

  read(key: number) {
    const isHit = this.subject.read(key);
    this.reads++;
    this.hits += Number(isHit);
    return isHit;
  }

  readThrough(key: number) {
    if (!this.read(key)) this.subject.write(key);
  }

  /** Uncounted requests for pages, with Zipf's popularity over ten times the capacity. */
  browse(count: number) {
    const span = (10 * this.capacity + 1) ** 0.1 - 1;
    repeat(count, () => this.load(Math.floor((this.random() * span + 1) ** 10) - 1));
  }

  /** An uncounted read-through. */
  load(key: number) {
    if (!this.subject.read(key)) this.subject.write(key);
  }
}

export function repeat(count: number, step: (index: number) => void) {
  for (let index = 0; index < count; index++) step(index);
}

export type Pattern = (client: Client) => void;

/** Calls `step` with one new key after another, for many times the capacity. */
function stream(client: Client, laps: number, step: (key: number, first: number) => void) {
  const count = Math.max(laps * client.capacity, 2000);
  const first = client.freshKeys(count);
  repeat(count, (index) => step(first + index, first));
}

function writtenThenRead(...lags: number[]): Pattern {
  return (client) =>
    stream(client, 10, (key, first) => {
      client.subject.write(key);
      for (const lag of lags)
        if (key - client.share(lag) >= first) client.read(key - client.share(lag));
    });
}

function sessions(isResaved: boolean): Pattern {
  return (client) => {
    const active = Array.from({ length: client.share(0.4) }, () => client.freshKeys(1));
    active.forEach((key) => client.subject.write(key));
    stream(client, 8, (key) => {
      client.subject.write((active[client.below(active.length)] = key));
      repeat(5, () => {
        const session = active[client.below(active.length)];
        if (client.read(session) && isResaved) client.subject.write(session);
      });
    });
  };
}

function warming(client: Client) {
  const count = client.share(0.85);
  const first = client.freshKeys(count);
  repeat(count, (index) => client.subject.write(first + index));
  repeat(count, (index) => client.read(first + index));
}

/** Patterns in which recency is what counts. */
export const RECENCY: Record<string, Pattern> = {
  'written, then read soon': writtenThenRead(0.15),
  'written, then read late': writtenThenRead(0.45),
  'written, then read three times': writtenThenRead(0.1, 0.3, 0.5),
  sessions: sessions(false),
  'sessions that are saved at each request': sessions(true),
  warming,
  'batches that are read newest first': (client) =>
    repeat(3, () => {
      const count = client.share(0.9);
      const first = client.freshKeys(count);
      repeat(count, (index) => client.subject.write(first + index));
      repeat(count, (index) => client.read(first + count - 1 - index));
    }),
  'codes that are deleted once used': (client) =>
    stream(client, 10, (key, first) => {
      client.subject.write(key);
      const used = key - client.share(0.7);
      if (used < first || client.random() < 0.4) return;
      client.read(used);
      client.subject.delete(used);
    }),
  'codes among pages': (client) =>
    stream(client, 4, (key, first) => {
      client.subject.write(key);
      client.browse(8);
      if (key - client.share(0.08) >= first) client.read(key - client.share(0.08));
    }),
  'sessions among pages': (client) =>
    stream(client, 6, (key, first) => {
      client.subject.write(key);
      client.read(key);
      client.browse(2);
      if (key - client.share(0.2) >= first) client.read(key - client.share(0.2));
    }),
  'links among pages, of which few are followed': (client) =>
    stream(client, 10, (key, first) => {
      client.subject.write(key);
      client.browse(1);
      if (key % 50 === 0 && key - client.share(0.4) >= first) client.read(key - client.share(0.4));
    }),
  'bursts of writes among pages': (client) =>
    repeat(5, () => {
      warming(client);
      client.browse(3 * client.capacity);
    }),
  'loaded, then read again': (client) =>
    stream(client, 20, (key) => {
      client.readThrough(key);
      client.readThrough(key - client.share(0.3));
    }),
  'a working set that shifts': (client) =>
    repeat(Math.max(6, 600 / client.capacity), () => {
      const size = client.share(0.8);
      const first = client.freshKeys(size);
      repeat(8 * size, () => client.readThrough(first + client.below(size)));
    }),
  'a working set that drifts': (client) =>
    stream(client, 8, (key) =>
      repeat(6, () => client.readThrough(key - client.below(client.share(0.7)))),
    ),
};

/** What a cache may have learned beforehand. */
export const HISTORIES: Record<string, Pattern> = {
  'a cold start': () => {},
  'popular pages': (client) => client.browse(20 * client.capacity),
  'writes that nobody read, among pages': (client) =>
    repeat(6 * client.capacity, () => {
      client.subject.write(client.freshKeys(1));
      client.browse(2);
    }),
  'a long loop': (client) =>
    repeat(12 * client.capacity, (index) => client.load(index % client.share(1.5))),
  scans: (client) =>
    repeat(10, () => {
      repeat(2 * client.capacity, (index) => client.load(index % client.share(0.5)));
      repeat(2 * client.capacity, () => client.load(client.freshKeys(1)));
    }),
};

/** The percentage of the last pattern's counted reads that hit. */
export function hitRatio(subject: Subject, capacity: number, ...patterns: Pattern[]) {
  const client = new Client(subject, capacity);
  for (const pattern of patterns) {
    client.hits = client.reads = 0;
    pattern(client);
  }
  return (100 * client.hits) / client.reads;
}
