/**
 * What to give one who joins a pending promise in workerd, in place of `answer`. When the request that
 * made a promise ends, workerd drops its reactions and rejects those who wait in other requests. So if
 * `awaited` is rejected while its own reactions have it `isPending`, the work died without failing,
 * and the caller asks `again`.
 */
export function retriedIfDead<Answer>(
  answer: Answer,
  awaited: Promise<unknown>,
  isPending: () => boolean,
  again: () => unknown,
): Answer {
  const retried = awaited.catch((error: unknown) => {
    if (isPending()) return again();
    throw error;
  });
  // It stands in for the shared promise, which nobody has to handle, and which may have members.
  retried.catch(() => {});
  return Object.assign(retried, answer);
}
