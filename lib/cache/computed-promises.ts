// What becomes of a promise that `getOrCompute` has stored.
import { fulfilments, releaseContext } from './promises.js';
import { retriedIfDead } from './rejoin.js';
import { refuseSingleUse } from './single-use.js';
import type { Writer } from './writer.js';

/** Those that have yet to settle, in a runtime where they can die with their request. */
const unsettled = /* @__PURE__ */ new WeakSet<object>();

/** Removes the entry if `promise` is rejected, and weighs it again if that is fulfilled. */
export function follow<K, V>(writer: Writer<K, V>, key: K, promise: V & Promise<unknown>): void {
  const { settings } = writer.keyspace;
  if (!settings.home.isReachable) unsettled.add(promise);
  const drop = (): void => {
    unsettled.delete(promise);
    writer.deleteIfHeld(key, promise);
  };
  promise.then((result) => {
    unsettled.delete(promise);
    releaseContext(promise);
    try {
      refuseSingleUse(result);
    } catch (error) {
      drop();
      return settings.onError(error);
    }
    if (settings.maxMemory === Infinity) return;
    fulfilments.set(promise, result);
    writer.weighAgain(key, promise);
  }, drop);
}

/** The `answer` of a hit on `stored`, for workerd. If that dies with its request, it asks `again`. */
export function rejoined<K, V>(
  writer: Writer<K, V>,
  key: K,
  stored: V,
  answer: V,
  again: () => V,
): V {
  const isPending = (): boolean => unsettled.has(stored as object);
  if (!isPending()) return answer;
  return retriedIfDead(answer, answer as Promise<unknown>, isPending, () => {
    writer.deleteIfHeld(key, stored);
    return again();
  });
}
