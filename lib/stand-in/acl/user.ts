import { toByteString } from '../../encoding/bytes.js';
import { sha256 } from '../../encoding/sha256.js';
import { fail } from '../../engine/errors.js';
import { keyword } from '../../protocol/arguments.js';
import type { Command } from '../../protocol/command.js';
import { REDIS_7_0 } from '../../protocol/versions.js';
import { BAD_SYNTAX, REASONS, Selector, type Denial, type RuleContext } from './selector.js';

const BAD_HASH =
  'The password hash must be exactly 64 characters and contain only lowercase hexadecimal characters';

/** Someone whom a connection can be: passwords, and permissions. */
export class User {
  isEnabled = false;
  /** Whether any password will do. */
  noPassword = false;
  /** This is only remembered, since every payload is checked. */
  sanitizesPayloads: boolean | undefined;
  /** The SHA-256 digests of its passwords. */
  hashes: readonly string[] = [];
  /** The first holds the rules that were given outside parentheses. */
  selectors: Selector[];
  /** Whether it may make every call, which is all that most commands ask. */
  isUnrestricted = false;

  constructor(
    readonly name: string,
    allChannels: boolean,
  ) {
    this.selectors = [new Selector(allChannels)];
  }

  /** A user that needs no password and may do anything, as the default one begins. */
  static unrestricted(name: string): User {
    const user = new User(name, true);
    const [root] = user.selectors;
    root.allCommands = root.allKeys = user.isEnabled = user.noPassword = user.isUnrestricted = true;
    return user;
  }

  /** Whether it can be logged in as, with no password at all. */
  get isOpen(): boolean {
    return this.isEnabled && this.noPassword;
  }

  /** Whether `password` logs in as this user. */
  accepts(password: string): boolean {
    return this.isEnabled && (this.noPassword || this.hashes.includes(hashOf(password)));
  }

  /** Makes `password` its only one. The empty string is none. */
  setPassword(password: string): void {
    this.noPassword = password === '';
    this.hashes = this.noPassword ? [] : [hashOf(password)];
  }

  /** Applies all of the rules of ACL SETUSER, or fails and applies none. */
  apply(rules: readonly string[], context: Omit<RuleContext, 'refuse'>): void {
    const draft = Object.assign(new User(this.name, false), this);
    draft.selectors = this.selectors.map((selector) => selector.clone());
    for (const rule of joinSelectors(rules)) {
      const refuse = (reason: string): never =>
        fail(`ERR Error in ACL SETUSER modifier '${rule}': ${reason}`);
      draft.#apply(rule, { ...context, refuse });
    }
    draft.isUnrestricted = draft.selectors.some(({ isUnrestricted }) => isUnrestricted);
    Object.assign(this, draft);
  }

  /** Why it may not make a call: the reason of the selector that came nearest to allowing it. */
  denial(command: Command, args: readonly string[], selected: number): Denial | undefined {
    let nearest: Denial | undefined;
    for (const selector of this.selectors) {
      const denial = selector.denial(command, args, selected);
      if (denial === undefined) return undefined;
      const lead =
        nearest &&
        (REASONS.indexOf(denial.reason) - REASONS.indexOf(nearest.reason) ||
          denial.position - nearest.position);
      if (lead === undefined || lead > 0) nearest = denial;
    }
    return nearest;
  }

  #apply(rule: string, context: RuleContext): void {
    const word = keyword(rule);
    const hasSelectors = context.commands.version.has(REDIS_7_0);
    if (rule === '') return;
    if (word === 'ON' || word === 'OFF') this.isEnabled = word === 'ON';
    else if (word === 'NOPASS' || word === 'RESETPASS')
      [this.noPassword, this.hashes] = [word === 'NOPASS', []];
    else if (/^(?:SKIP-)?SANITIZE-PAYLOAD$/.test(word))
      this.sanitizesPayloads = !word.startsWith('SKIP');
    else if (word === 'RESET')
      Object.assign(this, new User(this.name, context.allChannels), { sanitizesPayloads: true });
    else if ('><#!'.includes(rule[0])) this.#changePasswords(rule[0], rule.slice(1), context);
    else if (hasSelectors && word === 'CLEARSELECTORS') this.selectors.length = 1;
    else if (rule[0] !== '(') this.selectors[0].apply(rule, context);
    else if (hasSelectors) this.selectors.push(readSelector(rule.slice(1, -1), context));
    else context.refuse(BAD_SYNTAX);
  }

  #changePasswords(sign: string, text: string, { refuse }: RuleContext): void {
    const hash = '><'.includes(sign)
      ? hashOf(text)
      : /^[\da-f]{64}$/.test(text)
        ? text
        : refuse(BAD_HASH);
    if ('>#'.includes(sign))
      [this.noPassword, this.hashes] = [false, [...new Set([...this.hashes, hash])]];
    else if (this.hashes.includes(hash)) this.hashes = this.hashes.filter((old) => old !== hash);
    else refuse('The password you are trying to remove from the user does not exist');
  }
}

function hashOf(password: string): string {
  return sha256(toByteString(password));
}

function readSelector(rules: string, context: RuleContext): Selector {
  const selector = new Selector(context.allChannels);
  for (const rule of rules.match(/[^\t-\r ]+/g) ?? []) selector.apply(rule, context);
  return selector;
}

/** A selector may be spread over arguments, from the one that opens it to the one that closes it. */
function joinSelectors(rules: readonly string[]): string[] {
  const joined: string[] = [];
  for (let start = 0, end = 0; start < rules.length; start = ++end) {
    while (rules[start][0] === '(' && !rules[end].endsWith(')')) {
      if (++end === rules.length)
        fail(`ERR Unmatched parenthesis in acl selector starting at '${rules[start]}'.`);
    }
    joined.push(rules.slice(start, end + 1).join(' '));
  }
  return joined;
}
