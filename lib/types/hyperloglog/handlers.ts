import { AMPLIFIES, REWORKS } from '../../protocol/costs.js';
import { command, group, refused, type Exact } from '../../protocol/descriptor.js';
import { INSERTS, KeySpec, READS } from '../../protocol/keys.js';
import { OK } from '../../protocol/reply.js';
import type { HyperLogLogCommands } from './commands.js';

type Db = HyperLogLogCommands<Exact>;

/** A count is cached in the key, so counting may write. */
const COUNTS = new KeySpec(['RW', 'access']);
const MERGES = new KeySpec(['RW', 'access', 'insert']);

export const hyperLogLogHandlers = group<Db>('hyperloglog', ['hyperloglog'], {
  pfadd: command(-2, 'write fast', INSERTS, AMPLIFIES, (db, args) =>
    db.pfadd(args[0], args.slice(1)),
  ),
  pfcount: command(-2, 'readonly may_replicate', COUNTS.from(1), REWORKS, (db, keys) =>
    db.pfcount(keys),
  ),

  pfmerge: command(-2, 'write', [MERGES, READS.from(2)], REWORKS, AMPLIFIES, (db, args) => {
    db.pfmerge(args[0], args.slice(1));
    return OK;
  }),

  // Redis's aids to its own testing.
  pfdebug: refused(3, 'write denyoom admin'),
  pfselftest: refused(1, 'admin'),
});
