import { KeyloftError } from '../../core/error.js';
import type { TierHost } from '../../loading/tier.js';

const TROUBLES = {
  UNREACHABLE: "can't use IndexedDB, so the cache works from memory",
  FULL: "can't write to IndexedDB, so new entries are kept in memory only",
  UNSUPPORTED: "can't use Web Locks, which need HTTPS or localhost, so each tab loads for itself",
};

type Code = keyof typeof TROUBLES;

/** Tells `onError` of each kind of trouble once, however many requests it affects. */
export class Troubles {
  readonly #host: TierHost;
  readonly #name: string;
  readonly #ongoing = new Set<Code>();

  constructor(host: TierHost, name: string) {
    this.#host = host;
    this.#name = name;
  }

  begin(code: Code, cause: unknown): void {
    if (this.#ongoing.has(code)) return;
    this.#ongoing.add(code);
    const error = new KeyloftError(`${code} the tier ${this.#name} ${TROUBLES[code]}`);
    this.#host.report(Object.assign(error, { cause }));
  }

  end(code: Code): void {
    this.#ongoing.delete(code);
  }
}
