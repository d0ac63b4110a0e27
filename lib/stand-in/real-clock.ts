import type { Clock } from '../core/clock.js';

/** `setTimeout` fires at once when given more than this. */
const LONGEST_TIMEOUT = 0x7fff_ffff;

interface Threads {
  MessageChannel: new () => { port1: { ref(): void; close(): void } };
}

/** The fakes of Sinon, Jest and vitest keep what they replaced on their `clock`. */
function unwrapped<Name extends 'Date' | 'setTimeout' | 'clearTimeout'>(
  name: Name,
): (typeof globalThis)[Name] {
  let found = globalThis[name];
  for (let inner; (inner = Object(found).clock?.[`_${name}`]);) found = inner;
  return found;
}

/** A module of Node's, on a runtime that has them. */
function builtIn<Module>(name: string): Module | undefined {
  return Object(globalThis).process?.getBuiltinModule?.(name);
}

/** `Date.now`, or if that is some other fake, the one of a new realm. */
function findNow(): () => number {
  const { now } = unwrapped('Date');
  if (/^function now\(\)\s*\{\s*\[native code]/.test(Function.prototype.toString.call(now))) {
    return now;
  }
  return (
    builtIn<{ runInNewContext(code: string): () => number }>('node:vm')?.runInNewContext(
      'Date.now',
    ) ?? now
  );
}

/** `setTimeout`, or if that is some other fake, such as node:test's, a timer that none replaces. */
function findTimer(): Clock['setTimer'] {
  const set = unwrapped('setTimeout');
  const clear = unwrapped('clearTimeout');
  if (set.name !== 'setTimeout' && builtIn('node:timers')) return setAtomicTimer;
  return (callback, delay, keepAlive) => {
    const timeout = set(callback, delay);
    // Browsers return a number, which has no `unref`.
    if (!keepAlive) timeout.unref?.();
    return () => clear(timeout);
  };
}

/** Waits on shared memory that nobody writes. That keeps no process alive, but an open port does. */
function setAtomicTimer(callback: () => void, delay: number, keepAlive?: boolean): () => void {
  const { MessageChannel } = builtIn<Threads>('node:worker_threads')!;
  const port = keepAlive ? new MessageChannel().port1 : undefined;
  const cell = new Int32Array(new SharedArrayBuffer(4));
  let isCancelled = false;
  port?.ref();
  void Object(Atomics)
    .waitAsync(cell, 0, 0, Math.max(delay, 1))
    .value.then(() => {
      port?.close();
      if (!isCancelled) callback();
    });
  return () => {
    isCancelled = true;
    Atomics.notify(cell, 0);
  };
}

const now = findNow();
const setShortTimer = findTimer();

/**
 * The machine's time and timers, which fake timers don't move, as they don't move a real server's.
 * On Node, that holds even for fakes that were installed before keyloft loaded.
 */
export const realClock: Clock = {
  now,
  setTimer(callback, delay, keepAlive) {
    if (delay <= LONGEST_TIMEOUT) return setShortTimer(callback, delay, keepAlive);
    const waitOn = (): void => {
      cancel = realClock.setTimer(callback, delay - LONGEST_TIMEOUT, keepAlive);
    };
    let cancel = setShortTimer(waitOn, LONGEST_TIMEOUT, keepAlive);
    return () => cancel();
  },
};
