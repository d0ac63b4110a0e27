import { KeyIndex } from '../../../core/keys/key-index.js';
import { check, checkOptions, flag, oneOf, type Rules } from '../../../core/options.js';
import { compareBytes } from '../../../encoding/order.js';
import { arrayRule, type Key, toTextList } from '../../../engine/arguments.js';
import { fail, SYNTAX, WRONG_TYPE } from '../../../engine/errors.js';
import { Commands, type Mode, type Names } from '../../../engine/family.js';
import type { Store } from '../../../engine/store.js';
import { MemberSet } from '../../set/set.js';
import { type IntercardOptions, toIntercardLimit } from '../../shared/counts.js';
import { SortedSet } from '../sorted-set.js';
import {
  type MemberOf,
  resultMaker,
  scored,
  type ScoredMember,
  storeMembers,
  toScore,
  type WithScoresOption,
} from './scored-members.js';

/** How a union or an intersection scores its members. */
export interface CombineOptions {
  /** A factor for the scores of each key. The default is 1. */
  weights?: readonly number[];
  /** What to make of a member's scores from several keys. The default is `'sum'`. */
  aggregate?: 'sum' | 'min' | 'max';
}

export const NOT_WEIGHT = 'ERR weight value is not a float';

const combineRules: Rules<CombineOptions> = {
  weights: arrayRule,
  aggregate: /* @__PURE__ */ oneOf(['sum', 'min', 'max']),
};
const differenceRules: Rules<WithScoresOption> = { withScores: flag };
const listingRules = { ...combineRules, ...differenceRules };

/**
 * Unions, intersections and differences. An input may be a plain set, whose members all score 1,
 * and a missing key is empty.
 */
export class SortedSetAlgebraCommands<M extends Mode> extends Commands<M> {
  static override readonly needsMemory: Names<SortedSetAlgebraCommands<Mode>> = [
    'zunionstore',
    'zinterstore',
    'zdiffstore',
  ];

  /** The members that are in any of `keys`, in order of their combined scores. */
  zunion<WithScores extends boolean = false>(
    keys: readonly Key[],
    options: CombineOptions & WithScoresOption<WithScores> = {},
  ): MemberOf<M, WithScores>[] {
    checkOptions<CombineOptions & WithScoresOption>(options, listingRules);
    const members = unite(readInputs(this.store, keys, 'zunion', options), options);
    return toResults(members, this.returnsBytes, options);
  }

  /** Replaces `destination` with the union of `keys`, and returns its size. */
  zunionstore(destination: Key, keys: readonly Key[], options: CombineOptions = {}): number {
    checkOptions(options, combineRules);
    const members = unite(readInputs(this.store, keys, 'zunionstore', options), options);
    return storeMembers(this.store, destination, members, 'zunionstore');
  }

  /** The members that are in all of `keys`, in order of their combined scores. */
  zinter<WithScores extends boolean = false>(
    keys: readonly Key[],
    options: CombineOptions & WithScoresOption<WithScores> = {},
  ): MemberOf<M, WithScores>[] {
    checkOptions<CombineOptions & WithScoresOption>(options, listingRules);
    const members = intersect(readInputs(this.store, keys, 'zinter', options), options);
    return toResults(members, this.returnsBytes, options);
  }

  /** Replaces `destination` with the intersection of `keys`, and returns its size. */
  zinterstore(destination: Key, keys: readonly Key[], options: CombineOptions = {}): number {
    checkOptions(options, combineRules);
    const members = intersect(readInputs(this.store, keys, 'zinterstore', options), options);
    return storeMembers(this.store, destination, members, 'zinterstore');
  }

  /** The size of the intersection of `keys`. Counting stops at `limit`, unless that is 0. */
  zintercard(keys: readonly Key[], options: IntercardOptions = {}): number {
    const inputs = readInputs(this.store, keys, 'zintercard');
    return intersect(inputs, {}, toIntercardLimit(options)).length;
  }

  /** The members of the first key that are in none of the others, in order. */
  zdiff<WithScores extends boolean = false>(
    keys: readonly Key[],
    options: WithScoresOption<WithScores> = {},
  ): MemberOf<M, WithScores>[] {
    checkOptions<WithScoresOption>(options, differenceRules);
    return toResults(subtract(readInputs(this.store, keys, 'zdiff')), this.returnsBytes, options);
  }

  /** Replaces `destination` with the difference of `keys`, and returns its size. */
  zdiffstore(destination: Key, keys: readonly Key[]): number {
    const members = subtract(readInputs(this.store, keys, 'zdiffstore'));
    return storeMembers(this.store, destination, members, 'zdiffstore');
  }
}

/** Redis's text for a call to `command` with no keys. */
export function needsKeys(command: string): string {
  return `ERR at least 1 input key is needed for '${command}' command`;
}

/** A sorted set, a set or a missing key, seen in one way. */
class Input {
  readonly #value: SortedSet | MemberSet;

  constructor(
    value: unknown = new SortedSet(),
    readonly weight: number,
  ) {
    if (!(value instanceof SortedSet || value instanceof MemberSet)) fail(WRONG_TYPE);
    this.#value = value;
  }

  get size(): number {
    return this.#value.size;
  }

  score(member: string): number | undefined {
    const value = this.#value;
    if (value instanceof SortedSet) return value.score(member);
    return value.has(member) ? 1 : undefined;
  }

  entryAt(position: number): ScoredMember {
    const value = this.#value;
    if (value instanceof SortedSet) return value.at(position, scored);
    return scored(value.memberAt(position), 1);
  }

  entries(): ScoredMember[] {
    return Array.from({ length: this.size }, (_, position) => this.entryAt(position));
  }
}

function readInputs(
  store: Store,
  keys: readonly Key[],
  command: string,
  { weights }: CombineOptions = {},
): Input[] {
  check('keys', keys, arrayRule);
  if (keys.length === 0) fail(needsKeys(command));
  if (weights && weights.length !== keys.length) fail(SYNTAX);
  return toTextList(keys).map(
    (key, at) => new Input(store.readAny(key), weights ? toScore(weights[at], NOT_WEIGHT) : 1),
  );
}

/** Redis combines the smallest input first, and the order shows in how a sum is rounded. */
function smallestFirst(inputs: Input[]): Input[] {
  return inputs.sort((a, b) => a.size - b.size);
}

/** Infinity times zero, and the sum of opposite infinities, are 0 here. */
function orZero(score: number): number {
  return Number.isNaN(score) ? 0 : score;
}

function combine(total: number, score: number, { aggregate }: CombineOptions): number {
  if (aggregate === 'min') return score < total ? score : total;
  if (aggregate === 'max') return score > total ? score : total;
  return orZero(total + score);
}

function unite(inputs: Input[], options: CombineOptions): ScoredMember[] {
  const union: ScoredMember[] = [];
  const places = new KeyIndex<string>();
  places.reserve(smallestFirst(inputs).at(-1)!.size);
  for (const input of inputs) {
    for (let position = 0; position < input.size; position++) {
      const entry = input.entryAt(position);
      entry.score = orZero(entry.score * input.weight);
      const place = places.find(entry.member);
      if (place < 0) union[places.push(entry.member)] = entry;
      else union[place].score = combine(union[place].score, entry.score, options);
    }
  }
  return union;
}

function intersect(inputs: Input[], options: CombineOptions, limit = Infinity): ScoredMember[] {
  const [smallest, ...others] = smallestFirst(inputs);
  const intersection: ScoredMember[] = [];
  for (let position = 0; position < smallest.size && intersection.length < limit; position++) {
    const entry = smallest.entryAt(position);
    entry.score = orZero(entry.score * smallest.weight);
    const isInAll = others.every((other) => {
      const score = other.score(entry.member);
      if (score !== undefined) entry.score = combine(entry.score, score * other.weight, options);
      return score !== undefined;
    });
    if (isInAll) intersection.push(entry);
  }
  return intersection;
}

function subtract([first, ...others]: Input[]): ScoredMember[] {
  // Walking the smaller side of each pair keeps both many small inputs and one huge one cheap.
  const large = others.filter(({ size }) => size >= first.size);
  const excluded = new KeyIndex<string>();
  for (const other of others) {
    for (const { member } of other.size < first.size ? other.entries() : []) {
      if (excluded.find(member) < 0) excluded.push(member);
    }
  }
  const isLeft = ({ member }: ScoredMember): boolean =>
    excluded.find(member) < 0 && large.every((other) => other.score(member) === undefined);
  return first.entries().filter(isLeft);
}

function toResults<M extends Mode, WithScores extends boolean>(
  members: ScoredMember[],
  asBytes: boolean,
  { withScores }: WithScoresOption<WithScores>,
): MemberOf<M, WithScores>[] {
  const convert = resultMaker<M, WithScores>(asBytes, withScores);
  // The difference of equal infinities is NaN, which also counts as a tie.
  return members
    .sort((a, b) => a.score - b.score || compareBytes(a.member, b.member))
    .map(({ member, score }) => convert(member, score));
}
