import type { TierHost } from '../../loading/tier.js';
import type { TierCounts } from '../counted-tier.js';
import type { Channel } from './channel.js';
import type { Config } from './options.js';
import type { Troubles } from './troubles.js';

/** What the parts of one member have in common. */
export interface Parts {
  readonly host: TierHost;
  readonly config: Config;
  readonly counts: TierCounts;
  readonly channel: Channel;
  readonly troubles: Troubles;
}
