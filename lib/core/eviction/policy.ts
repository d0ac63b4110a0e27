import type { Columns } from '../columns.js';
import type { Settings } from '../settings.js';
import type { Usage } from './usage.js';

/** What policies may ask about the entries. */
export interface Entries {
  readonly usage: Usage;
  readonly settings: Settings;
  /** A policy that learns from the traffic puts its learner here. */
  learner: TrafficLearner | undefined;
  deadlineAt(slot: number): number;
}

/** Is told of the traffic, whether or not the entries are candidates. */
export interface TrafficLearner {
  /** The entry in `slot` has been used. */
  hit(slot: number): void;
  /** The entry in `slot` has been given a new value. */
  rewrite(slot: number): void;
  /** A read has just missed `key` in the index. */
  miss(key: unknown): void;
  /** A test of its presence has just missed `key` in the index. */
  missWithoutReading(key: unknown): void;
  /** The candidate in `slot` is about to be evicted in place. */
  evict(slot: number): void;
  /** A hash by which to know any value again for a while. */
  fingerprint(value: unknown): number;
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
