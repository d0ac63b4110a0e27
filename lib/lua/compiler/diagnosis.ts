// Lua's words for luaparse's complaints. The two stop at the same token, but differ in what they say
// that they wanted there. Parsing variants of the source shows what Lua would have wanted.

import { attempt, lineAt, TOKEN, type Complaint } from './tokens.js';

const STRAY = /^(?:[^\w"'.,;:=<>+*/%^#()[\]{}~-]|~$)/;
const BLOCK_END = /^(?:end|else|elseif|until|<eof>)$/;

/** Explains a complaint about `text`, which is `source` as it was prepared for luaparse. */
export function diagnose(
  complaint: Complaint,
  text: string,
  source: string,
): { line: number; problem: string } {
  const { message, offset } = complaint;
  const at = message.endsWith("near '~'") ? text.lastIndexOf('~', offset) : offset;
  if (!/^unexpected symbol|near '~'$/.test(message) || !STRAY.test(tokenAt(text, at))) {
    return { line: complaint.line, problem: reword(complaint, text) };
  }
  // luaparse's lexer stops at a stray symbol, so its parser is asked about a misplaced word instead.
  const before = text.slice(0, at);
  const variant = `${before} ${/\bfor\s[\w\s,]*$/.test(before) ? 'then' : 'in'}`;
  const second = attempt(variant) as Complaint;
  const problem = reword(second, variant);
  const shown = source[at] < ' ' ? `char(${source.charCodeAt(at)})` : source[at];
  return {
    line: second.line,
    problem: second.offset < at ? problem : problem.replace(/'\w+'$/, () => `'${shown}'`),
  };
}

function reword({ message, offset }: Complaint, text: string): string {
  const before = text.slice(0, offset);
  const token = tokenAt(text, offset);
  if (message.startsWith('unexpected') && token !== '<eof>') {
    return `${endsChunk(before, token) ? "'<eof>' expected" : 'unexpected symbol'} near '${token}'`;
  }
  if (message.startsWith('unfinished string') && offset >= text.length && !/[\r\n]$/.test(text)) {
    return "unfinished string near '<eof>'";
  }
  const closer = /^'(end|until|[)}])' expected/.exec(message)?.[1];
  if (closer) {
    // Wherever a statement or an expression could begin, Lua takes one to have begun.
    const endsBlock = BLOCK_END.test(closer) && BLOCK_END.test(token);
    if (!endsBlock && admitsName(before)) return `unexpected symbol near '${token}'`;
    return message.replace(' expected', (word) => word + unclosed(text, offset));
  }
  return message
    .replace(/^<expression> expected/, 'unexpected symbol')
    .replace(/^<name> expected/, "'<name>' expected")
    .replace(/ \(starting at line \d+\)/, '')
    .replace(/^decimal escape.*/, () => {
      const string = before.match(TOKEN)!.at(-1)!;
      return `escape sequence too large near '${string.replace(/\\\d+$/, '')}'`;
    })
    .replace(/^'in' expected/, (found) =>
      /\bfor\s+\w+\s*$/.test(before) ? `'=' or ${found}` : found,
    );
}

function tokenAt(text: string, offset: number): string {
  return text.slice(offset).match(TOKEN)?.[0] ?? '<eof>';
}

/** Whether a name could follow `before`. */
function admitsName(before: string): boolean {
  const outcome = attempt(`${before} name()`);
  return Array.isArray(outcome) || outcome.offset > before.length + 1;
}

/** Whether `before` is a whole chunk that cannot go on with `token`. */
function endsChunk(before: string, token: string): boolean {
  return Array.isArray(attempt(before)) && (BLOCK_END.test(token) || !admitsName(before));
}

/** Names the innermost construct that is open at `offset`, if it began on an earlier line. */
function unclosed(text: string, offset: number): string {
  const open: RegExpExecArray[] = [];
  let awaitingDo = 0;
  for (const match of text.slice(0, offset).matchAll(TOKEN)) {
    const [token] = match;
    if (token === 'for' || token === 'while') awaitingDo++;
    if (token === 'do' && awaitingDo > 0) awaitingDo--;
    else if (/^(?:if|do|for|while|repeat|function|[({])$/.test(token)) open.push(match);
    else if (/^(?:end|until|[)}])$/.test(token)) open.pop();
  }
  const opener = open.at(-1);
  if (!opener || lineAt(text, opener.index) === lineAt(text, offset)) return '';
  return ` (to close '${opener[0]}' at line ${lineAt(text, opener.index)})`;
}
