/** Reading more characters than this costs more than a `Map` does. */
const WIDEST = 128;
/** The window reaches this far past a difference, to take in the rest of an id. */
const MARGIN = 8;

/** Each widening costs a rehash, so after this many the window takes in everything. */
const MOST_WIDENINGS = 32;
/** V8 hashes a longer string by its length alone, so its own tables must not be given many. */
export const LONGEST_ENGINE_KEY = 16_383;

const ENDLESS = 2 ** 29;
const MULTIPLIER = 0x2c9277b5;
const { imul, min } = Math;

/**
 * Folds strings and wide integers into 32 bits, with a seed.
 *
 * Reading a character in JavaScript is slow, and the keys of one cache mostly differ in one short
 * stretch, such as the id in a URL. So only a string's length and one window of its characters are
 * read. The window starts empty, and widens whenever two keys turn out to differ only outside it.
 */
export class KeyFolder {
  declare private readonly seed: number;
  private start = ENDLESS;
  private end = 0;
  private widenings = 0;

  constructor(seed: number) {
    this.seed = seed;
  }

  /** The key's 32 bits, or 0 if it is better left to a `Map`. */
  fold(key: unknown): number {
    if (typeof key !== 'string') return this.foldInteger(key);
    let at = this.start;
    let bits = this.seed ^ (key.length << 16);
    const end = min(key.length, this.end);
    if (end - at > WIDEST && key.length <= LONGEST_ENGINE_KEY) return 0;
    for (; at < end; at++) {
      // Without the shift, low bits would depend on low bits alone, and collide under any seed.
      bits = imul(bits ^ (bits >>> 15) ^ key.charCodeAt(at), MULTIPLIER);
    }
    return bits;
  }

  /** Widens the window if it hides the difference between two keys, and says whether it did. */
  separate(key: unknown, twin: unknown): boolean {
    if (typeof key !== 'string' || typeof twin !== 'string' || key.length !== twin.length) {
      return false;
    }
    if (key.slice(this.start, this.end) !== twin.slice(this.start, this.end)) return false;
    let at = 0;
    while (key[at] === twin[at]) at++;
    const isLast = ++this.widenings === MOST_WIDENINGS;
    this.start = isLast ? 0 : min(this.start, at);
    this.end = isLast ? ENDLESS : Math.max(this.end, at + MARGIN);
    return true;
  }

  private foldInteger(key: unknown): number {
    if (!Number.isSafeInteger(key)) return 0;
    return imul(this.seed ^ ((key as number) / 2 ** 32), MULTIPLIER) ^ (key as number);
  }
}
