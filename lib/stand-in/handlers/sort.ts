import { type SortOptions, starIn } from '../../database/commands/sort.js';
import { fail, SYNTAX } from '../../database/errors.js';
import { Arguments, integer } from '../arguments.js';
import type { Handlers } from '../handler.js';

export const sortHandlers: Handlers = {
  sort: (db, args) => db.sort(args[0], parseOptions(args, true)),
  sort_ro: (db, args) => db.sort(args[0], parseOptions(args, false)),
};

function parseOptions(args: readonly string[], mayStore: boolean): SortOptions {
  const get: string[] = [];
  const options: SortOptions & { by?: string } = { get };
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
      if (starIn(options.by ?? '*') >= 0) options.by = pattern;
    } else fail(SYNTAX);
  }
  return options;
}
