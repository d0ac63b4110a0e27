import { check, checkOptions, flag, numberRule, type Rules } from '../../core/options.js';
import {
  type Key,
  type Many,
  type OneOrMany,
  toInteger,
  toText,
  toTextList,
  toTexts,
  type Value,
} from '../../engine/arguments.js';
import { fail } from '../../engine/errors.js';
import { Commands, type Mode, type Names } from '../../engine/family.js';
import type { Store } from '../../engine/store.js';
import { BloomFilter } from './bloom-filter.js';
import { StoredBloomFilter } from './stored-bloom-filter.js';

/** How a Bloom filter grows once it holds as many items as its capacity. */
export interface BfReserveOptions {
  /** How many times larger each new layer is than the last. The default is 2. */
  expansion?: number;
  /** Refuses new items instead of growing. */
  nonScaling?: boolean;
}

/** The filter that `bfInsert` creates if the key is missing. */
export interface BfInsertOptions extends BfReserveOptions {
  /** The default is 100. */
  capacity?: number;
  /** The highest share of absent items that may be reported present. The default is 0.01. */
  errorRate?: number;
  /** Fails instead of creating a filter. It excludes `capacity` and `errorRate`. */
  noCreate?: boolean;
}

/** What `bfInfo` returns. */
export interface BloomInfo {
  /** The number of items at which the filter next grows, or is full. */
  capacity: number;
  /** The bytes of memory that it takes. */
  size: number;
  /** The number of layers. */
  filters: number;
  /** The number of items added, not counting those that already seemed present. */
  items: number;
  /** `null` if it does not grow. */
  expansion: number | null;
}

/** A part of a saved filter. */
export interface BloomChunk {
  /** What to pass to the next `bfScandump`, and with `data` to `bfLoadchunk`; 0 at the end. */
  iterator: number;
  data: Uint8Array;
}

export const FILTER_FULL = 'ERR non scaling filter is full';

const NOT_FOUND = 'ERR not found';
const LARGEST_CAPACITY = 1_073_741_824;
const LARGEST_EXPANSION = 32_768;

const anyNumber = /* @__PURE__ */ numberRule('a number', () => true);
const reserveRules: Rules<BfReserveOptions> = { expansion: anyNumber, nonScaling: flag };
const insertRules: Rules<BfInsertOptions> = {
  expansion: anyNumber,
  nonScaling: flag,
  capacity: anyNumber,
  errorRate: anyNumber,
  noCreate: flag,
};

/** Keys that hold a `BloomFilter`: a set that answers "certainly absent" or "probably present". */
export class BloomCommands<M extends Mode> extends Commands<M> {
  static override readonly needsMemory: Names<BloomCommands<Mode>> = [
    'bfReserve',
    'bfAdd',
    'bfMadd',
    'bfInsert',
    'bfLoadchunk',
  ];

  /**
   * Creates an empty filter that keeps to `errorRate`, with room for `capacity` items at first.
   * Throws if `key` exists.
   */
  bfReserve(key: Key, errorRate: number, capacity: number, options: BfReserveOptions = {}): void {
    const { store } = this;
    checkOptions(options, reserveRules);
    check('errorRate', errorRate, anyNumber);
    check('capacity', capacity, anyNumber);
    const shape = { ...options, errorRate, capacity };
    checkShape(shape);
    if (store.edit(key, StoredBloomFilter)) fail('ERR item exists');
    create(store, key, shape);
    store.changed(key, 'bf.reserve');
  }

  /** Adds an item, creating a filter if need be. Returns `false` if it already seemed present. */
  bfAdd(key: Key, item: Value): boolean {
    const { store } = this;
    const text = toText(item);
    const filter = store.edit(key, StoredBloomFilter) ?? create(store, key, {});
    const added = add(filter, text) ?? fail(FILTER_FULL);
    if (added) store.changed(key, 'bf.add');
    return added;
  }

  /** `bfAdd` for each item, but with `null` for a new item that a full filter cannot take. */
  bfMadd(key: Key, ...items: Many<Value>): (boolean | null)[] {
    return addAll(this.store, key, toTexts(items, 'bf.madd'), {}, 'bf.madd');
  }

  /** `bfMadd`, with a say in the filter that is created if the key is missing. */
  bfInsert(key: Key, items: OneOrMany<Value>, options: BfInsertOptions = {}): (boolean | null)[] {
    checkOptions(options, insertRules);
    checkShape(options, true);
    if (options.noCreate && (options.capacity ?? options.errorRate) !== undefined) {
      fail('ERR NOCREATE cannot be used with CAPACITY or ERROR');
    }
    return addAll(this.store, key, toTextList(items, 'bf.insert'), options, 'bf.insert');
  }

  /** Whether `item` was probably added. As in Redis, a key of another type holds nothing. */
  bfExists(key: Key, item: Value): boolean {
    const text = toText(item);
    return readFilter(this.store, key)?.has(text) ?? false;
  }

  /** `bfExists` for each item. */
  bfMexists(key: Key, ...items: Many<Value>): boolean[] {
    const texts = toTexts(items, 'bf.mexists');
    const filter = readFilter(this.store, key);
    return texts.map((text) => filter?.has(text) ?? false);
  }

  /** The number of items added, not counting those that already seemed present. */
  bfCard(key: Key): number {
    return this.store.read(key, StoredBloomFilter)?.size ?? 0;
  }

  /** The size and state of a filter, which must exist. */
  bfInfo(key: Key): BloomInfo {
    const { filter } = this.store.read(key, StoredBloomFilter) ?? fail(NOT_FOUND);
    const { capacity, bytes, layers, size, expansion } = filter;
    return { capacity, size: bytes, filters: layers, items: size, expansion: expansion || null };
  }

  /**
   * Saves a filter: start with `iterator` 0, and go on until it is 0 again. The whole filter comes
   * in the first chunk, in the format of `BloomFilter.toBytes`, which Redis cannot load.
   */
  bfScandump(key: Key, iterator = 0): BloomChunk {
    const { filter } = this.store.read(key, StoredBloomFilter) ?? fail(NOT_FOUND);
    if (toInteger(iterator) !== 0) return { iterator: 0, data: new Uint8Array(0) };
    return { iterator: 1, data: filter.toBytes() };
  }

  /** Restores a chunk from `bfScandump`, replacing any filter at `key`. */
  bfLoadchunk(key: Key, iterator: number, data: Uint8Array): void {
    const { store } = this;
    const existing = store.edit(key, StoredBloomFilter);
    if (toInteger(iterator) !== 1)
      fail(existing ? 'ERR invalid offset - no link found' : NOT_FOUND);
    const filter = attempt(() => BloomFilter.fromBytes(data), 'ERR received bad data');
    store.put(key, new StoredBloomFilter(filter));
    store.changed(key, 'bf.loadchunk');
  }
}

/** BF.INSERT has the same limits as BF.RESERVE, but is `terse` about them. */
function checkShape(shape: BfInsertOptions, terse = false): void {
  const { errorRate = 0.01, capacity = 1, expansion = 0, nonScaling } = shape;
  const refuse = (name: string, range: string): never =>
    fail(terse ? `Bad ${name}` : `ERR ${name} must be in the range ${range}`);
  const checkRange = (name: string, value: number, min: number, max: number): void => {
    if (!(Number.isInteger(value) && value >= min && value <= max))
      refuse(name, `[${min}, ${max}]`);
  };
  if (!(errorRate > 0 && errorRate < 1)) refuse('error rate', '(0.000000, 1.000000)');
  checkRange('capacity', capacity, 1, LARGEST_CAPACITY);
  if (nonScaling && expansion) fail('Nonscaling filters cannot expand');
  checkRange('expansion', expansion, 0, LARGEST_EXPANSION);
}

function create(store: Store, key: Key, shape: BfInsertOptions): StoredBloomFilter {
  if (shape.noCreate) fail(NOT_FOUND);
  const { capacity = 100, errorRate } = shape;
  const options = { capacity, errorRate, expansion: shape.nonScaling ? 0 : shape.expansion };
  const filter = attempt(() => new BloomFilter(options), 'ERR could not create filter');
  return store.put(key, new StoredBloomFilter(filter));
}

function addAll(
  store: Store,
  key: Key,
  items: string[],
  shape: BfInsertOptions,
  event: string,
): (boolean | null)[] {
  const filter = store.edit(key, StoredBloomFilter) ?? create(store, key, shape);
  const results = items.map((item) => add(filter, item));
  if (results.includes(true)) store.changed(key, event);
  return results;
}

/** Adds an item, or returns `null` if the filter is full and may not or cannot grow. */
function add(filter: StoredBloomFilter, item: string): boolean | null {
  try {
    return filter.add(item);
  } catch (error) {
    if (error instanceof RangeError) return null;
    throw error;
  }
}

function readFilter(store: Store, key: Key): BloomFilter | undefined {
  const value = store.readAny(key);
  return value instanceof StoredBloomFilter ? value.filter : undefined;
}

/** Puts Redis's `message` in place of the filter's own complaint about its size or its bytes. */
function attempt(build: () => BloomFilter, message: string): BloomFilter {
  try {
    return build();
  } catch {
    return fail(message);
  }
}
