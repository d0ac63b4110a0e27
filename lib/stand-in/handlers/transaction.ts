import { fail } from '../../engine/errors.js';
import type { Handlers } from '../handler.js';
import { inProtocol, NULL_ARRAY, OK } from '../reply.js';

export const transactionHandlers: Handlers = {
  multi(_, _args, session) {
    if (session.transaction) fail('ERR MULTI calls can not be nested');
    session.transaction = { queue: [], doomed: false };
    return OK;
  },

  exec(_, _args, session) {
    const { queue, doomed } = session.transaction ?? fail('ERR EXEC without MULTI');
    const { changed } = session.watch;
    session.discardTransaction();
    if (doomed) fail('EXECABORT Transaction discarded because of previous errors.');
    if (changed) return NULL_ARRAY;
    // Inside this second boundary, commands know that they must not block.
    return session.server.engine.atomically(() =>
      queue.map(({ command, args, name }) => {
        const reply = session.execute(command, args, name);
        // A later HELLO must not change it.
        return inProtocol(session.protocol, reply);
      }),
    );
  },

  discard(_, _args, session) {
    if (!session.transaction) fail('ERR DISCARD without MULTI');
    session.discardTransaction();
    return OK;
  },

  watch(_, keys, { transaction, watch, store }) {
    if (transaction) fail('ERR WATCH inside MULTI is not allowed');
    for (const key of keys) watch.add(store, key);
    return OK;
  },

  unwatch(_, _args, { watch }) {
    watch.reset();
    return OK;
  },
};
