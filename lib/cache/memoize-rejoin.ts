import { retriedIfDead } from './rejoin.js';

type Call = (this: unknown, ...args: never[]) => unknown;

/**
 * The pending promises that a second call has been given. Each maps to one that settles only after
 * the function's own result has removed it from here.
 */
export type Joined = WeakMap<object, Promise<unknown>>;

/** `call`, for workerd, where those who have joined a call that dies with its request call again. */
export function rejoining(call: Call, joined: Joined): Call {
  return function rejoin(...args): unknown {
    const shared = call.apply(this, args) as object;
    const checked = joined.get(shared);
    if (!checked) return shared;
    const again = (): unknown => rejoin.apply(this, args);
    return retriedIfDead(shared, checked, () => joined.has(shared), again);
  };
}
