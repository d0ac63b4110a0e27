import { fail, SYNTAX } from '../../engine/errors.js';
import { Arguments, integer, integerIn, tooManyFor } from '../arguments.js';
import type { Handlers } from '../handler.js';
import { info } from '../info.js';
import { OK, record, verbatim } from '../reply.js';

export const diagnosticHandlers: Handlers = {
  info: (_, sections, { server }) => verbatim(info(server, sections)),

  monitor(_, _args, session) {
    if (!session.canBlock) fail("ERR MONITOR isn't allowed for DENY BLOCKING client");
    if (session.monitoring) return undefined;
    session.server.monitors.add(session);
    return OK;
  },

  'memory|usage'(db, args) {
    for (const options = new Arguments(args, 1); options.remaining > 0;) {
      if (!options.accept('SAMPLES', 1) || integer(options.next()) < 0) fail(SYNTAX);
    }
    return db.memoryUsage(args[0]);
  },

  'memory|stats'(db, _args, { server }) {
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

  'memory|purge': () => OK,

  'slowlog|get'(_, [limit = '10', ...extra], session) {
    if (extra.length > 0) tooManyFor('SLOWLOG', session);
    const count = integerIn(limit, -1, Infinity, 'ERR count should be greater than or equal to -1');
    return session.server.slowLog.entries.toArray().slice(0, count < 0 ? Infinity : count);
  },

  'slowlog|len': (_, _args, { server }) => server.slowLog.entries.length,

  'slowlog|reset'(_, _args, { server }) {
    server.slowLog.entries.clear();
    return OK;
  },

  // The latency monitor is off, as it is by default in Redis.
  'latency|latest': () => [],
  'latency|history': () => [],
  'latency|reset': () => 0,
  'latency|graph': (_, [event]) => fail(`ERR No samples available for event '${event}'`),
};
