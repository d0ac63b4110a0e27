import { fail } from '../../engine/errors.js';
import { upToNul } from '../../encoding/bytes.js';
import { isDense } from '../../types/hyperloglog/hyperloglog.js';
import { keyword, oneOf } from '../arguments.js';
import type { Handlers } from '../handler.js';
import {
  densify,
  describeRuns,
  existingHyperLogLog,
  ranksOf,
  selfTest,
} from '../hyperloglog-diagnostics.js';
import { OK, status } from '../reply.js';

export const hyperLogLogHandlers: Handlers = {
  pfadd: (db, args) => db.pfadd(args[0], args.slice(1)),
  pfcount: (db, keys) => db.pfcount(keys),

  pfmerge(db, args) {
    db.pfmerge(args[0], args.slice(1));
    return OK;
  },

  pfdebug(_db, [subcommand, key], { store }) {
    if (keyword(subcommand) === 'SIMD') {
      oneOf(key, ['ON', 'OFF'], 'ERR Argument must be ON or OFF');
      return status('disabled');
    }
    const hll = existingHyperLogLog(store, key);
    switch (keyword(subcommand)) {
      case 'ENCODING':
        return status(isDense(hll) ? 'dense' : 'sparse');
      case 'DECODE':
        return describeRuns(hll);
      case 'TODENSE':
        return densify(store, key, hll);
      case 'GETREG':
        densify(store, key, hll);
        return ranksOf(hll);
      default:
        return fail(`ERR Unknown PFDEBUG subcommand '${upToNul(subcommand)}'`);
    }
  },

  pfselftest() {
    selfTest();
    return OK;
  },
};
