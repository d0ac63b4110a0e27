import { fail, SYNTAX } from '../../engine/errors.js';
import { Arguments, integer, integerIn, oneOf, tooManyFor } from '../../protocol/arguments.js';
import { LINEAR, SURVEYS } from '../../protocol/costs.js';
import { command, group, refused } from '../../protocol/descriptor.js';
import { INSPECTS, NO_KEYS } from '../../protocol/keys.js';
import { inCategories, ON_ALL_NODES, ON_ALL_SHARDS, route, VARIES } from '../../protocol/notes.js';
import { OK, record, verbatim, type Reply } from '../../protocol/reply.js';
import { REDIS_7_0, since } from '../../protocol/versions.js';
import { info } from '../info.js';
import type { SlowLog } from '../server/slow-log.js';
import type { ServerGroup, Session } from '../session.js';
import { ADMIN } from './flags.js';

const COMMAND_LOG = since('valkey@8.1');
const PER_NODE = route('all_nodes', 'special');

export const diagnosticHandlers: ServerGroup = group('server', [], {
  info: command(
    -1,
    'loading stale',
    NO_KEYS,
    SURVEYS,
    VARIES,
    route('all_shards', 'special'),
    inCategories('dangerous'),
    (_, sections, { server, version }) => {
      if (sections.length > 1 && !version.has(REDIS_7_0)) fail(SYNTAX);
      return verbatim(info(server, sections));
    },
  ),

  monitor: command(1, ADMIN, NO_KEYS, (_, _args, session) => {
    if (!session.canBlock) fail("ERR MONITOR isn't allowed for DENY BLOCKING client");
    if (session.monitoring) return undefined;
    session.server.monitors.add(session);
    return OK;
  }),

  'memory|usage': command(-3, 'readonly', INSPECTS.at(2), LINEAR, (db, args) => {
    for (const options = new Arguments(args, 1); options.remaining > 0;) {
      if (!options.accept('SAMPLES', 1) || integer(options.next()) < 0) fail(SYNTAX);
    }
    return db.memoryUsage(args[0]);
  }),

  'memory|stats': command(
    2,
    '',
    NO_KEYS,
    SURVEYS,
    VARIES,
    route('all_shards', 'special'),
    (db, _args, { server }) => {
      const { size } = db.stats();
      const { used, dataset, peak } = server.measureMemory();
      return record({
        'peak.allocated': peak,
        'total.allocated': used,
        'startup.allocated': used - dataset,
        'overhead.total': used - dataset,
        'keys.count': size,
        'keys.bytes-per-key': size && Math.floor(dataset / size),
        'dataset.bytes': dataset,
      });
    },
  ),

  'memory|purge': command(2, '', NO_KEYS, LINEAR, ON_ALL_SHARDS, () => OK),

  'slowlog|get': command(
    -2,
    'admin loading stale',
    NO_KEYS,
    LINEAR,
    route('all_nodes'),
    VARIES,
    (_, [limit = '10', ...extra], session) => {
      if (extra.length > 0) tooManyFor('SLOWLOG', session);
      return newest(session.server.slowLog, limit);
    },
  ),

  'slowlog|len': command(
    2,
    'admin loading stale',
    NO_KEYS,
    LINEAR,
    route('all_nodes', 'agg_sum'),
    VARIES,
    (_, _args, { server }) => server.slowLog.entries.length,
  ),

  'slowlog|reset': command(
    2,
    'admin loading stale',
    NO_KEYS,
    LINEAR,
    ON_ALL_NODES,
    (_, _args, { server }) => {
      server.slowLog.entries.clear();
      return OK;
    },
  ),

  'commandlog|get': command(
    4,
    'admin loading stale',
    NO_KEYS,
    LINEAR,
    route('all_nodes'),
    VARIES,
    COMMAND_LOG,
    (_, [limit, type], session) => newest(commandLog(session, type), limit),
  ),
  'commandlog|len': command(
    3,
    'admin loading stale',
    NO_KEYS,
    LINEAR,
    route('all_nodes', 'agg_sum'),
    VARIES,
    COMMAND_LOG,
    (_, [type], session) => commandLog(session, type).entries.length,
  ),
  'commandlog|reset': command(
    3,
    'admin loading stale',
    NO_KEYS,
    LINEAR,
    ON_ALL_NODES,
    COMMAND_LOG,
    (_, [type], session) => {
      commandLog(session, type).entries.clear();
      return OK;
    },
  ),

  // The latency monitor is off, as it is by default in Redis.
  'latency|latest': command(2, ADMIN, NO_KEYS, VARIES, PER_NODE, () => []),
  'latency|history': command(3, ADMIN, NO_KEYS, VARIES, PER_NODE, () => []),
  'latency|reset': command(-2, ADMIN, NO_KEYS, route('all_nodes', 'agg_sum'), () => 0),
  'latency|graph': command(3, ADMIN, NO_KEYS, VARIES, PER_NODE, (_, [event]) =>
    fail(`ERR No samples available for event '${event}'`),
  ),

  debug: refused(-2, ADMIN),
  'latency|doctor': refused(2, ADMIN),
  'latency|histogram': refused(-2, ADMIN, REDIS_7_0),
  lolwut: refused(-1, 'readonly fast'),
  'memory|doctor': refused(2, ''),
  'memory|malloc-stats': refused(2, ''),
});

function newest({ entries }: SlowLog, limit: string): Reply {
  const count = integerIn(limit, -1, Infinity, 'ERR count should be greater than or equal to -1');
  return entries.toArray().slice(0, count < 0 ? Infinity : count);
}

/** Of Valkey's three logs, only that of slow commands is kept. */
function commandLog({ server }: Session, type: string): SlowLog {
  const message = 'ERR type should be one of the following: slow, large-request, large-reply';
  if (oneOf(type, ['SLOW', 'LARGE-REQUEST', 'LARGE-REPLY'], message) === 'SLOW')
    return server.slowLog;
  return fail(`ERR The ${type} log is not supported by keyloft`);
}
