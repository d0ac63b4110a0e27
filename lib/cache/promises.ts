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
