import { fail } from '../../engine/errors.js';

/** How deep a query, an object of conditions or an expression may nest. */
const DEEPEST = 128;

/** How long the text of a query or an expression may be. */
const LONGEST = 1 << 20;

/** Refuses something that Redis has. To ignore it could change a result. */
export function unsupported(what: string): never {
  fail(`ERR keyloft's search does not support ${what}`);
}

/** Refuses `what` if `depth` is past the limit. */
export function checkDepth(depth: number, what: string): void {
  if (depth > DEEPEST) fail(`ERR the ${what} nests more than ${DEEPEST} deep`);
}

/** Refuses `what` if its `text` is past the limit. */
export function checkLength(text: string, what: string): void {
  if (text.length > LONGEST) fail(`ERR the ${what} is longer than ${LONGEST} characters`);
}
