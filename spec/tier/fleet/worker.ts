// One process of a fleet. The test calls `methods` over IPC, and is itself the origin.

import { setTimeout as sleep } from 'node:timers/promises';
import {
  type RedisClient,
  redisTier,
  type RedisTierOptions,
} from '../../../lib/adapters/redis-tier.js';
import { LoadingCache, type TieredCache } from '../../../lib/loading/index.js';
import { connectPeers } from './rpc.js';

/** A row of the origin. Each write raises its version. */
export interface Row {
  key: string;
  version: number;
}

export interface Origin {
  read(key: string): Promise<Row>;
  write(key: string): Row;
}

const host = '127.0.0.1';
const [library, kind, port] = [process.argv[2], process.argv[3], Number(process.argv[4])];

async function connect(): Promise<RedisClient> {
  if (library === 'ioredis') {
    const { Cluster, Redis } = await import('ioredis');
    const client = kind === 'cluster' ? new Cluster([{ host, port }]) : new Redis(port, host);
    await client.on('error', () => {}).ping();
    return client;
  }
  const { createClient, createCluster } = await import('redis');
  const socket = { host, port };
  const client =
    kind === 'cluster' ? createCluster({ rootNodes: [{ socket }] }) : createClient({ socket });
  client.on('error', () => {});
  await client.connect();
  return client;
}

const connecting = connect();
let cache: TieredCache<string, Row> | undefined;
let tier: ReturnType<typeof redisTier>;
let storming = false;
/** The writes of the latest storm that have been rejected so far. */
let unreachable = 0;

const pick = <T>(items: T[]) => items[Math.floor(Math.random() * items.length)];

const methods = {
  async open(options: RedisTierOptions) {
    cache?.close();
    tier = redisTier(await connecting, options);
    cache = new LoadingCache({
      maxEntries: 1000,
      onError() {},
      async load(key, context) {
        const row = await origin.read(key);
        context.tags = [key];
        return row;
      },
      tier,
    });
    while (!tier.stats().connected) await sleep(5);
  },

  stats: () => ({ ...tier.stats(), unreachable }),

  versions: (keys: string[]) =>
    Promise.all(keys.map(async (key) => (await cache!.get(key))!.version)),

  /**
   * Reads and writes until `calm`. Anyone may write a `shared` row and invalidate it, but only this
   * process writes and `set`s its `own`, since the last of two racing sets may bring the older row.
   */
  async storm({ shared, own, all }: Record<'shared' | 'own' | 'all', string[]>) {
    const report = { reads: 0, writes: 0, slowestRead: 0, wrong: [] as unknown[] };
    /** What this process has written and told its cache of, and so must never read less than. */
    const floors = new Map<string, number>();

    const read = async () => {
      const key = pick(all);
      const [floor, start] = [floors.get(key) ?? 0, performance.now()];
      const row = await cache!.get(key);
      report.reads++;
      report.slowestRead = Math.max(report.slowestRead, performance.now() - start);
      if (row?.key !== key || row.version < floor) report.wrong.push({ key, row, floor });
    };
    const write = async (keys: string[], tell: (row: Row) => Promise<unknown>) => {
      const row = await origin.write(pick(keys));
      const told = tell(row);
      floors.set(row.key, Math.max(row.version, floors.get(row.key) ?? 0));
      report.writes++;
      await told.catch(() => unreachable++);
    };
    const invalidate = ({ key }: Row) => {
      if (Math.random() < 0.02) return cache!.clear();
      return cache![pick(['delete', 'delete', 'markStale', 'deleteTag'] as const)](key);
    };
    const loops = [
      read,
      read,
      read,
      () => write(shared, invalidate),
      () => write(own, (row) => cache!.set(row.key, row)),
      () => cache!.delete(pick(all)).catch(() => {}),
    ];
    [storming, unreachable] = [true, 0];
    await Promise.all(
      loops.map(async (step) => {
        while (storming) await Promise.all([step(), sleep(2)]);
      }),
    );
    return { ...report, unreachable };
  },

  calm: () => void (storming = false),
};

export type Worker = typeof methods;

const origin = connectPeers<Origin>(process, methods);
process.on('disconnect', () => process.exit());
