// What COMMAND tells cluster clients and proxies: where a command's keys are, and what it does to them.

import type { Command } from './command.js';

/** One run of keys. `begin` and `find` have the field names that COMMAND gives. */
export interface KeySpec {
  readonly flags: readonly string[];
  readonly begin: { index: number } | { keyword: string; startfrom: number } | undefined;
  readonly find:
    | { lastkey: number; keystep: number; limit: number }
    | { keynumidx: number; firstkey: number; keystep: number }
    | undefined;
}

/**
 * The commands with each list of specifications, apart from those that `usualSpecs` gets right.
 *
 * A specification is its flags, and then perhaps where its keys are: `@2` is that one argument,
 * `@2..` all from there on, `@2#` a count and then that many, `@STORE>6` what follows that word from
 * argument 6 on, and `@?` is beyond description. Otherwise they are where the signature says.
 */
const SPECS: Readonly<Record<string, string>> = {
  RO: 'exists hexists hlen hstrlen llen memory|usage object|encoding object|freq object|idletime object|refcount scard sismember strlen touch type watch xlen zcard',
  'RO access @1#': 'sintercard zdiff zinter zintercard zunion',
  'RO access @2#': 'eval_ro evalsha_ro fcall_ro',
  'RO access incomplete @STREAMS>1': 'xread',
  'RO access incomplete @STREAMS>4': 'xreadgroup',
  'RO access @1, OW update @2': 'copy',
  'RO access, RO access @?': 'sort_ro',
  'RO access, RO access @?, OW update @?': 'sort',
  'RO access, OW update incomplete @STORE>6, OW update incomplete @STOREDIST>6': 'georadius',
  'RO access, OW update incomplete @STORE>5, OW update incomplete @STOREDIST>5':
    'georadiusbymember',
  'RW access': 'pfcount pfdebug',
  'RW access update':
    'decr decrby getex getset hgetex hincrby hincrbyfloat incr incrby incrbyfloat move setbit zincrby',
  'RW access update @2#': 'eval evalsha fcall',
  'RW access update variable_flags': 'bitfield set',
  'RW access insert @1, RO access @2..': 'pfmerge',
  'RW access delete': 'blpop brpop bzpopmax bzpopmin getdel hgetdel lpop rpop spop zpopmax zpopmin',
  'RW access delete @1#': 'lmpop zmpop',
  'RW access delete @2#': 'blmpop bzmpop',
  'RW access delete @1, RW insert @2': 'blmove brpoplpush lmove rpoplpush smove',
  'RW access delete @1, OW update @2': 'rename',
  'RW access delete @1, OW insert @2': 'renamenx',
  'RW insert':
    'append hsetnx linsert lpush lpushx pfadd rpush rpushx sadd xgroup|create xgroup|createconsumer',
  'RW delete':
    'hdel lrem ltrim srem xautoclaim xdel xgroup|delconsumer xgroup|destroy xtrim zrem zremrangebylex zremrangebyrank zremrangebyscore',
  'RM delete': 'del unlink',
  'OW insert': 'msetnx setnx',
  'OW update': 'mset psetex restore setex',
  'OW update @1, RO access @2': 'geosearchstore zrangestore',
  'OW update @1, RO access @2..': 'sdiffstore sinterstore sunionstore',
  'OW update @1, RO access @2#': 'zdiffstore zinterstore zunionstore',
  'OW update @2, RO access @3..': 'bitop',
  not_key: 'spublish ssubscribe sunsubscribe',
};

/** The key specifications of `command`. */
export function keySpecsOf(command: Command): KeySpec[] {
  const listed = Object.keys(SPECS).find((specs) => SPECS[specs].split(' ').includes(command.name));
  return (listed?.split(', ') ?? usualSpecs(command)).map((spec) => {
    const [flags, place] = spec.split(' @');
    return { flags: flags.split(' '), ...(place ? locate(place) : bySignature(command)) };
  });
}

function usualSpecs({ firstKey, writes }: Command): string[] {
  return firstKey === 0 ? [] : [writes ? 'RW update' : 'RO access'];
}

type Place = Omit<KeySpec, 'flags'>;

function bySignature({ firstKey, lastKey, keyStep }: Command): Place {
  const lastkey = lastKey < 0 ? lastKey : lastKey - firstKey;
  return { begin: { index: firstKey }, find: { lastkey, keystep: keyStep, limit: 0 } };
}

function locate(place: string): Place {
  if (place === '?') return { begin: undefined, find: undefined };
  const [keyword, start] = place.split('>');
  const begin = start ? { keyword, startfrom: Number(start) } : { index: parseInt(place) };
  if (place.endsWith('#')) return { begin, find: { keynumidx: 0, firstkey: 1, keystep: 1 } };
  // Only the first half of what follows STREAMS is keys.
  const limit = keyword === 'STREAMS' ? 2 : 0;
  return { begin, find: { lastkey: limit || place.endsWith('..') ? -1 : 0, keystep: 1, limit } };
}

/** What a call of `command` does to the key that is number `position` among its keys. */
export function keyFlags(command: Command, args: readonly string[], position: number): string[] {
  const words = args.slice(1).map((word) => word.toUpperCase());
  if (command.name === 'set') {
    return words.includes('GET', 1) ? ['RW', 'access', 'update'] : ['OW', 'update'];
  }
  if (command.name === 'bitfield') {
    return onlyGets(words) ? ['RO', 'access'] : ['RW', 'access', 'update'];
  }
  const { flags } = keySpecsOf(command).at(position === 0 ? 0 : -1)!;
  return flags.filter((flag) => flag !== 'incomplete');
}

function onlyGets(words: readonly string[]): boolean {
  let at = 0;
  while (words[at] === 'GET' || words[at] === 'OVERFLOW') at += words[at] === 'GET' ? 3 : 2;
  return at === words.length;
}
