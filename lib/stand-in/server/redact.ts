import { keyword } from '../../protocol/arguments.js';
import type { Command } from '../../protocol/command.js';

/** `args` without any password, as MONITOR and SLOWLOG show them. */
export function redact({ name }: Command, args: readonly string[]): string[] {
  const is = (at: number, words: RegExp): boolean => at >= 0 && words.test(keyword(args[at]));
  const isSecret = (at: number): boolean =>
    name === 'auth' ||
    (/^acl\|(?:set|get|del)user$/.test(name) && at > 0) ||
    (name === 'hello' && (is(at - 1, /^AUTH$/) || is(at - 2, /^AUTH$/))) ||
    (name === 'config|set' && at % 2 === 0 && is(at - 1, /^(?:REQUIREPASS|MASTER(?:AUTH|USER))$/));
  return args.map((word, at) => (isSecret(at) ? '(redacted)' : word));
}
