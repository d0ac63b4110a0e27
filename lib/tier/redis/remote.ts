import { randomBytes } from 'node:crypto';
import type { News, Write } from './changes.js';
import type { Argument, Channel, Driver } from './driver.js';
import { keyIn, shardOf } from './ids.js';
import type { Config } from './options.js';
import type { Place } from './places.js';
import { ANNOUNCE, DELETE_TAGS, LOOK_UP, UNLINK, WRITE } from './scripts.js';

/** Enough to spread a name over a dozen nodes, and few enough that a tag is cheap to delete. */
export const CLUSTER_SHARDS = 64;

/**
 * The hash tags of a cluster's counters. Their slots are 256, 8,514 and 16,249, so they are on three
 * nodes of an evenly divided cluster, and messages go on while any one of those is up.
 */
const COUNTER_TAGS = ['news35', 'news37', 'news69'];

/** The most keys for one script, which holds up the whole server while it runs. */
const BATCH_SIZE = 100;

/** The most keys to ask about at once, so that a flood of reads does not hold up all else. */
export const WAVE_SIZE = 1000;

/** A question about one key. `accepts` is as `LOOK_UP` describes. */
export interface Query {
  readonly id: string;
  readonly accepts: string;
}

/** What Redis has for one key. */
export interface Finding {
  /** `HIT`, `LEASED`, or the milliseconds left of another process's lease. */
  readonly outcome: number;
  /** The milliseconds until the entry expires; below 0 if there is none. */
  readonly left: number;
  readonly record: string;
}

/** One name's data in Redis. It knows the layout, and nothing of deadlines or failures. */
export class Remote {
  readonly channel: Channel;
  /** Tells this cache from every other. */
  readonly self = randomBytes(9).toString('base64url');
  /** The key of each shard. */
  readonly shards: readonly string[];
  /** The keys that number the messages. */
  readonly counters: readonly string[];
  readonly #driver: Driver;
  readonly #config: Config;
  #tokens = 0;

  constructor(driver: Driver, config: Config) {
    const { name } = config;
    this.#driver = driver;
    this.#config = config;
    this.channel = { name: keyIn(name, 'news') };
    const length = driver.isCluster ? CLUSTER_SHARDS : 1;
    this.shards = Array.from({ length }, (_, shard) => keyIn(name, shard));
    this.counters = driver.isCluster
      ? COUNTER_TAGS.map((tag) => `keyloft:{${tag}}:${encodeURIComponent(name)}`)
      : [keyIn(name, 'counter')];
  }

  /** The number of the shard that holds `id`. */
  shardOf(id: string): number {
    return shardOf(id, this.shards.length);
  }

  /** A string that no process has used before. */
  token(): string {
    return `${this.self}${(this.#tokens++).toString(36)}.`;
  }

  /** Splits items into batches that one script can take. */
  batches<Item extends { readonly id: string }>(items: Item[]): Item[][] {
    if (items.length === 1) return [items];
    const batches: Item[][] = [];
    const filling: Item[][] = [];
    for (const item of items) {
      const shard = this.shardOf(item.id);
      if (filling[shard]?.length < BATCH_SIZE) filling[shard].push(item);
      else batches.push((filling[shard] = [item]));
    }
    return batches;
  }

  /** Reads a batch. The leases that it takes belong to `owner`. */
  async lookUp(batch: Query[], owner: string): Promise<Finding[]> {
    const args = [owner, String(this.#config.lease)];
    for (const { accepts } of batch) args.push(accepts);
    const reply = await LOOK_UP.run(this.#driver, this.#keysOf(batch), args);
    // A client may be set to give integers as strings.
    return batch.map((_, i) => ({
      outcome: Number(reply[3 * i]),
      left: Number(reply[3 * i + 1]),
      record: reply[3 * i + 2] as string,
    }));
  }

  /** Makes a batch of changes. Those that need no lease must come with their writer's `era`. */
  write(batch: Write[], era?: number): Promise<number[]> {
    const writer = era === undefined ? '' : this.self;
    const args: Argument[] = [this.token(), this.channel, writer, String(era)];
    const onlyDeletes = batch.every(({ action, owner }) => action === 'delete' && !owner);
    for (const { action, owner, packed, tags, life, stale, due } of onlyDeletes ? [] : batch) {
      const times = action === 'store' ? `${stale}\t${due}` : '';
      args.push(action, owner ?? '', packed ?? '', tags?.join('\n') ?? '', `${life ?? 0}`, times);
    }
    return WRITE.run(this.#driver, this.#keysOf(batch), args);
  }

  /** Deletes an entry that never exists, which fails wherever a real write would. */
  probe(shard: number): Promise<unknown> {
    const key = this.shards[shard];
    return WRITE.run(this.#driver, [key, `${key}:`], [this.token(), this.channel, '', '']);
  }

  /** Splits tags into batches that one script can take. */
  tagBatches(ids: string[]): string[][] {
    const length = Math.ceil(ids.length / BATCH_SIZE);
    return Array.from({ length }, (_, i) => ids.slice(i * BATCH_SIZE, (i + 1) * BATCH_SIZE));
  }

  deleteTags(shard: number, batch: string[]): Promise<unknown> {
    return DELETE_TAGS.run(this.#driver, [this.shards[shard]], batch);
  }

  /** Ends all the entries of a shard, or the series of a counter. */
  unlink(key: string): Promise<unknown> {
    return UNLINK.run(this.#driver, [key], []);
  }

  /** Publishes `news`, if it is given, and gives the place of the counter's latest message. */
  async announce(counter: string, news?: News): Promise<Place> {
    // Its loss costs every process its copies. So it outlasts the gaps between heartbeats, each of
    // which renews it, and every entry, so that `volatile-ttl` evicts those first.
    const life = String(this.#config.heartbeat + this.#config.maxTtl + 3_600_000);
    const args: Argument[] = [this.token(), life, this.channel, this.self];
    if (news) args.push(JSON.stringify(news));
    const [series, number] = await ANNOUNCE.run(this.#driver, [counter], args);
    return [series, Number(number)];
  }

  #keysOf(batch: { readonly id: string }[]): string[] {
    const shard = this.shards[this.shardOf(batch[0].id)];
    const keys = [shard];
    for (const { id } of batch) keys.push(`${shard}:${id}`);
    return keys;
  }
}
