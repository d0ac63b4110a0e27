/** What the promises that caches hold were fulfilled with, which a promise itself does not show. */
export const fulfilments = /* @__PURE__ */ new WeakMap<object, unknown>();

/**
 * Before Node 24, a promise keeps the `AsyncLocalStorage` stores of the request that made it. They
 * are the context of its own callback only, so once it has settled nothing reads them.
 */
export function releaseContext(settled: Promise<unknown>): void {
  for (const symbol of Object.getOwnPropertySymbols(settled)) {
    if (symbol.description === 'kResourceStore') Reflect.set(settled, symbol, undefined);
  }
}
