import { type SortOptions, starIn } from '../../types/key/sort-commands.js';
import { fail, SYNTAX } from '../../engine/errors.js';
import { MemberSet } from '../../types/set/set.js';
import { Arguments, integer } from '../arguments.js';
import type { Handler, Handlers } from '../handler.js';

type Options = SortOptions & { by?: string };

export const sortHandlers: Handlers = {
  sort: /* @__PURE__ */ sorting(true),
  sort_ro: /* @__PURE__ */ sorting(false),
};

function sorting(mayStore: boolean): Handler {
  return (db, args, session) => {
    const options = parseOptions(args, mayStore);
    // What a script sees must not depend on chance, so a set is sorted even if BY says not to.
    const isUnsortedInScript = session.caller !== session && !sorts(options);
    const isSet = isUnsortedInScript && session.store.peek(args[0]) instanceof MemberSet;
    return db.sort(args[0], isSet ? { ...options, by: undefined, alpha: true } : options);
  };
}

function sorts({ by = '*' }: Options): boolean {
  return starIn(by) >= 0;
}

function parseOptions(args: readonly string[], mayStore: boolean): Options {
  const get: string[] = [];
  const options: Options = { get };
  for (const rest = new Arguments(args, 1); rest.remaining > 0;) {
    if (rest.accept('ASC')) options.desc = false;
    else if (rest.accept('DESC')) options.desc = true;
    else if (rest.accept('ALPHA')) options.alpha = true;
    else if (rest.accept('GET')) get.push(rest.next());
    else if (mayStore && rest.accept('STORE')) options.store = rest.next();
    else if (rest.accept('LIMIT', 2)) {
      options.limit = { offset: integer(rest.next()), count: integer(rest.next()) };
    } else if (rest.accept('BY')) {
      const pattern = rest.next();
      // Once one BY has turned sorting off, no later one turns it on again.
      if (sorts(options)) options.by = pattern;
    } else fail(SYNTAX);
  }
  return options;
}
