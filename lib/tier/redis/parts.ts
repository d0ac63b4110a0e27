import type { LocalCache } from '../../loading/local-cache.js';
import type { Copies } from './copies.js';
import type { GuardRelay } from './guard-relay.js';
import type { Link, Shared } from './link.js';
import type { Outbox } from './outbox.js';
import type { Remote } from './remote.js';

/** What the reads of one cache's tier work with. */
export interface Parts extends Shared {
  readonly cache: LocalCache<unknown, unknown>;
  readonly copies: Copies;
  readonly guard: GuardRelay;
  readonly link: Link;
  readonly outbox: Outbox;
  readonly remote: Remote;
  /** Tells the cache's `onError`. */
  readonly report: (error: unknown) => void;
}
