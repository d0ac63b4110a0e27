import type { StandIn } from 'keyloft/stand-in';
import type { KeyListing } from './messages.js';
import { quoted } from './replies.js';
import { showValue } from './values.js';

const MOST_ROWS = 200;

/** The server's side of the key browser. */
export class KeyLister {
  /** A glob that the listed keys match. */
  pattern = '*';
  readonly #redis: StandIn;
  #open: { name: string; value?: string } | undefined;

  constructor(redis: StandIn) {
    this.#redis = redis;
  }

  /** Opens the row that has this name, or closes it if it is open. */
  choose(name: string): void {
    this.#open = this.#open?.name === name ? undefined : { name };
  }

  /** Has the open key read again. Reading it for every listing would flood INFO and MONITOR. */
  forgetValue(): void {
    if (this.#open) this.#open.value = undefined;
  }

  list(database: number): KeyListing {
    const db = this.#redis.database(database);
    const found = new Set<string>();
    let cursor = 0;
    do {
      const page = db.scan(cursor, { match: this.pattern, count: MOST_ROWS });
      for (const key of page.keys) found.add(key);
      cursor = page.cursor;
    } while (cursor !== 0 && found.size < MOST_ROWS);

    const keys = [...found].sort().slice(0, MOST_ROWS);
    const rows = keys.map((key) => {
      const name = /^[^\s"'\\\p{C}]+$/u.test(key) ? key : quoted(key);
      const open = this.#open?.name === name ? this.#open : undefined;
      return {
        name,
        type: db.type(key),
        ttl: db.pttl(key),
        bytes: db.memoryUsage(key) ?? 0,
        value: open && (open.value ??= showValue(this.#redis, database, key)),
      };
    });
    return { kind: 'keys', database, total: db.dbsize(), rows };
  }
}
