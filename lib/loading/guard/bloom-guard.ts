import { KeyloftError } from '../../core/error.js';
import { Inspectable, SUMMARY } from '../../core/inspectable.js';
import { INTERNALS } from '../../core/internals.js';
import { checkOptions } from '../../core/options.js';
import {
  BloomFilter,
  type BloomItem,
  type BloomFilterOptions,
  bloomRules,
} from '../../types/bloom/bloom-filter.js';
import { forEachKey, type KeySource } from '../key-source.js';
import type { Settings } from '../../core/settings.js';
import type { TierMember } from '../tier.js';
import type { Guard, GuardOptions, GuardUpkeep } from './guard.js';
import { hostOf, Upkeep } from './upkeep.js';

/** Options for a `BloomGuard`. It grows as needed, and its seed is random unless given. */
export type BloomGuardOptions = Omit<BloomFilterOptions, 'expansion'>;

/**
 * Lets a `LoadingCache` answer "does not exist" without the origin. It passes every key until it
 * has been built, and never hides a key that it was built from or has been told about. In a cache,
 * it passes every key again once `guardTtl` has gone by since its last rebuild began.
 *
 * The keys for a rebuild may have been listed before a row was written. So a key that is added is
 * carried through the next rebuild to start, whether or not that lists it: the filter which that
 * rebuild will fill already exists, and gets the key too.
 */
export class BloomGuard<K extends BloomItem = BloomItem> extends Inspectable implements Guard<K> {
  /** @internal */
  readonly upkeeps = new Set<Upkeep>();
  /** @internal */
  quiet = false;
  readonly #options: BloomFilterOptions;
  #current: BloomFilter | undefined;
  /** The filter of the rebuild in progress, if any, and then that of the next one. */
  #coming: BloomFilter[];
  /** When the rebuild behind `#current` began, and the latest one, for a cache that comes later. */
  #builtFrom = 0;
  #rebuildStart = 0;

  /** `capacity` is the number of keys that are expected to exist. */
  constructor(options: BloomGuardOptions) {
    super();
    const { expansion: _expansion, ...rules } = bloomRules;
    checkOptions(options, rules);
    this.#options = { ...options, seed: options.seed ?? Math.random() * 2 ** 32 };
    this.#coming = [new BloomFilter(this.#options)];
  }

  /** Whether a rebuild has finished, so that the guard rules keys out. */
  get built(): boolean {
    return this.#current !== undefined;
  }

  /** `false` only if the key certainly does not exist. */
  has(key: K): boolean {
    if (this.#current?.has(key) ?? true) return true;
    for (const upkeep of this.upkeeps) if (!upkeep.vouches()) return true;
    return false;
  }

  /** Takes note that the key may exist. The cache does this for each key that it is told about. */
  add(key: K): void {
    this.#current?.add(key);
    for (const filter of this.#coming) filter.add(key);
    for (const upkeep of this.upkeeps) upkeep.added(key);
  }

  /**
   * Passes every key until a rebuild that starts after this has finished, for when additions may
   * have been missed. Says whether that set aside a state, or a rebuild in progress.
   */
  suspend(): boolean {
    const wasInUse = this.built || this.#coming.length > 1;
    this.#current = undefined;
    this.#coming = [this.#coming[0]];
    return wasInUse;
  }

  /**
   * Builds the guard anew from every key that exists, which sheds those that no longer do. Reads go
   * on meanwhile, against the old state. If `keys` throws, that state stays and this rejects. It
   * also rejects, with the code `BUSY`, while another rebuild is running.
   */
  async rebuild(keys: KeySource<K>): Promise<void> {
    for (const { started } of this.upkeeps) if (started) await started;
    const coming = this.#coming;
    if (coming.length > 1) throw new KeyloftError('BUSY the guard is already being rebuilt');
    const [filter] = coming;
    coming.push(new BloomFilter(this.#options));
    this.#rebuildStart = performance.now();
    for (const upkeep of this.upkeeps) upkeep.rebuilding();
    try {
      await forEachKey(keys, (key) => filter.add(key));
    } catch (error) {
      coming.pop();
      throw error;
    }
    if (coming !== this.#coming) return;
    this.#current = coming.shift();
    this.#builtFrom = this.#rebuildStart;
    for (const upkeep of this.upkeeps) upkeep.rebuilt();
  }

  /** @internal */
  [INTERNALS](
    options: GuardOptions,
    settings: Settings,
    tier: TierMember | undefined,
  ): GuardUpkeep {
    const upkeep = new Upkeep(this, hostOf(options, settings, tier));
    const ageOf = (start: number): number => Math.max(0, performance.now() - start);
    if (this.built) {
      upkeep.rebuilding(ageOf(this.#builtFrom));
      upkeep.rebuilt();
    }
    if (this.#coming.length > 1) upkeep.rebuilding(ageOf(this.#rebuildStart));
    return upkeep;
  }

  /** @internal */
  [SUMMARY](): object {
    return { built: this.built, filter: this.#current };
  }
}
