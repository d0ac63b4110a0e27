import { fail, SYNTAX } from '../../../engine/errors.js';
import { Arguments, integer, keyword } from '../../../protocol/arguments.js';
import { AMPLIFIES, REWORKS } from '../../../protocol/costs.js';
import {
  command,
  type Descriptors,
  type Exact,
  type Handler,
} from '../../../protocol/descriptor.js';
import { OVERWRITES, READS } from '../../../protocol/keys.js';
import { inCategories } from '../../../protocol/notes.js';
import { REDIS_7_0 } from '../../../protocol/versions.js';
import type { KeyCommands } from '../commands.js';
import { starIn, type SortCommands, type SortOptions } from '../sort-commands.js';

type Db = SortCommands<Exact> & KeyCommands<Exact>;

type Options = SortOptions & { by?: string };

/** The keys that BY and GET lead to, which no argument names. */
const PATTERNS = READS.foundBy(() => []);

/** The key after the last STORE. The operands of the other options may spell that too. */
const DESTINATION = OVERWRITES.foundBy((args) => {
  let found: string[] = [];
  for (let at = 1; at < args.length - 1; at++) {
    const option = keyword(args[at]);
    if (option === 'STORE') found = [args[at + 1]];
    else if (option === 'GET' || option === 'BY') at++;
    else if (option === 'LIMIT') at += 2;
  }
  return found;
});

const SORT_CATEGORIES = inCategories('set', 'sortedset', 'list', 'dangerous');

export const sortHandlers: Descriptors<Db> = {
  sort: command(
    -2,
    'write denyoom',
    [READS, PATTERNS, DESTINATION],
    REWORKS,
    AMPLIFIES,
    SORT_CATEGORIES,
    sorting(true),
  ),
  sort_ro: command(
    -2,
    'readonly',
    [READS, PATTERNS],
    REWORKS,
    SORT_CATEGORIES,
    REDIS_7_0,
    sorting(false),
  ),
};

function sorting(mayStore: boolean): Handler<Db> {
  return (db, args, caller) => {
    const options = parseOptions(args, mayStore, (option) => {
      if (caller.mayReadAnyKey(mayStore ? 'sort' : 'sort_ro', args)) return;
      fail(`ERR ${option} option of SORT denied due to insufficient ACL permissions.`);
    });
    // What a script sees must not depend on chance, so a set is sorted even if BY says not to.
    const isSet = caller.inScript && !sorts(options) && db.peek(args[0])?.type === 'set';
    return db.sort(args[0], isSet ? { ...options, by: undefined, alpha: true } : options);
  };
}

function sorts({ by = '*' }: Options): boolean {
  return starIn(by) >= 0;
}

function parseOptions(
  args: readonly string[],
  mayStore: boolean,
  checkPattern: (option: 'BY' | 'GET') => void,
): Options {
  const get: string[] = [];
  const options: Options = { get };
  for (const rest = new Arguments(args, 1); rest.remaining > 0;) {
    if (rest.accept('ASC')) options.desc = false;
    else if (rest.accept('DESC')) options.desc = true;
    else if (rest.accept('ALPHA')) options.alpha = true;
    else if (rest.accept('GET', 1)) {
      checkPattern('GET');
      get.push(rest.next());
    } else if (mayStore && rest.accept('STORE')) options.store = rest.next();
    else if (rest.accept('LIMIT', 2)) {
      options.limit = { offset: integer(rest.next()), count: integer(rest.next()) };
    } else if (rest.accept('BY')) {
      const pattern = rest.next();
      if (starIn(pattern) >= 0) checkPattern('BY');
      // Once one BY has turned sorting off, no later one turns it on again.
      if (sorts(options)) options.by = pattern;
    } else fail(SYNTAX);
  }
  return options;
}
