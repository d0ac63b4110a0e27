type Call = (this: unknown, ...args: never[]) => unknown;

/**
 * The pending promises that a second call has been given. Each maps to one that settles only after
 * the function's own result has removed it from here.
 */
export type Joined = WeakMap<object, Promise<unknown>>;

/**
 * `call`, for workerd. There a call in progress dies with the request that made it, and those who
 * have joined it are rejected, though the function has not failed. So each of them calls again.
 */
export function rejoining(call: Call, joined: Joined): Call {
  return function rejoin(...args): unknown {
    const shared = call.apply(this, args) as object;
    const answer = joined.get(shared)?.catch((error: unknown) => {
      if (joined.has(shared)) return rejoin.apply(this, args);
      throw error;
    });
    // It stands in for the shared promise, which nobody has to handle, and which may have members.
    answer?.catch(() => {});
    return answer ? Object.assign(answer, shared) : shared;
  };
}
