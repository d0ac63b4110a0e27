import { toByteString } from '../../encoding/bytes.js';
import { fail } from '../../engine/errors.js';
import { keyword } from '../../protocol/arguments.js';
import { splitInline } from '../../protocol/resp/inline.js';
import type { Dialect } from '../session.js';

/** What a script or function can declare about itself, in the order that FUNCTION LIST shows. */
export const SCRIPT_FLAGS = [
  'no-writes',
  'allow-oom',
  'allow-stale',
  'no-cluster',
  'allow-cross-slot-keys',
] as const;

/** One of {@link SCRIPT_FLAGS}. */
export type ScriptFlag = (typeof SCRIPT_FLAGS)[number];

/** Whether `name` is one of {@link SCRIPT_FLAGS}. */
export function isFlag(name: unknown): name is ScriptFlag {
  return SCRIPT_FLAGS.includes(name as ScriptFlag);
}

/** Lets Upstash lock only a script's keys. Nothing runs beside a script here, so it has no effect. */
const KEY_LOCKING = 'allow-key-locking';

/** A script, split at the end of its `#!` line. */
export interface ScriptText {
  readonly code: string;
  readonly flags: ScriptFlag[] | undefined;
  /** Whether Redis would refuse it. */
  readonly needsUpstash: boolean;
}

/** Splits a script into its code and its flags. One with no `#!` line has not even an empty list. */
export function readScript(source: string, dialect: Dialect): ScriptText {
  if (!source.startsWith('#!')) return { code: source, flags: undefined, needsUpstash: false };
  const { code, words } = split(source, 'ERR Invalid script shebang');
  const [engine, ...options] = words ?? fail('ERR Invalid engine in script shebang');
  if (engine !== '#!lua') fail(`ERR Unexpected engine in script shebang: ${engine}`);
  let needsUpstash = false;
  const flags = options.flatMap((option) => {
    if (!option.startsWith('flags=')) fail(`ERR Unknown lua shebang option: ${option}`);
    const names = option === 'flags=' ? [] : option.slice('flags='.length).split(',');
    for (const name of names) {
      if (name === KEY_LOCKING && dialect === 'upstash') needsUpstash = true;
      else if (!isFlag(name)) fail(`ERR Unexpected flag in script shebang: ${name}`);
    }
    return names.filter(isFlag);
  });
  return { code, flags, needsUpstash };
}

/** Splits a library into its code and its name. */
export function readLibrary(source: string): { code: string; name: string } {
  if (!source.startsWith('#!')) fail('ERR Missing library metadata');
  const { code, words } = split(source, 'ERR Invalid library metadata');
  const [shebang, ...options] = words ?? fail('ERR Invalid library metadata');
  let name: string | undefined;
  for (const option of options) {
    if (!/^name=/i.test(option)) fail(`ERR Invalid metadata value given: ${option}`);
    if (name !== undefined)
      fail('ERR Invalid metadata value, name argument was given multiple times');
    name = option.slice('name='.length);
  }
  if (name === undefined) fail('ERR Library name was not given');
  if (!isName(name)) fail(BAD_NAME);
  if (keyword(shebang) !== '#!LUA') fail(`ERR Engine '${shebang.slice(2)}' not found`);
  return { code, name };
}

/** Redis's complaint about the name of a library, and of a function too. */
export const BAD_NAME =
  'ERR Library names can only contain letters, numbers, or underscores(_) and must be at least one character long';

/** Whether a library or a function may be called `name`. */
export function isName(name: string): boolean {
  return /^\w+$/.test(name);
}

/** The code keeps the first line's end, so that line numbers stay true. */
function split(source: string, unended: string): { code: string; words: string[] | undefined } {
  const end = source.indexOf('\n');
  if (end < 0) fail(unended);
  return { code: source.slice(end), words: splitInline(toByteString(source.slice(0, end))) };
}
