import { randomBytes } from 'node:crypto';
import type { Driver } from './driver.js';
import { keyIn, shardOf } from './ids.js';
import type { Config } from './options.js';
import { ANNOUNCE, DELETE_TAGS, LOOK_UP, UNLINK, WRITE } from './scripts.js';

/** Enough to spread a name over a dozen nodes, and few enough that a tag is cheap to delete. */
const CLUSTER_SHARDS = 64;

/** The most keys for one script, which holds up the whole server while it runs. */
const BATCH_SIZE = 100;

/** The most keys to ask about at once, so that a healthy Redis answers within the deadline. */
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

/** A change to one entry or its lease. With an `owner`, only the lease's holder may make it. */
export interface Write {
  readonly id: string;
  readonly action: 'store' | 'delete' | 'stale' | 'release' | 'renew';
  readonly owner?: string;
  readonly packed?: string;
  /** The ids of its tags. */
  readonly tags?: readonly string[];
  /** How long Redis keeps it. */
  readonly life?: number;
  /** How long before the end of its life it turns stale, and falls due for a refresh. */
  readonly stale?: number;
  readonly due?: number;
}

/** Where a message stands among all those of its name. */
export type Place = readonly [series: string, number: number];

/** Whether `place` is `other`, or later in the same series. */
export function covers(place: Place | undefined, [series, number]: Place): boolean {
  return place?.[0] === series && place[1] >= number;
}

/** One name's data in Redis. It knows the layout, and nothing of deadlines or failures. */
export class Remote {
  readonly channel: string;
  /** Tells this cache from every other. */
  readonly self = randomBytes(9).toString('base64url');
  readonly #driver: Driver;
  readonly #config: Config;
  readonly #shards: string[];
  /** The key that holds the place of the latest message. */
  readonly #placeKey: string;
  readonly #onRollback: () => void;
  /** The furthest place that Redis is known to have reached. */
  #reached: Place | undefined;
  #tokens = 0;

  /** `onRollback` is called if Redis turns out to have lost writes that it had taken. */
  constructor(driver: Driver, config: Config, onRollback: () => void) {
    this.#driver = driver;
    this.#config = config;
    this.#onRollback = onRollback;
    this.#placeKey = keyIn(config.name, 'news');
    // Clients prefix no channel, and all databases share them.
    this.channel = `${driver.prefix}${this.#placeKey}${driver.database || ''}`;
    const length = driver.isCluster ? CLUSTER_SHARDS : 1;
    this.#shards = Array.from({ length }, (_, shard) => keyIn(config.name, shard));
  }

  /** A string that no process has used before. */
  token(): string {
    return `${this.self}${(this.#tokens++).toString(36)}.`;
  }

  /** Splits items into batches that one script can take. */
  batches<Item extends { readonly id: string }>(items: Item[]): Item[][] {
    const batches: Item[][] = [];
    const filling: Item[][] = [];
    for (const item of items) {
      const shard = shardOf(item.id, this.#shards.length);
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
    const args = [this.token(), this.channel, era === undefined ? '' : this.self, String(era)];
    for (const { action, owner = '', packed = '', tags = [], ...times } of batch) {
      const { life = 0, stale = 0, due = 0 } = times;
      args.push(action, owner, packed, tags.join('\n'), String(life), String(stale), String(due));
    }
    return WRITE.run(this.#driver, this.#keysOf(batch), args);
  }

  deleteTags(ids: string[]): Promise<unknown> {
    return Promise.all(this.#shards.map((shard) => DELETE_TAGS.run(this.#driver, [shard], ids)));
  }

  clear(): Promise<unknown> {
    return Promise.all(this.#shards.map((shard) => UNLINK.run(this.#driver, [shard], [])));
  }

  /** Publishes `news`, if it is given, and gives the place of the latest message. */
  async announce(news?: string): Promise<Place> {
    // The key must outlast the gaps between heartbeats, each of which renews it.
    const args = [this.token(), String(this.#config.heartbeat + 3_600_000)];
    if (news) args.push(this.channel, `${this.self} ${news}`);
    const reached = this.#reached;
    const [series, digits] = await ANNOUNCE.run(this.#driver, [this.#placeKey], args);
    const place = [series, Number(digits)] as const;
    // Redis has gone back, to a snapshot or a replica, if it had already been past where we found it.
    const next = [series, place[1] + (news ? 0 : 1)] as const;
    if (covers(reached, next) && covers(this.#reached, next)) {
      this.#reached = place;
      this.#onRollback();
    }
    this.note(place);
    return place;
  }

  /** Takes note that Redis has reached `place`. */
  note(place: Place): void {
    if (!covers(this.#reached, place)) this.#reached = place;
  }

  #keysOf(batch: { readonly id: string }[]): string[] {
    const shard = this.#shards[shardOf(batch[0].id, this.#shards.length)];
    const keys = [shard];
    for (const { id } of batch) keys.push(`${shard}:${id}`);
    return keys;
  }
}
