import { fail } from '../../engine/errors.js';
import { byteLength } from '../../encoding/bytes.js';
import { integer, oneOf } from '../arguments.js';
import type { Handler, Handlers } from '../handler.js';
import { OK } from '../reply.js';
import { splitArguments } from '../scripting/interpreter.js';
import { Scripts } from '../scripting/scripts.js';

const NO_SCRIPT = 'NOSCRIPT No matching script. Please use EVAL.';
const DIGEST_LENGTH = 40;

/** A script has always ended, if only by its budget, before another command runs. */
export const killScript: Handler = () => fail('NOTBUSY No scripts in execution right now.');

/** EVAL and SCRIPT. */
export const scriptingHandlers: Handlers = {
  eval: /* @__PURE__ */ evaluate(false),
  eval_ro: /* @__PURE__ */ evaluate(true),
  evalsha: /* @__PURE__ */ evaluateDigest(false),
  evalsha_ro: /* @__PURE__ */ evaluateDigest(true),

  'script|load': (_, [source], { server, dialect }) =>
    server.state(Scripts).load(source, dialect, false).name,
  'script|exists': (_, digests, { server, dialect }) =>
    digests.map((digest) => server.state(Scripts).find(digest, dialect) !== undefined),
  'script|flush'(_, args, { server }) {
    const message = 'ERR SCRIPT FLUSH only support SYNC|ASYNC option';
    if (args.length > 0) oneOf(args.join(' '), ['SYNC', 'ASYNC'], message);
    server.state(Scripts).flush();
    return OK;
  },
  'script|kill': killScript,
  'script|debug': (_, [mode]) =>
    oneOf(mode, ['YES', 'SYNC', 'NO'], 'ERR Use SCRIPT DEBUG YES/SYNC/NO') === 'NO'
      ? OK
      : fail('ERR The Lua debugger is not supported by keyloft'),
};

function evaluate(readOnly: boolean): Handler {
  return (_, args, session) => {
    const scripts = session.server.state(Scripts);
    const tables = splitArguments(args, integer(args[1]));
    return scripts.run(session, scripts.load(args[0], session.dialect, true), tables, readOnly);
  };
}

function evaluateDigest(readOnly: boolean): Handler {
  return (_, args, session) => {
    const scripts = session.server.state(Scripts);
    const script = scripts.find(args[0], session.dialect);
    if (!script && byteLength(args[0]) !== DIGEST_LENGTH) fail(NO_SCRIPT);
    const tables = splitArguments(args, integer(args[1]));
    return scripts.run(session, script ?? fail(NO_SCRIPT), tables, readOnly);
  };
}
