import { fail } from '../../engine/errors.js';
import { checkConditions, type ExpireOptions } from '../../types/shared/lifetime.js';
import { upToNul } from '../../encoding/bytes.js';
import { int64, keyword } from '../arguments.js';
import type { Handler, Handlers } from '../handler.js';

/** The conditions on a new deadline, for keys and for fields. */
export const CONDITIONS = ['NX', 'XX', 'GT', 'LT'];

export const expiryHandlers: Handlers = {
  expire: /* @__PURE__ */ expiring('expire'),
  pexpire: /* @__PURE__ */ expiring('pexpire'),
  expireat: /* @__PURE__ */ expiring('expireat'),
  pexpireat: /* @__PURE__ */ expiring('pexpireat'),
  persist: (db, [key]) => db.persist(key),
  ttl: (db, [key]) => db.ttl(key),
  pttl: (db, [key]) => db.pttl(key),
  expiretime: (db, [key]) => db.expiretime(key),
  pexpiretime: (db, [key]) => db.pexpiretime(key),
};

function expiring(command: 'expire' | 'pexpire' | 'expireat' | 'pexpireat'): Handler {
  return (db, [key, time, ...flags]) => {
    const conditions = flags.length > 0 ? parseConditions(flags) : undefined;
    return db[command](key, int64(time), conditions);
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
