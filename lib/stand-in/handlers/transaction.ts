import { fail } from '../../engine/errors.js';
import { command, group } from '../../protocol/descriptor.js';
import { INSPECTS, NO_KEYS } from '../../protocol/keys.js';
import { after } from '../../protocol/notes.js';
import { inProtocol, NULL_ARRAY, OK } from '../../protocol/reply.js';
import { since } from '../../protocol/versions.js';
import { refusalInTransaction } from '../acl/checks.js';
import { execute, reject } from '../dispatcher.js';
import type { ServerGroup } from '../session.js';
import { PREPARES } from './flags.js';

/** In Valkey, sending it inside a transaction makes EXEC fail too. */
const SPOILS_TRANSACTION = after(since('valkey@8.0'), { flag: 'no_multi' });

export const transactionHandlers: ServerGroup = group('transactions', ['transaction'], {
  multi: command(1, PREPARES, NO_KEYS, SPOILS_TRANSACTION, (_, _args, session) => {
    if (session.transaction) fail('ERR MULTI calls can not be nested');
    session.transaction = { queue: [], doomed: false };
    return OK;
  }),

  exec: command(1, 'noscript loading stale skip_slowlog', NO_KEYS, (_, _args, session) => {
    const { queue, doomed } = session.transaction ?? fail('ERR EXEC without MULTI');
    const { changed } = session.watch;
    session.discardTransaction();
    if (doomed) fail('EXECABORT Transaction discarded because of previous errors.');
    if (changed) return NULL_ARRAY;
    // Inside this second boundary, commands know that they must not block.
    return session.server.engine.atomically(() =>
      queue.map((queued) => {
        const refusal = refusalInTransaction(session, queued.command, queued.args);
        if (refusal !== undefined) return reject(session, queued.command, refusal);
        const reply = execute(session, queued.command, queued.name, queued.args) ?? null;
        // A later HELLO must not change it.
        return inProtocol(session.protocol, reply);
      }),
    );
  }),

  discard: command(1, PREPARES, NO_KEYS, (_, _args, session) => {
    if (!session.transaction) fail('ERR DISCARD without MULTI');
    session.discardTransaction();
    return OK;
  }),

  watch: command(-2, PREPARES, INSPECTS.from(1), SPOILS_TRANSACTION, (_, keys, session) => {
    if (session.transaction) fail('ERR WATCH inside MULTI is not allowed');
    for (const key of keys) session.watchKey(key);
    return OK;
  }),

  unwatch: command(1, PREPARES, NO_KEYS, (_, _args, { watch }) => {
    watch.reset();
    return OK;
  }),
});
