// Most objects have the same names as many others. Sharing one list of them saves memory, and keeps
// that list in the processor's cache when the documents are far too many to be.

/** Up to this many names, a search of them is as quick as a `Map`, and a list may be shared. */
export const MOST_SHARED = 16;

const LONGEST_NAME = 64;
const MOST_LISTS = 1024;
const MOST_WITH_ONE_START = 8;

/** Recent lists, by their first name. */
const lists = /* @__PURE__ */ new Map<string, string[][]>();
let count = 0;

/** A list equal to `names` that has been offered for sharing, if there is one. */
export function sharedNames(names: readonly string[]): string[] | undefined {
  return lists
    .get(names[0])
    ?.find((list) => list.length === names.length && list.every((name, at) => name === names[at]));
}

/** Offers `names` for sharing. If it is short enough for that, it must never change. */
export function shareNames(names: string[]): void {
  if (names.length > MOST_SHARED || names.some(({ length }) => length > LONGEST_NAME)) return;
  if (count++ % MOST_LISTS === 0) lists.clear();
  lists.set(names[0], [names, ...(lists.get(names[0]) ?? [])].slice(0, MOST_WITH_ONE_START));
}
