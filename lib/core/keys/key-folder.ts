/** Reading more characters than this costs more than a `Map` does. */
const WIDEST = 128;
/** The window reaches at most this far past a difference, to take in the rest of an id. */
const LONGEST_MARGIN = 8;

/** Each widening costs a rehash, so after this many the window takes in everything. */
const MOST_WIDENINGS = 32;
/** V8 hashes a longer string by its length alone, so its own tables must not be given many. */
export const LONGEST_ENGINE_KEY = 16_383;

/** Comparing twins takes about as long as rehashing this many keys. */
const COMPARISON_COST = 4;
/** A narrower window saves about as long as rehashing one key in this many lookups. */
const LOOKUPS_PER_KEY = 32;

const ENDLESS = 2 ** 29;
const MULTIPLIER = 0x2c9277b5;
const { imul, max, min } = Math;

/**
 * Folds strings and wide integers into 32 bits, with a seed.
 *
 * Reading a character in JavaScript is slow, and the keys of one cache mostly differ in one short
 * stretch, such as the id in a URL. So only a string's length and one window of its characters are
 * read. The window starts empty, and widens when keys turn out to differ only outside it. Such twins
 * share a hash, and are put up with until passing them has taken about as long as a rehash will, beyond
 * the time that the narrow window has saved.
 */
export class KeyFolder {
  declare private readonly seed: number;
  private start = ENDLESS;
  private end = 0;
  private widenings = 0;
  /** The window that would separate the twins that have been met, and the net time lost. */
  private wantedStart = ENDLESS;
  private wantedEnd = 0;
  private waste = 0;

  constructor(seed: number) {
    this.seed = seed;
  }

  /** The key's 32 bits, or 0 if it is better left to a `Map`. */
  fold(key: string): number {
    if (this.waste > 0) this.waste--;
    const end = min(key.length, this.end);
    if (end - this.start > WIDEST && key.length <= LONGEST_ENGINE_KEY) return 0;
    return foldText(key, this.start, end, this.seed);
  }

  /**
   * Looks at two keys with one hash, in an index of `size` that may grow to `expectedSize`. Says whether
   * the window has widened.
   */
  compare(key: unknown, twin: unknown, size: number, expectedSize: number): boolean {
    if (typeof key !== 'string' || typeof twin !== 'string' || key.length !== twin.length) {
      return false;
    }
    if (key.slice(this.start, this.end) !== twin.slice(this.start, this.end)) return false;
    let at = 0;
    while (key[at] === twin[at]) at++;
    this.wantedStart = min(this.wantedStart, at);
    // So many digits leave about one key in a thousand with a twin.
    const margin = min(Math.round(Math.log10(expectedSize)) + 3, LONGEST_MARGIN);
    this.wantedEnd = max(this.wantedEnd, at + margin);
    this.waste += COMPARISON_COST * LOOKUPS_PER_KEY;
    return this.waste >= size * LOOKUPS_PER_KEY && this.widen(false);
  }

  /**
   * Widens the window, if twins have been met, and says whether it did. A crowd of twins forces a
   * rehash that has not been paid for, so then the window at least doubles.
   */
  widen(isCrowded: boolean): boolean {
    // `waste` can't tell, since it wears off while the twins stay.
    if (this.wantedStart >= this.start && this.wantedEnd <= this.end) return false;
    const isLast = ++this.widenings >= MOST_WIDENINGS;
    const growth = isCrowded ? this.wantedEnd - this.wantedStart : 0;
    if (this.wantedStart < this.start) this.wantedStart = max(0, this.wantedStart - growth);
    if (this.wantedEnd > this.end) this.wantedEnd = min(ENDLESS, this.wantedEnd + growth);
    this.start = isLast ? 0 : this.wantedStart;
    this.end = isLast ? ENDLESS : this.wantedEnd;
    this.waste = 0;
    return true;
  }

  /** The same for a key that is no string. */
  foldInteger(key: unknown): number {
    if (!Number.isSafeInteger(key)) return 0;
    return imul(this.seed ^ ((key as number) / 2 ** 32), MULTIPLIER) ^ (key as number);
  }
}

/** Folds a string's length and its characters from `start` up to `end`, which is within it. */
export function foldText(text: string, start: number, end: number, seed: number): number {
  let bits = seed ^ (text.length << 16);
  const weight = (seed ^ MULTIPLIER) | 1;
  // Each step waits for the last, so it takes a character from both ends.
  while (start < end) {
    const pair = text.charCodeAt(start++) ^ imul(text.charCodeAt(--end), weight);
    // Without the shift, low bits would depend on low bits alone, and collide under any seed.
    bits = imul(bits ^ (bits >>> 15) ^ pair, MULTIPLIER);
  }
  return bits;
}
