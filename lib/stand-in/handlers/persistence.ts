import { fail, SYNTAX } from '../../engine/errors.js';
import { keyword, oneOf } from '../../protocol/arguments.js';
import { command, group, refused } from '../../protocol/descriptor.js';
import { NO_KEYS } from '../../protocol/keys.js';
import { inCategories, VARIES } from '../../protocol/notes.js';
import { OK, status } from '../../protocol/reply.js';
import { since } from '../../protocol/versions.js';
import type { ServerGroup } from '../session.js';
import { Snapshots } from '../snapshots.js';

/** Saving to an RDB file. */
export const persistenceHandlers: ServerGroup = group('server', [], {
  save: command(1, 'admin noscript no_async_loading no_multi', NO_KEYS, (_, _args, { server }) => {
    server.state(Snapshots).save();
    return OK;
  }),

  bgsave: command(
    -1,
    'admin noscript no_async_loading',
    NO_KEYS,
    (_, [option = 'SCHEDULE', ...extra], { server }) => {
      if (extra.length > 0) fail(SYNTAX);
      // A save has always ended before the next command.
      if (server.version.has(since('valkey@8.1')) && keyword(option) === 'CANCEL') {
        fail('ERR Background saving is currently not in progress or scheduled');
      }
      oneOf(option, ['SCHEDULE']);
      const { engine } = server;
      const save = (): void => server.state(Snapshots).save();
      // As in Redis, a save in a transaction waits for its end.
      if (engine.nested) engine.beforeLeaving(save);
      else save();
      return status(`Background saving ${engine.nested ? 'scheduled' : 'started'}`);
    },
  ),

  lastsave: command(
    1,
    'loading stale fast',
    NO_KEYS,
    VARIES,
    inCategories('admin', 'dangerous'),
    (_, _args, { server }) => Math.floor(server.state(Snapshots).savedAt / 1000),
  ),

  bgrewriteaof: refused(1, 'admin noscript no_async_loading'),
});
