import { check, checkOptions, flag, object, type Rules } from '../../core/options.js';
import {
  type Key,
  type Many,
  toItems,
  toText,
  toTexts,
  type Value,
} from '../../engine/arguments.js';
import { fail, SYNTAX } from '../../engine/errors.js';
import { Commands, type Mode, type Names, type StringOf } from '../../engine/family.js';
import type { Store } from '../../engine/store.js';
import { ofClass } from '../../engine/stored.js';
import {
  addMembers,
  scored,
  type ScoredMember,
  type ZaddOptions,
} from '../sorted-set/commands/scored-members.js';
import { SortedSet } from '../sorted-set/sorted-set.js';
import { distanceBetween } from './geo-area.js';
import { type Coordinates, decodePlace, encodePlace, toGeohash } from './geohash.js';
import {
  checkPlace,
  type GeoQuery,
  type GeoQueryOptions,
  queryRules,
  search,
  storeSearch,
  UNKNOWN_MEMBER,
} from './search.js';
import { type GeoUnit, metresIn } from './units.js';

/** A member and where it is. */
export interface GeoMember extends Coordinates {
  member: Value;
}

/** The conditions on adding places. */
export type GeoaddOptions = Pick<ZaddOptions, 'nx' | 'xx' | 'ch'>;

/** The details that `geosearch` can add. With any of them, each result is an object. */
export interface GeoDetails<
  WithDist extends boolean = boolean,
  WithHash extends boolean = boolean,
  WithCoord extends boolean = boolean,
> {
  /** Adds `distance` from the centre, in the query's unit, to four decimal places. */
  withDist?: WithDist;
  /** Adds `hash`, the member's score. */
  withHash?: WithHash;
  /** Adds `coordinates`. */
  withCoord?: WithCoord;
}

/** What `geosearch` returns for each member. */
export type GeoResult<
  Member,
  WithDist extends boolean,
  WithHash extends boolean,
  WithCoord extends boolean,
> = [WithDist | WithHash | WithCoord] extends [false]
  ? Member
  : | (false extends WithDist & WithHash & WithCoord ? Member : never)
    | ({ member: Member } & Detail<WithDist, { distance: number }> &
        Detail<WithHash, { hash: number }> &
        Detail<WithCoord, { coordinates: Coordinates }>);

type Detail<Wanted extends boolean, Fields> = [Wanted] extends [false]
  ? unknown
  : [Wanted] extends [true]
    ? Fields
    : Partial<Fields>;

/** The query of `geosearchstore`. */
export type GeoStoreQuery = GeoQuery & {
  /** Scores each member by its distance, in the query's unit, rather than by its place. */
  storeDist?: boolean;
};

const addRules: Rules<GeoaddOptions> = { nx: flag, xx: flag, ch: flag };
const searchRules: Rules<GeoQueryOptions & GeoDetails> = {
  ...queryRules,
  withDist: flag,
  withHash: flag,
  withCoord: flag,
};
const storeRules: Rules<GeoQueryOptions & { storeDist?: boolean }> = {
  ...queryRules,
  storeDist: flag,
};

/** Commands on places. They are members of an ordinary sorted set, so `zrem` removes one. */
export class GeoCommands<M extends Mode> extends Commands<M> {
  static override readonly needsMemory: Names<GeoCommands<Mode>> = ['geoadd', 'geosearchstore'];

  /**
   * Adds a place or moves it. Returns 1 if it is new, and otherwise 0. The latitude must be within
   * 85.05112878 degrees of the equator.
   */
  geoadd(
    key: Key,
    longitude: number,
    latitude: number,
    member: Value,
    options?: GeoaddOptions,
  ): number;
  /** Adds places or moves them, and counts the new ones. */
  geoadd(key: Key, members: readonly GeoMember[], options?: GeoaddOptions): number;
  geoadd(key: Key, ...args: unknown[]): number {
    const [members, options = {}] = (
      Array.isArray(args[0])
        ? args
        : [[{ longitude: args[0], latitude: args[1], member: args[2] }], args[3]]
    ) as [GeoMember[], GeoaddOptions?];
    checkOptions(options, addRules);
    if (options.nx && options.xx) fail(SYNTAX);
    return addMembers(
      this.store,
      key,
      toItems<GeoMember>([members], 'geoadd').map(toEntry),
      options,
    );
  }

  /** Where each member is, to within a metre. */
  geopos(key: Key, ...members: Many<Value>): (Coordinates | null)[] {
    return locate(this.store, key, members);
  }

  /** The standard geohash of each member, in 11 characters. */
  geohash(key: Key, ...members: Many<Value>): (string | null)[] {
    return locate(this.store, key, members).map((place) => place && toGeohash(place));
  }

  /** The distance between two members, to four decimal places. The Earth is taken as a sphere. */
  geodist(key: Key, from: Value, to: Value, unit: GeoUnit = 'm'): number | null {
    const metres = metresIn(unit);
    const [start, end] = locate(this.store, key, [from, to]);
    return start && end && rounded(distanceBetween(start, end) / metres);
  }

  /** The members within a circle or a box. */
  geosearch<
    WithDist extends boolean = false,
    WithHash extends boolean = false,
    WithCoord extends boolean = false,
  >(
    key: Key,
    query: GeoQuery & GeoDetails<WithDist, WithHash, WithCoord>,
  ): GeoResult<StringOf<M>, WithDist, WithHash, WithCoord>[];
  geosearch(key: Key, query: GeoQuery & GeoDetails): unknown[] {
    checkOptions(query, searchRules);
    const { withDist, withHash, withCoord } = query;
    return search(this.store, key, query).map(({ member, score, distance, coordinates }) => {
      if (!withDist && !withHash && !withCoord) return this.asString(member);
      const result: Record<string, unknown> = { member: this.asString(member) };
      if (withDist) result.distance = rounded(distance);
      if (withHash) result.hash = Math.trunc(score);
      if (withCoord) result.coordinates = coordinates;
      return result;
    });
  }

  /** Replaces `destination` with the members that `geosearch` would find, and counts them. */
  geosearchstore(destination: Key, source: Key, query: GeoStoreQuery): number {
    checkOptions(query, storeRules);
    return storeSearch(this.store, destination, source, query, 'geosearchstore');
  }

  /** @internal `geosearchstore`, with the event of GEORADIUS. */
  georadiusstore(destination: Key, source: Key, query: GeoStoreQuery): number {
    checkOptions(query, storeRules);
    return storeSearch(this.store, destination, source, query, 'georadiusstore');
  }

  /** @internal Throws unless a search could start from `member`. The look leaves no trace. */
  checkCentre(key: Key, member: Value): void {
    const set = ofClass(this.store.peek(key), SortedSet);
    if (set && set.score(toText(member)) === undefined) fail(UNKNOWN_MEMBER);
  }
}

function toEntry(entry: GeoMember): ScoredMember {
  check('Each member', entry, object);
  return scored(toText(entry.member), encodePlace(checkPlace(entry)));
}

function locate(store: Store, key: Key, members: Many<Value>): (Coordinates | null)[] {
  const names = toTexts(members);
  const set = store.read(key, SortedSet);
  return names.map((name) => {
    const score = set?.score(name);
    return score === undefined ? null : decodePlace(score);
  });
}

function rounded(distance: number): number {
  return Math.round(distance * 1e4) / 1e4;
}
