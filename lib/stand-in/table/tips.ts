import type { Command } from './command.js';

const VARIES = 'nondeterministic_output';
const ORDER_VARIES = 'nondeterministic_output_order';

const route = (request: string, response: string): string =>
  `request_policy:${request} response_policy:${response}`;

/** The tips that COMMAND gives for `command`: how a cluster client should send it and read replies. */
export function tipsOf({ name }: Command): string[] {
  const commandsByTips = {
    [VARIES]:
      'client|info client|list dump hpttl hrandfield hscan httl lastsave object|encoding object|freq object|idletime object|refcount pttl spop srandmember sscan time ttl xadd xautoclaim xclaim xinfo|consumers xpending xtrim zrandmember zscan',
    [ORDER_VARIES]:
      'command command|docs command|info command|list function|list hgetall hkeys hvals module|list sdiff sinter smembers sunion',
    [route('all_nodes', 'all_succeeded')]:
      'client|setinfo client|setname config|resetstat config|rewrite config|set script|flush script|load slowlog|reset',
    [route('all_nodes', 'agg_sum')]: 'latency|reset',
    [`${route('all_nodes', 'agg_sum')} ${VARIES}`]: 'slowlog|len',
    [`request_policy:all_nodes ${VARIES}`]: 'slowlog|get',
    [`${VARIES} ${route('all_nodes', 'special')}`]: 'latency|graph latency|history latency|latest',
    [route('all_shards', 'all_succeeded')]:
      'flushall flushdb function|delete function|flush function|load function|restore memory|purge ping',
    [route('all_shards', 'one_succeeded')]: 'function|kill script|kill',
    [route('all_shards', 'agg_logical_and')]: 'script|exists',
    [route('all_shards', 'agg_min')]: 'wait waitaof',
    [route('all_shards', 'agg_sum')]: 'dbsize',
    [`${route('all_shards', 'special')} ${VARIES}`]: 'randomkey',
    [`${VARIES} ${route('all_shards', 'special')}`]: 'function|stats info memory|stats',
    [`request_policy:all_shards ${ORDER_VARIES}`]: 'keys',
    [route('multi_shard', 'all_succeeded')]: 'mset',
    [route('multi_shard', 'agg_sum')]: 'del exists touch unlink',
    'request_policy:multi_shard': 'mget',
    [`${VARIES} ${route('special', 'special')}`]: 'scan',
  };
  const [tips] =
    Object.entries(commandsByTips).find(([, names]) => names.split(' ').includes(name)) ?? [];
  return tips?.split(' ') ?? [];
}
