import { upToNul } from '../../../encoding/bytes.js';
import { fail } from '../../../engine/errors.js';
import { CONDITIONS, int64, keyword } from '../../../protocol/arguments.js';
import {
  command,
  type Descriptors,
  type Exact,
  type Handler,
} from '../../../protocol/descriptor.js';
import { READS, UPDATES } from '../../../protocol/keys.js';
import { arityBefore, VARIES } from '../../../protocol/notes.js';
import { REDIS_7_0 } from '../../../protocol/versions.js';
import { checkConditions, type ExpireOptions } from '../../shared/lifetime.js';
import type { ExpiryCommands } from '../expiry-commands.js';

type Db = ExpiryCommands<Exact>;

export const expiryHandlers: Descriptors<Db> = {
  expire: command(-3, 'write fast', UPDATES, arityBefore(REDIS_7_0, 3), expiring('expire')),
  pexpire: command(-3, 'write fast', UPDATES, arityBefore(REDIS_7_0, 3), expiring('pexpire')),
  expireat: command(-3, 'write fast', UPDATES, arityBefore(REDIS_7_0, 3), expiring('expireat')),
  pexpireat: command(-3, 'write fast', UPDATES, arityBefore(REDIS_7_0, 3), expiring('pexpireat')),
  persist: command(2, 'write fast', UPDATES, (db, [key]) => db.persist(key)),
  ttl: command(2, 'readonly fast', READS, VARIES, (db, [key]) => db.ttl(key)),
  pttl: command(2, 'readonly fast', READS, VARIES, (db, [key]) => db.pttl(key)),
  expiretime: command(2, 'readonly fast', READS, REDIS_7_0, (db, [key]) => db.expiretime(key)),
  pexpiretime: command(2, 'readonly fast', READS, REDIS_7_0, (db, [key]) => db.pexpiretime(key)),
};

function expiring(name: 'expire' | 'pexpire' | 'expireat' | 'pexpireat'): Handler<Db> {
  return (db, [key, time, ...flags]) => {
    const conditions = flags.length > 0 ? parseConditions(flags) : undefined;
    return db[name](key, int64(time), conditions);
  };
}

function parseConditions(flags: readonly string[]): ExpireOptions {
  const conditions: ExpireOptions = {};
  for (const flag of flags) {
    const word = keyword(flag);
    if (!CONDITIONS.includes(word)) fail(`ERR Unsupported option ${upToNul(flag)}`);
    conditions[word.toLowerCase() as keyof ExpireOptions] = true;
  }
  checkConditions(conditions);
  return conditions;
}
