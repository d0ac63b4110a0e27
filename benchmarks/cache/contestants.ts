import { Cache, CoarseClock } from 'keyloft';
import { LRUCache } from 'lru-cache';
import { createLRU } from 'lru.min';
import { LRUCache as MnemonistCache, LRUMap as MnemonistMap } from 'mnemonist';
import { LruMap as ToadMap, LruObject as ToadObject } from 'toad-cache';
import type { Key } from './workloads.js';

/** What every contestant has in common. */
export interface Contestant {
  get(key: Key): unknown;
  set(key: Key, value: {}): unknown;
}

const ttl = 3_600_000;

/** Makes each contestant with room for `max` entries. */
export const contestants = {
  'keyloft LRU': (max) => new Cache({ maxEntries: max, policy: 'allkeys-lru' }),
  'keyloft default': (max) => new Cache({ maxEntries: max }),
  'lru-cache': (max) => new LRUCache<Key, {}>({ max }),
  'mnemonist LRUCache': (max) => new MnemonistCache<Key, {}>(max),
  'mnemonist LRUMap': (max) => new MnemonistMap<Key, {}>(max),
  'lru.min': (max) => createLRU<Key, {}>({ max }),
  'toad-cache LruMap': (max) => new ToadMap<{}>(max),
  'toad-cache LruObject': (max) => new ToadObject<{}>(max),

  'keyloft, exact TTL': (max) => new Cache({ maxEntries: max, ttl }),
  'lru-cache, exact TTL': (max) => new LRUCache<Key, {}>({ max, ttl, ttlResolution: 0 }),
  'keyloft, coarse TTL': (max) => new Cache({ maxEntries: max, ttl, clock: new CoarseClock() }),
  'lru-cache, coarse TTL': (max) => new LRUCache<Key, {}>({ max, ttl }),
} satisfies Record<string, (max: number) => Contestant>;

export type ContestantName = keyof typeof contestants;

export const PEERS: ContestantName[] = [
  'lru-cache',
  'mnemonist LRUCache',
  'mnemonist LRUMap',
  'lru.min',
  'toad-cache LruMap',
  'toad-cache LruObject',
];
