import { upToNul } from '../../encoding/bytes.js';
import { ArgumentError, LibraryError } from '../errors.js';
import type { Machine } from '../machine.js';
import { index } from '../operations.js';
import { LuaTable } from '../table.js';
import {
  first,
  isFunction,
  isTruthy,
  NOTHING,
  typeName,
  type Fields,
  type Native,
  type Results,
  type Value,
} from '../values.js';
import { int32At, integerAt, MOST_VALUES, stringAt, unsupported } from './arguments.js';
import { reverse } from './codecs/binary.js';
import { format } from './format.js';
import { Matcher } from './matcher.js';
import { Pattern } from './pattern.js';

const SPECIALS = /[$%(*+.?[^-]/;

const SLICE_BYTES = 40;
const LONGEST_SOUGHT = 64;

/** How many compiled patterns to keep, and the longest worth keeping. */
const KEPT_PATTERNS = 128;
const LONGEST_KEPT = 256;

/** The `string` table. */
export function createString(): Fields {
  const patterns = new Map<string, Pattern>();

  function matcherFor(vm: Machine, source: string, subject: string): Matcher {
    let pattern = patterns.get(source);
    if (!pattern) {
      pattern = new Pattern(vm, source);
      if (patterns.size === KEPT_PATTERNS) patterns.clear();
      if (source.length <= LONGEST_KEPT) patterns.set(source, pattern);
    }
    return new Matcher(vm, pattern, subject);
  }

  function search(args: Value[], vm: Machine, wantsOffsets: boolean): Results {
    const subject = stringAt(vm, args, 0);
    const source = stringAt(vm, args, 1);
    const from = Math.min(startOffset(integerAt(vm, args, 2, 1), subject), subject.length);
    vm.spend(source.length);
    if (wantsOffsets && (isTruthy(args[3]) || !SPECIALS.test(upToNul(source)))) {
      const at = findPlain(vm, subject, source, from);
      return at < 0 ? undefined : [at + 1, at + source.length];
    }
    const matcher = matcherFor(vm, source, subject);
    if (!matcher.search(from)) return undefined;
    return wantsOffsets
      ? [matcher.start + 1, matcher.end, ...matcher.captures(0)]
      : matcher.captures(1);
  }

  const gmatch: Native = (args, vm) => {
    const subject = stringAt(vm, args, 0);
    const source = stringAt(vm, args, 1);
    // Here alone, a leading `^` is an ordinary character.
    const matcher = matcherFor(vm, source[0] === '^' ? `%${source}` : source, subject);
    let from = 0;
    vm.allocate(256);
    return () => {
      if (!matcher.search(from)) return NOTHING;
      from = matcher.resumeAt;
      return matcher.captures(1);
    };
  };

  const gsub: Native = (args, vm) => {
    const subject = stringAt(vm, args, 0);
    const source = stringAt(vm, args, 1);
    const most = int32At(vm, args, 3, subject.length + 1);
    const replace = replacer(vm, args[2]);
    const matcher = matcherFor(vm, source, subject);
    let result = '';
    let copied = 0;
    let count = 0;
    vm.allocate(subject.length);
    for (let from = 0; count < most && matcher.search(from); from = matcher.resumeAt) {
      result += subject.slice(copied, matcher.start) + vm.string(replace(matcher));
      copied = matcher.end;
      count++;
      if (source[0] === '^') break;
    }
    return [result + subject.slice(copied), count];
  };

  return {
    len: (args, vm) => stringAt(vm, args, 0).length,
    sub(args, vm) {
      const text = stringAt(vm, args, 0);
      const start = startOffset(integerAt(vm, args, 1), text);
      // A long slice shares the bytes of its parent, which has been charged for.
      vm.allocate(SLICE_BYTES);
      return text.slice(start, endOffset(integerAt(vm, args, 2, -1), text));
    },
    byte(args, vm) {
      const text = stringAt(vm, args, 0);
      const position = integerAt(vm, args, 1, 1);
      const start = startOffset(position, text);
      const end = Math.min(endOffset(integerAt(vm, args, 2, position), text), text.length);
      if (end - start === 1) return text.charCodeAt(start);
      if (end - start + args.length > MOST_VALUES) {
        throw new LibraryError('stack overflow (string slice too long)');
      }
      const bytes: Value[] = [];
      for (let at = start; at < end; at++) bytes.push(text.charCodeAt(at));
      vm.spend(bytes.length);
      return bytes;
    },
    char(args, vm) {
      let text = '';
      for (let i = 0; i < args.length; i++) {
        const byte = int32At(vm, args, i);
        if (byte < 0 || byte > 255) throw new ArgumentError(i, 'invalid value');
        text += String.fromCharCode(byte);
      }
      return vm.string(text);
    },
    rep(args, vm) {
      const text = stringAt(vm, args, 0);
      const count = Math.max(int32At(vm, args, 1), 0);
      vm.allocate(text.length * count);
      return text.repeat(count);
    },
    lower: rewriting((text) => text.replace(/[A-Z]+/g, (run) => run.toLowerCase())),
    upper: rewriting((text) => text.replace(/[a-z]+/g, (run) => run.toUpperCase())),
    reverse: rewriting(reverse),
    format,
    find: (args, vm) => search(args, vm, true),
    match: (args, vm) => search(args, vm, false),
    gmatch,
    gfind: gmatch,
    gsub,
    dump: unsupported('string.dump'),
  };
}

/** `indexOf` can take the product of the two lengths, so it is given only the start of `text`. */
function findPlain(vm: Machine, subject: string, text: string, from: number): number {
  const start = text.slice(0, LONGEST_SOUGHT);
  for (;;) {
    const at = subject.indexOf(start, from);
    vm.spend(((at < 0 ? subject.length : at) - from + text.length) >> 3);
    if (at < 0 || subject.startsWith(text, at)) return at;
    from = at + 1;
  }
}

/** The offset of a Lua position, which counts from 1, or from the end if negative. */
function startOffset(position: number, text: string): number {
  return Math.max(endOffset(position, text) - 1, 0);
}

/** The offset just after a Lua position. */
function endOffset(position: number, text: string): number {
  return position < 0 ? Math.max(text.length + position + 1, 0) : position;
}

function rewriting(rewrite: (text: string) => string): Native {
  return (args, vm) => {
    const text = stringAt(vm, args, 0);
    vm.spend(2 * text.length);
    return vm.string(rewrite(text));
  };
}

/** What `gsub` puts in place of a match. */
function replacer(vm: Machine, replacement: Value): (matcher: Matcher) => string {
  const template = vm.toText(replacement);
  if (template !== undefined) {
    vm.scan(template.length);
    if (!template.includes('%')) return () => template;
    return (matcher) => {
      vm.spend(10 + template.length);
      return template.replace(/%([^]?)/g, (_, symbol: string) => {
        if (symbol < '0' || symbol > '9') return symbol || '\0';
        return symbol === '0' ? matcher.whole : vm.toText(matcher.capture(Number(symbol) - 1))!;
      });
    };
  }
  if (!(replacement instanceof LuaTable || isFunction(replacement))) {
    throw new ArgumentError(2, 'string/function/table expected');
  }
  return (matcher) => {
    const value =
      replacement instanceof LuaTable
        ? index(vm, replacement, matcher.capture(0))
        : first(vm.call(replacement, matcher.captures(1)));
    const text = isTruthy(value) ? vm.toText(value) : matcher.whole;
    if (text !== undefined) return text;
    throw new LibraryError(`invalid replacement value (a ${typeName(value)})`);
  };
}
