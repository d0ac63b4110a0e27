import type { Columns } from '../columns.js';
import type { Settings } from '../settings.js';
import type { Learner } from './adaptive/learner.js';
import type { Usage } from './usage.js';

/** What policies may ask about the entries. */
export interface Entries {
  readonly usage: Usage;
  readonly settings: Settings;
  /** A policy that learns from the traffic puts its learner here. */
  learner: Learner | undefined;
  deadlineAt(slot: number): number;
}

/** How much an entry deserves eviction. */
export type Score = (slot: number) => number;

/**
 * Chooses what to evict among the candidates, which the keyspace tells it about: the entries that
 * are not pinned and, under a volatile policy, have a deadline.
 */
export interface Policy extends Columns {
  /** The entry in `slot` has become a candidate. */
  admit(slot: number): void;
  /** The entry in `slot` is a candidate no longer. */
  dismiss(slot: number, evicted: boolean): void;
  /** A new candidate has taken over the slot of an evicted one. */
  replace(slot: number): void;
  /** The candidate to evict next. There must be one. */
  victim(): number;
}
