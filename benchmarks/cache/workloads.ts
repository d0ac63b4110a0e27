export type Key = string | number | object;

export const KEY_KINDS = ['integer', 'short', 'built', 'long'] as const;

/** `join` gives a flat string, as parsing a request does. */
const KEY_MAKERS = {
  integer: (id) => id,
  short: (id) => ['user', id].join(':'),
  /** The race builds the short string from this number, afresh for each call. */
  built: (id) => id,
  long: (id) => ['https://shop.example/api/v2/products', id, 'reviews?sort=newest'].join('/'),
  uuid: (id) =>
    [hex(id), hex(~id).slice(4), '4c1e', hex(id * 3).slice(4), hex(id * 7, 12)].join('-'),
  'non-ASCII': (id) => ['利用者', id.toString(36), 'профиль'].join(':'),
  'varied URL': (id) =>
    ['https://example.org', 'catalogue/'.repeat(id % 5), id >> 8, `list?page=${id & 255}`].join(
      '/',
    ),
  '1 kB': (id) => ['SELECT', 'column, '.repeat(125), 'WHERE id =', id].join(' '),
  object: (id) => ({ id }),
} satisfies Record<string, (id: number) => Key>;

/** One cell of the comparison. */
export interface Workload {
  capacity: number;
  keys: keyof typeof KEY_MAKERS;
  /** Uniform over keys that all fit; Zipf 0.9 over ten times as many; or a new key each time. */
  pattern: 'hits' | 'zipf' | 'churn';
}

const ZIPF_SKEW = 0.9;

/** The keys to ask for, in order. For built keys, the numbers to build them from. */
export function requestsFor({ capacity, keys, pattern }: Workload): Key[] {
  const length = Math.min(Math.max(2 ** 18, 2 ** Math.ceil(Math.log2(capacity * 32))), 2 ** 23);
  const universe = { hits: capacity, zipf: capacity * 10, churn: length }[pattern];
  const stored = new Array<Key | undefined>(universe);
  let state = 1;
  const random = (): number => (state = (state * 48_271) % 2_147_483_647) / 2_147_483_647;
  const power = 1 - ZIPF_SKEW;
  const span = (universe + 1) ** power - 1;
  return Array.from({ length }, (_, position) => {
    let rank = position;
    if (pattern === 'hits') rank = Math.floor(random() * universe);
    if (pattern === 'zipf') rank = Math.floor((random() * span + 1) ** (1 / power)) - 1;
    return (stored[rank] ??= keyFor(idOf(rank), keys));
  });
}

/** Spreads ranks over 30 bits, one to one, so that neighbouring ranks are unrelated ids. */
export function idOf(rank: number): number {
  const spread = Math.imul(rank, 0x2545_f491) & 0x3fff_ffff;
  return spread ^ (spread >>> 15);
}

export function keyFor(id: number, kind: Workload['keys']): Key {
  return KEY_MAKERS[kind](id);
}

function hex(bits: number, digits = 8): string {
  return (bits >>> 0).toString(16).padStart(digits, '0');
}
