import { byteLength } from '../../encoding/bytes.js';
import { fail } from '../../engine/errors.js';
import { integer, oneOf } from '../../protocol/arguments.js';
import { command, group } from '../../protocol/descriptor.js';
import { NO_KEYS, READS, READS_AND_UPDATES } from '../../protocol/keys.js';
import { ON_ALL_NODES, route } from '../../protocol/notes.js';
import { OK } from '../../protocol/reply.js';
import { REDIS_7_0, since } from '../../protocol/versions.js';
import { checkKeyCount } from '../scripting/interpreter.js';
import { Scripts } from '../scripting/scripts.js';
import type { ServerGroup, ServerHandler } from '../session.js';
import { RUNS_SCRIPT } from './flags.js';

const NO_SCRIPT = 'NOSCRIPT No matching script. Please use EVAL.';
const DIGEST_LENGTH = 40;

/** A script has always ended, if only by its budget, before another command runs. */
export const killScript: ServerHandler = () => fail('NOTBUSY No scripts in execution right now.');

/** EVAL and SCRIPT. */
export const scriptingHandlers: ServerGroup = group('scripting', ['scripting'], {
  eval: command(-3, RUNS_SCRIPT, READS_AND_UPDATES.countedAt(2), evaluate(false)),
  eval_ro: command(-3, `readonly ${RUNS_SCRIPT}`, READS.countedAt(2), REDIS_7_0, evaluate(true)),
  evalsha: command(-3, RUNS_SCRIPT, READS_AND_UPDATES.countedAt(2), evaluateDigest(false)),
  evalsha_ro: command(
    -3,
    `readonly ${RUNS_SCRIPT}`,
    READS.countedAt(2),
    REDIS_7_0,
    evaluateDigest(true),
  ),

  'script|load': command(
    3,
    'noscript stale',
    NO_KEYS,
    ON_ALL_NODES,
    (_, [source], { server, dialect }) => server.state(Scripts).load(source, dialect, false).name,
  ),
  'script|exists': command(
    -3,
    'noscript',
    NO_KEYS,
    route('all_shards', 'agg_logical_and'),
    (_, digests, { server, dialect }) =>
      digests.map((digest) => server.state(Scripts).find(digest, dialect) !== undefined),
  ),
  'script|show': command(
    3,
    'noscript stale',
    NO_KEYS,
    since('valkey@8.0'),
    (_, [digest], { server, dialect }) =>
      server.state(Scripts).find(digest, dialect)?.source ?? fail('NOSCRIPT No matching script.'),
  ),
  'script|flush': command(-2, 'noscript', NO_KEYS, ON_ALL_NODES, (_, args, { server }) => {
    const message = 'ERR SCRIPT FLUSH only support SYNC|ASYNC option';
    if (args.length > 0) oneOf(args.join(' '), ['SYNC', 'ASYNC'], message);
    server.state(Scripts).flush();
    return OK;
  }),
  'script|kill': command(
    2,
    'noscript allow_busy',
    NO_KEYS,
    route('all_shards', 'one_succeeded'),
    killScript,
  ),
  'script|debug': command(3, 'noscript', NO_KEYS, (_, [mode]) =>
    oneOf(mode, ['YES', 'SYNC', 'NO'], 'ERR Use SCRIPT DEBUG YES/SYNC/NO') === 'NO'
      ? OK
      : fail('ERR The Lua debugger is not supported by keyloft'),
  ),
});

function evaluate(readOnly: boolean): ServerHandler {
  return (_, args, session) => {
    const scripts = session.server.state(Scripts);
    const keyCount = checkKeyCount(args, integer(args[1]));
    return scripts.run(
      session,
      scripts.load(args[0], session.dialect, true),
      args,
      keyCount,
      readOnly,
    );
  };
}

function evaluateDigest(readOnly: boolean): ServerHandler {
  return (_, args, session) => {
    const scripts = session.server.state(Scripts);
    const script = scripts.find(args[0], session.dialect);
    if (!script && byteLength(args[0]) !== DIGEST_LENGTH) fail(NO_SCRIPT);
    const keyCount = checkKeyCount(args, integer(args[1]));
    return scripts.run(session, script ?? fail(NO_SCRIPT), args, keyCount, readOnly);
  };
}
