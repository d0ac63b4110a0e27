import assert from 'node:assert/strict';
import { setImmediate } from 'node:timers/promises';
import { KeyloftError } from 'keyloft';
import { liveBytes } from '../../support/heap.js';

/** The bound on each cache and database. It is small, so that a slow leak stands out against it. */
export const MAX_MEMORY = 2 ** 21;

/** How many keys are in play, which is several times what fits. */
export const IDS = 40_000;

/** Enough to fill a cache before the heap is judged. */
export const FEWEST_OPERATIONS = 100_000;

const ROUNDS = 6;
/** Storage grows in steps, and the model and the compiled code take a while to settle. */
const MOST_GROWTH = 0.75 * MAX_MEMORY;

/** A cache or a database beside a model of it. Each method throws where the two differ. */
export interface Subject {
  /** Makes one random operation. */
  step(): void;
  /** Compares everything. */
  audit(): void;
  /** Deletes every entry, which must leave no weight behind. */
  drain(): void;
}

/** The live bytes, once the event loop has let go of the targets of new `WeakRef`s. */
export async function settledBytes(): Promise<number> {
  await setImmediate();
  return liveBytes();
}

/** Makes `operations` steps in rounds. The later rounds must hold no more heap than the earlier. */
export async function runSteadily(subject: Subject, operations: number): Promise<void> {
  const heaps = [];
  while (heaps.length < ROUNDS) {
    for (let left = operations / ROUNDS; left > 0; left--) subject.step();
    subject.audit();
    heaps.push(await settledBytes());
  }
  const growth = Math.min(...heaps.slice(-2)) - Math.max(...heaps.slice(0, ROUNDS / 2));
  assert(growth < MOST_GROWTH, `The heap keeps growing: ${heaps.join(', ')} bytes`);
  subject.drain();
}

/** Throws `error` again, unless it is a refusal for want of room by a policy that may refuse. */
export function assertFull(error: unknown, policy: string): void {
  const isFull = error instanceof KeyloftError && error.code === 'OOM';
  if (!isFull || policy.startsWith('allkeys')) throw error;
}

/** Throws unless an entry could rightly leave for this reason. */
export function assertRemovable(
  reason: string,
  { deadline, pinned }: { deadline: number; pinned: boolean },
  policy: string,
  now: number,
): void {
  if (reason === 'expired') assert(deadline <= now, 'An entry expired early');
  if (reason !== 'evicted') return;
  assert(!pinned && policy !== 'noeviction', 'A protected entry was evicted');
  assert(policy.startsWith('allkeys') || deadline < Infinity, 'A lasting entry was evicted');
}
