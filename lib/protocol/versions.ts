// The servers that a stand-in can be, and how a command or an option says which of them have it.

/** The release that each server reports. */
const RELEASES = {
  'redis@6.2': '6.2.16',
  'redis@7.0': '7.0.15',
  'redis@7.2': '7.2.6',
  'redis@7.4': '7.4.1',
  'redis@8.0': '8.0.2',
  'redis@8.2': '8.2.0',
  'redis@8.4': '8.4.0',
  'valkey@8.1': '8.1.1',
  'valkey@9.1': '9.1.2',
} as const;

/** A server that a stand-in can be. */
export type ServerName = keyof typeof RELEASES;

/** The version of the RDB format that each server writes. */
const RDB_VERSIONS = {
  'redis@6.2': 9,
  'redis@7.0': 10,
  'redis@7.2': 11,
  'redis@7.4': 12,
  'redis@8.0': 12,
  'redis@8.2': 12,
  'redis@8.4': 12,
  'valkey@8.1': 11,
  'valkey@9.1': 80,
} as const satisfies Record<ServerName, number>;

export const SERVER_NAMES = Object.keys(RELEASES) as ServerName[];

export const DEFAULT_SERVER: ServerName = 'redis@8.0';

type Product = 'redis' | 'valkey';

/** The first version of each product that has something, by {@link rankOf}. */
export type Availability = Readonly<Record<Product, number>>;

/** Valkey began as a copy of this Redis, and still gives it as its `redis_version`. */
const FORKED_FROM = '7.2.4';

/**
 * The first versions that have a command or an option. It is a note for `command`, and a question
 * for {@link Version.has}. A product that is not named lacks it, unless Valkey inherited it.
 */
export function since(...firsts: `${Product}@${number}.${number}`[]): { since: Availability } {
  const ranks = { redis: Infinity, valkey: Infinity };
  for (const first of firsts) {
    const [product, number] = first.split('@');
    ranks[product as Product] = rankOf(number);
  }
  if (ranks.redis <= rankOf(FORKED_FROM)) ranks.valkey = 0;
  return { since: ranks };
}

/** What {@link since} returns. */
export type Since = ReturnType<typeof since>;

export const REDIS_7_0 = since('redis@7.0');
export const REDIS_7_2 = since('redis@7.2');
export const REDIS_8_2 = since('redis@8.2');
export const REDIS_8_4 = since('redis@8.4');

/** One server's identity. */
export class Version {
  readonly product: Product;
  /** Such as `'9.1.2'`. */
  readonly release: string;
  /** The release of Redis that it is, or that it claims to be compatible with. */
  readonly redisRelease: string;
  readonly rdbVersion: (typeof RDB_VERSIONS)[ServerName];
  readonly #rank: number;

  constructor(readonly name: ServerName) {
    this.product = name.split('@')[0] as Product;
    this.release = RELEASES[name];
    this.redisRelease = this.product === 'redis' ? this.release : FORKED_FROM;
    this.rdbVersion = RDB_VERSIONS[name];
    this.#rank = rankOf(this.release);
  }

  /** Whether it loads a version of the RDB format: its own, or an older one that Valkey inherited. */
  readonly loadsRdb = (version: number): boolean =>
    version === this.rdbVersion || version <= Math.min(this.rdbVersion, RDB_VERSIONS['redis@7.2']);

  /** Whether it has a command or an option. Every server has one that does not say. */
  has({ since: firsts }: Partial<Since>): boolean {
    return firsts === undefined || this.#rank >= firsts[this.product];
  }
}

/** A release as the number that Lua's `REDIS_VERSION_NUM` has: a byte for each part. */
export function rankOf(release: string): number {
  const [major, minor, patch = 0] = release.split('.').map(Number);
  return (major << 16) | (minor << 8) | patch;
}
