export const MEMBERS = 500;
export const PIPELINE = 100;
const VALUE = 'a value of a common size';
export const names = Array.from({ length: MEMBERS }, (_, i) => `member:${(i * 7919) % MEMBERS}`);
const score = (i: number): string => String((i * 31) % 997);

export type Argv = [name: string, ...args: string[]];

export interface Work {
  /** The commands of one operation on the member `name`. The last is a read. */
  commands(name: string): Argv[];
  /** Checks the last reply for the first member. */
  verify(reply: unknown): boolean;
  pipelined?: boolean;
}

const pair: Work = {
  commands: (name) => [
    ['set', name, VALUE],
    ['get', name],
  ],
  verify: (reply) => reply === VALUE,
};

const holds = (count: number) => (reply: unknown) =>
  [count, 2 * count].includes(Object.keys(reply as object).length);

export const works = {
  'SET + GET': pair,
  [`SET + GET, ${PIPELINE} commands a pipeline`]: { ...pair, pipelined: true },
  'HSET + HGET': {
    commands: (name) => [
      ['hset', 'hash', name, VALUE],
      ['hget', 'hash', name],
    ],
    verify: (reply) => reply === VALUE,
  },
  'SREM + SADD + SISMEMBER': {
    commands: (name) => [
      ['srem', 'set', name],
      ['sadd', 'set', name],
      ['sismember', 'set', name],
    ],
    verify: (reply) => Number(reply) === 1,
  },
  'ZINCRBY + ZRANGE of 10': {
    commands: (name) => [
      ['zincrby', 'board', '3', name],
      ['zrange', 'board', '0', '9'],
    ],
    verify: holds(10),
  },
  HGETALL: { commands: () => [['hgetall', 'hash']], verify: holds(MEMBERS) },
  SMEMBERS: { commands: () => [['smembers', 'set']], verify: holds(MEMBERS) },
} satisfies Record<string, Work>;

/** The commands that fill the collections. */
export const seeds: Argv[] = [
  ['hset', 'hash', ...names.flatMap((name) => [name, VALUE])],
  ['sadd', 'set', ...names],
  ['zadd', 'board', ...names.flatMap((name, i) => [score(i), name])],
];

/** A small script: a rate limiter with a fixed window. */
export const LIMITER = `local count = redis.call('incr', KEYS[1])
  if count == 1 then redis.call('pexpire', KEYS[1], ARGV[1]) end
  return count`;
