import { check, checkOptions } from '../core/options.js';
import { Member } from '../tier/browser/member.js';
import { type BrowserTierOptions, tierRules, withDefaults } from '../tier/browser/options.js';
import { type CountedTier, countedTier } from '../tier/counted-tier.js';

export type { BrowserTierOptions } from '../tier/browser/options.js';
export type { TierStats } from '../tier/counted-tier.js';

/** The `tier` option of a `LoadingCache`. */
export interface BrowserTier extends CountedTier {}

/**
 * A second level for a `LoadingCache`, in IndexedDB. Entries survive a reload, and the tabs and
 * workers of a site that use one `name` share entries, loads and invalidations.
 */
export function browserTier(options: BrowserTierOptions): BrowserTier {
  checkOptions(options, tierRules);
  check('name', options.name, tierRules.name);
  const config = withDefaults(options);
  return countedTier((host, counts, leave) => new Member(host, config, counts, leave));
}
