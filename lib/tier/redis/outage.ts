import type { KeyloftError } from '../../core/error.js';

/** For each server, how many caches with no `onError` are in an outage. */
const affected = /* @__PURE__ */ new Map<string, number>();

const MEANWHILE =
  'Until it recovers, caches serve their own copies and load the rest from the origin, ' +
  'and invalidations that fail are kept and sent again.';

/**
 * Tells of an outage once, however many requests fail. A cache's `onError` is given the error.
 * All the caches that have none share one line in the log.
 */
export class Outage {
  readonly #address: string;
  readonly #onError: ((error: unknown) => void) | undefined;
  #ongoing = false;

  constructor(address: string, onError: ((error: unknown) => void) | undefined) {
    this.#address = address;
    this.#onError = onError;
  }

  begin(error: KeyloftError): void {
    if (this.#ongoing) return;
    this.#ongoing = true;
    if (this.#onError) return this.#onError(error);
    if (this.#count(1) > 1) return;
    const what = error.message.replaceAll(/\s+/g, ' ').replace(/\.$/, '');
    console.error(
      `keyloft: the tier's Redis at ${this.#address} is failing (${what}). ${MEANWHILE}`,
    );
  }

  end(): void {
    if (this.#ongoing && !this.#onError) this.#count(-1);
    this.#ongoing = false;
  }

  #count(change: number): number {
    const count = (affected.get(this.#address) ?? 0) + change;
    if (count > 0) affected.set(this.#address, count);
    else affected.delete(this.#address);
    return count;
  }
}
