import { builtin } from '../encoding/builtin.js';

/** What the promises that caches hold were fulfilled with, which a promise itself does not show. */
export const fulfilments = /* @__PURE__ */ new WeakMap<object, unknown>();

/** Looking for symbols is slow, so after a promise that had none, this many are let by. */
const LET_BY = 15;
let toLetBy = 0;

/**
 * Before Node 24, a promise keeps the `AsyncLocalStorage` stores of the request that made it. They
 * are the context of its own callback only, so once it has settled nothing reads them.
 */
export function releaseContext(settled: Promise<unknown>): void {
  if (toLetBy-- > 0) return;
  const symbols = Object.getOwnPropertySymbols(settled);
  toLetBy = symbols.length > 0 ? 0 : LET_BY;
  for (const symbol of symbols) {
    if (symbol.description === 'kResourceStore') Reflect.set(settled, symbol, undefined);
  }
}

/** A promise that is pending for this long is no longer watched, since that keeps its cache alive. */
const LONGEST_WATCH = 60_000;
/** Shows a promise's state and next to nothing of its value. */
const GLANCE = { depth: 0, customInspect: false, maxStringLength: 0 };

const setRealTimeout = globalThis.setTimeout;
/** Each looks at some promises, and says whether to look again. */
let watches: (() => boolean)[] = [];
let lookAt = 0;
let isTimerSet = false;

/**
 * Notes the values of `promises` in `fulfilments` and calls `onChange`, for as long as `isWanted`.
 * To wait on a user's promise would hide its unhandled rejection. So this looks at it now and then,
 * as only Node can, and waits on it once it is fulfilled.
 */
export function whenFulfilled(
  promises: Promise<unknown>[],
  isWanted: () => boolean,
  onChange: () => void,
): void {
  const util = builtin('util');
  if (util === undefined) return;
  const until = performance.now() + LONGEST_WATCH;
  let unweighed = 0;
  const note = (promise: Promise<unknown>): void => {
    unweighed++;
    void Promise.prototype.then.call(promise, (result) => {
      releaseContext(promise);
      fulfilments.set(promise, result);
      if (--unweighed === 0) onChange();
    });
  };
  if (watches.length >= lookAt) look();
  watches.push(() => {
    if (!isWanted()) return false;
    promises = promises.filter((promise) => {
      const state = /^[^{]*\{\s*<(pending|rejected)>/.exec(util.inspect(promise, GLANCE))?.[1];
      if (state === undefined) note(promise);
      if (state === 'rejected') releaseContext(promise);
      return state === 'pending';
    });
    return promises.length > 0 && performance.now() < until;
  });
  lookLater();
}

function look(): void {
  watches = watches.filter((watch) => watch());
  lookAt = 2 * watches.length;
}

/** The more there are to look at, the longer the wait, so that looking takes little of the time. */
function lookLater(): void {
  if (isTimerSet || watches.length === 0) return;
  isTimerSet = true;
  const wake = (): void => {
    isTimerSet = false;
    look();
    lookLater();
  };
  setRealTimeout(wake, 10 + watches.length / 10).unref?.();
}
