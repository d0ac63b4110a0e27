import type { TierHost } from '../../loading/tier.js';
import type { Link, Shared } from './link.js';
import type { Outbox } from './outbox.js';
import type { Remote } from './remote.js';

/** What the reads of one cache's tier work with. */
export interface Parts extends Shared {
  readonly host: TierHost;
  readonly link: Link;
  readonly outbox: Outbox;
  readonly remote: Remote;
}
