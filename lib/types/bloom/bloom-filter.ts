import { Inspectable, SUMMARY } from '../../core/inspectable.js';
import {
  type Rule,
  type Rules,
  check,
  checkOptions,
  finiteNumber,
  numberRule,
  positiveInteger,
} from '../../core/options.js';
import { scramble } from '../../core/random.js';
import {
  ARRAY_BYTES,
  OBJECT_BYTES,
  POINTER_BYTES,
  TYPED_ARRAY_BYTES,
} from '../../encoding/heap.js';
import {
  BLOCK_WORDS,
  type FilterState,
  type Layer,
  checkLayers,
  decodeFilter,
  encodeFilter,
} from './bloom-format.js';

/** What a Bloom filter holds. A number is the same item as its decimal text. */
export type BloomItem = string | number | bigint;

/** The size and accuracy of a `BloomFilter`. */
export interface BloomFilterOptions {
  /** How many items the filter holds before it has to grow. */
  capacity: number;
  /** The highest share of absent items that may be reported present. Default 0.01. */
  errorRate?: number;
  /** How many times larger each new layer is than the last; 0 forbids growth. Default 2. */
  expansion?: number;
  /** Selects the hash function, and so which absent items are reported present. Default 0. */
  seed?: number;
}

/** What `BloomFilterOptions` must satisfy. */
export const bloomRules: Rules<BloomFilterOptions> = {
  capacity: positiveInteger,
  errorRate: /* @__PURE__ */ numberRule('a number between 0 and 1', (rate) => rate > 0 && rate < 1),
  expansion: /* @__PURE__ */ numberRule(
    'an integer, 0 or more',
    (factor) => Number.isInteger(factor) && factor >= 0,
  ),
  seed: finiteNumber,
};

const ZERO = 0x30;

const NUMERIC_ITEM: Rule = [
  'a string, number or bigint',
  (item) => typeof item === 'number' || typeof item === 'bigint',
];

/** 512 MB, the limit on any one value. */
const MOST_WORDS = 2 ** 27;

const FILTER_BYTES = OBJECT_BYTES + 27 * POINTER_BYTES + ARRAY_BYTES;
const LAYER_BYTES = OBJECT_BYTES + 3 * POINTER_BYTES + TYPED_ARRAY_BYTES;

/** The two halves of the latest item's hash. They pass through here to save an allocation. */
const hash = /* @__PURE__ */ new Int32Array(2);

/**
 * A set that answers "certainly absent" or "probably present", in about 12 bits an item at 1%.
 *
 * It grows by adding layers. An item is looked for in all of them, so their errors add up: layer
 * `n` (from 1) is allowed `1 / (n × (n + 1))` of the error rate, and those shares sum to under 1.
 */
export class BloomFilter extends Inspectable {
  /** The highest share of absent items that may be reported present, however far it grows. */
  readonly errorRate: number;
  /** How many times larger each new layer is than the last, or 0 if the filter cannot grow. */
  readonly expansion: number;
  readonly #seed: number;
  readonly #layers: Layer[] = [];
  #size = 0;
  #capacity = 0;
  #layerBytes = 0;

  /** Throws a `RangeError`, before allocating, if the filter would take more than 512 MB. */
  constructor(options: BloomFilterOptions) {
    super();
    checkOptions(options, bloomRules);
    check('capacity', options.capacity, positiveInteger);
    this.errorRate = options.errorRate ?? 0.01;
    this.expansion = options.expansion ?? 2;
    this.#seed = (options.seed ?? 0) | 0;
    this.#push(this.#createLayer(options.capacity));
  }

  /** Restores the output of `toBytes`. Throws a `TypeError` if it is damaged or of another version. */
  static fromBytes(bytes: Uint8Array): BloomFilter {
    return BloomFilter.fromState(decodeFilter(bytes));
  }

  /** @internal A filter that takes the layers as its own. Throws a `TypeError` if they are wrong. */
  static fromState({ layers, size, ...options }: FilterState): BloomFilter {
    checkLayers(layers, size);
    const filter = new BloomFilter({ ...options, capacity: 1 });
    filter.#layers.length = filter.#capacity = filter.#layerBytes = 0;
    filter.#size = size;
    for (const layer of layers) filter.#push(layer);
    return filter;
  }

  /** @internal Everything that is stored, not copied. */
  get state(): FilterState {
    const { errorRate, expansion } = this;
    return { errorRate, expansion, seed: this.#seed, size: this.#size, layers: this.#layers };
  }

  /** The number of items added, not counting those that already seemed present. */
  get size(): number {
    return this.#size;
  }

  /** The `size` at which the filter next grows, or is full. */
  get capacity(): number {
    return this.#capacity;
  }

  /** The number of layers: 1 until the filter first grows. */
  get layers(): number {
    return this.#layers.length;
  }

  /** The memory that the filter takes. */
  get bytes(): number {
    return FILTER_BYTES + this.#layerBytes;
  }

  /** `false` if the item was never added; `true` if it was, or by a false positive. */
  has(item: BloomItem): boolean {
    hashItem(item, this.#seed);
    return this.#hasHash(this.#layers.length);
  }

  /**
   * Adds an item, and returns `false` if it already seemed present. Throws a `RangeError`, and
   * changes nothing, if the filter is full and either may not grow or needs a layer over 512 MB.
   */
  add(item: BloomItem): boolean {
    hashItem(item, this.#seed);
    const layers = this.#layers;
    const full = this.#size === this.#capacity;
    if (this.#hasHash(full ? layers.length : layers.length - 1)) return false;
    if (full) {
      if (this.expansion === 0) throw new RangeError('The Bloom filter is full');
      this.#push(this.#createLayer(layers[layers.length - 1].capacity * this.expansion));
    }
    const added = probe(layers[layers.length - 1], true);
    if (added) this.#size++;
    return added;
  }

  /** An independent copy. */
  clone(): BloomFilter {
    return BloomFilter.fromBytes(this.toBytes());
  }

  /** The filter in a versioned, checksummed format that is the same on every platform. */
  toBytes(): Uint8Array {
    return encodeFilter(this.state);
  }

  /** @internal */
  [SUMMARY](): object {
    return { size: this.size, capacity: this.capacity, errorRate: this.errorRate };
  }

  /** Looks in the first `count` layers, the largest first. */
  #hasHash(count: number): boolean {
    while (count-- > 0) if (!probe(this.#layers[count], false)) return true;
    return false;
  }

  #push(layer: Layer): void {
    this.#layers.push(layer);
    this.#capacity += layer.capacity;
    this.#layerBytes += LAYER_BYTES + layer.words.byteLength;
  }

  /**
   * The textbook size gives the error rate on average, so half of all filters would exceed it.
   * This one aims a tenth lower, allows for the items that go uncounted because they seemed
   * present, and adds a few standard deviations of bits, which matters to small layers.
   */
  #createLayer(capacity: number): Layer {
    const rank = this.#layers.length + 1;
    const error = (0.9 * this.errorRate) / (this.expansion > 0 ? rank * (rank + 1) : 1);
    // A quarter fewer probes than would take the least space cost only a few per cent more.
    const probes = 2 * Math.max(1, Math.round((-0.75 * Math.log2(error)) / 2));
    const bits = (-probes * capacity) / (1 - error) / Math.log(1 - error ** (1 / probes));
    const words = BLOCK_WORDS * Math.ceil((bits + 4 * Math.sqrt(bits)) / 32 / BLOCK_WORDS);
    if (!(words <= MOST_WORDS)) {
      throw new RangeError(`A Bloom filter layer with a capacity of ${capacity} exceeds 512 MB`);
    }
    return { capacity, probes, words: new Int32Array(words) };
  }
}

/**
 * Hashes an item's text to 64 bits, two characters at a step from the end. A positive integer gives
 * up its digits in that order without being turned into text, which would take most of the time.
 * Stored filters depend on this never changing.
 */
function hashItem(item: BloomItem, seed: number): void {
  let digits = typeof item === 'number' && item > 0 && (item | 0) === item ? item : 0;
  if (digits === 0 && typeof item !== 'string') check('item', item, NUMERIC_ITEM);
  const text = digits > 0 ? '' : `${item}`;
  let low = seed ^ 0x243f6a88;
  let high = 0x13198a2e;
  let before = 0;
  for (let end = text.length; end > 0 || digits > 0;) {
    let last;
    if (end > 0) {
      last = text.charCodeAt(--end);
      before = end > 0 ? text.charCodeAt(--end) : -1;
    } else {
      last = ZERO + (digits % 10);
      before = digits > 9 ? ZERO + (((digits / 10) | 0) % 10) : -1;
      digits = (digits / 100) | 0;
    }
    low = Math.imul(low ^ last ^ (before << 16), 0x21f0aaad);
    low ^= low >>> 15;
    high = Math.imul(high + low, 0x735a2d97);
    high ^= high >>> 13;
    low = (low + high) | 0;
  }
  hash[0] = low;
  hash[1] = scramble(high + before);
}

/**
 * Tells whether any of the latest item's bits is clear in the layer, and sets them if asked. They
 * come in pairs, each within one block, which halves the cache misses and hardly adds to the error.
 * Each pair's place is mixed anew: plain double hashing repeats itself in a small layer, far more
 * often than a low error rate allows.
 */
function probe({ words, probes }: Layer, set: boolean): boolean {
  const scale = words.length / 2 ** 32;
  const step = hash[1];
  let state = hash[0];
  let clear = 0;
  for (let i = 0; i < probes; i += 2) {
    state = (state + step + i) | 0;
    const spot = Math.imul(state ^ (state >>> 15), 0x21f0aaad);
    const detail = Math.imul(spot ^ step, 0x735a2d97);
    const first = ((spot >>> 0) * scale) | 0;
    const second = first ^ ((detail >>> 19) & (BLOCK_WORDS - 1));
    const firstBit = 1 << (detail >>> 27);
    const secondBit = 1 << (detail >>> 22);
    clear |= (firstBit & ~words[first]) | (secondBit & ~words[second]);
    if (set) {
      words[first] |= firstBit;
      words[second] |= secondBit;
    } else if (i > 0 && clear !== 0) {
      // By the second pair an absent item has nearly always shown, so this branch is predictable.
      break;
    }
  }
  return clear !== 0;
}
