// One process of a chaos run, with a cache on each of its clients. The test is the origin.

import { AsyncLocalStorage } from 'node:async_hooks';
import { setTimeout as sleep } from 'node:timers/promises';
import { redisTier } from '../../../lib/adapters/redis-tier.js';
import { createRandom } from '../../../lib/core/random.js';
import { TieredCache } from '../../../lib/loading/index.js';
import { connectPeers } from '../fleet/rpc.js';
import { now, type Read, type Value, type Write } from './checker.js';
import { type ClientKind, connect, type Topology } from './clients.js';

/** Each gives the row's version. */
export interface Origin {
  read(key: string): number;
  commit(key: string): number;
}

const requests = new AsyncLocalStorage<string>();
const reads: Read[] = [];
const writes: Write[] = [];
const members: Member[] = [];
let storm: Promise<unknown> | undefined;
let storming = false;

/** A cache, and the requests that use it. The tier has its default settings. */
class Member {
  readonly tier;
  readonly cache;
  readonly #reading: string[] = [];
  #requests = 0;

  constructor(
    readonly name: string,
    client: Awaited<ReturnType<typeof connect>>,
    maxEntries: number,
  ) {
    this.tier = redisTier(client, { name: 'chaos' });
    this.cache = new TieredCache<string, Value>({
      maxEntries,
      tier: this.tier,
      onError() {},
      async load(key, context) {
        const version = await origin.read(key);
        context.tags = [key];
        return { key, version, caller: requests.getStore() };
      },
    });
  }

  async read(key: string): Promise<number | undefined> {
    const cold = this.cache.peek(key) === undefined && !this.#reading.includes(key);
    const read: Read = { ...this.#call(key), cold };
    reads.push(read);
    this.#reading.push(key);
    try {
      read.value = await requests.run(read.request, () => this.cache.get(key));
    } catch (error) {
      read.error = String(error);
    }
    this.#reading.splice(this.#reading.indexOf(key), 1);
    return read.value?.version;
  }

  async write(key: string, how: 'set' | 'delete' | 'markStale' | 'deleteTag' | 'clear') {
    const version = await origin.commit(key);
    const write: Write = { ...this.#call(key), version };
    const value = { key, version, caller: write.request };
    writes.push(write);
    await requests
      .run(write.request, () =>
        how === 'set' ? this.cache.set(key, value, { tags: [key] }) : this.cache[how](key),
      )
      .then(
        () => (write.confirmedAt = now()),
        (error) => {
          if (error.code !== 'UNREACHABLE') throw error;
        },
      );
  }

  #call(key: string) {
    return { request: `${this.name} ${this.#requests++}`, cache: this.name, key, calledAt: now() };
  }
}

const methods = {
  /** Gives the caches' names. Every other one is so small that most of its reads ask Redis. */
  async open(kinds: ClientKind[], topology: Topology, ports: number[]) {
    for (const [index, kind] of kinds.entries()) {
      const name = kind.library + (kind.variant ? '+' : '');
      members.push(new Member(name, await connect(kind, topology, ports), index % 2 ? 1000 : 2));
    }
    return members.map(({ name }) => name);
  },

  /** Only the cache of its name writes a key that is not `shared`, so it may `set` that. */
  startStorm(seed: number, keys: string[], shared: string[]) {
    const random = createRandom(seed);
    const pick = <T>(items: readonly T[]) => items[Math.floor(random() * items.length)];
    const loop = async (pause: number, step: () => Promise<unknown>) => {
      while (storming) await Promise.all([step(), sleep(random() * 2 * pause)]);
    };
    const invalidation = () =>
      random() < 0.01 ? 'clear' : pick(['delete', 'delete', 'markStale', 'deleteTag'] as const);
    storming = true;
    storm = Promise.all(
      members.flatMap((member) => [
        // Requests that arrive together share a round trip, and must not share a context.
        loop(30, () => Promise.all([0, 1, 2].map(() => member.read(pick(keys))))),
        loop(150, () =>
          random() < 0.3
            ? member.write(member.name, 'set')
            : member.write(pick(shared), invalidation()),
        ),
      ]),
    );
  },

  async endStorm() {
    storming = false;
    await storm;
  },

  /** The caches that are not connected, or whose writes do not all get through. */
  async unwell() {
    const names = members.map(async ({ name, tier, cache }) => {
      const flushed = tier.stats().connected && (await cache.deleteTag('none').catch(() => false));
      return flushed === false ? [name] : [];
    });
    return (await Promise.all(names)).flat();
  },

  /** The version of each key in each cache. */
  readAll: (keys: string[]) =>
    Promise.all(members.map((member) => Promise.all(keys.map((key) => member.read(key))))),

  history: () => ({ reads, writes, hits: members.map(({ tier }) => tier.stats().hits) }),
};

export type Worker = typeof methods;

const origin = connectPeers<Origin>(process, methods);
process.on('disconnect', () => process.exit());
