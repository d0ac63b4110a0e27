import { flag, object, oneOf, type Rules } from '../../core/options.js';
import { formatFixed } from '../../encoding/printf.js';
import {
  type Key,
  numericRule,
  toInteger,
  toText,
  type Value,
  valueRule,
} from '../../engine/arguments.js';
import { fail, SYNTAX } from '../../engine/errors.js';
import type { Store } from '../../engine/store.js';
import {
  scored,
  type ScoredMember,
  storeMembers,
  toScore,
} from '../sorted-set/commands/scored-members.js';
import { SortedSet } from '../sorted-set/sorted-set.js';
import { box, circle, cover, mayHold, polygon, type Area } from './geo-area.js';
import { type Coordinates, decodePlace, isOnMap } from './geohash.js';
import { type GeoUnit, metresIn } from './units.js';

/** Every part of a search. `GeoQuery` says which go together. */
export interface GeoQueryOptions {
  /** Centres the search on a member. */
  fromMember?: Value;
  /** Centres the search on a place. */
  fromLonLat?: Coordinates;
  /** Searches a circle of this radius. */
  byRadius?: number;
  /** Searches a box of this size. */
  byBox?: { width: number; height: number };
  /** Searches within these corners, with no centre given. Distances are from their middle. */
  byPolygon?: readonly Coordinates[];
  /** The unit of the area and of any distances. The default is metres. */
  unit?: GeoUnit;
  /** Sorts by distance: nearest or farthest first. */
  order?: 'asc' | 'desc';
  /** The most members to find. They are the nearest, unless `order` or `any` says otherwise. */
  count?: number;
  /** With `count`, stops at the first members found, which is quicker. */
  any?: boolean;
}

/** A search: one centre and one area, or else a polygon, and any other options. */
export type GeoQuery = GeoQueryOptions &
  (
    | { byPolygon: object; fromMember?: never; fromLonLat?: never; byRadius?: never; byBox?: never }
    | ({ byPolygon?: never } & (
        { fromMember: Value; fromLonLat?: never } | { fromLonLat: Coordinates; fromMember?: never }
      ) &
        ({ byRadius: number; byBox?: never } | { byBox: object; byRadius?: never }))
  );

interface Match extends ScoredMember {
  coordinates: Coordinates;
  distance: number;
}

export const FEW_CORNERS = 'ERR GEOSEARCH BYPOLYGON must have at least 3 vertices';
export const UNKNOWN_MEMBER = 'ERR could not decode requested zset member';

export const queryRules: Rules<GeoQueryOptions> = {
  fromMember: valueRule,
  fromLonLat: object,
  byRadius: numericRule,
  byBox: object,
  byPolygon: [
    'an array of places',
    (corners) => Array.isArray(corners) && corners.every(object[1]),
  ],
  unit: ['a string', (unit) => typeof unit === 'string'],
  order: /* @__PURE__ */ oneOf(['asc', 'desc']),
  count: numericRule,
  any: flag,
};

/** Finding a cell costs about as much as testing this many members. */
const MEMBERS_PER_LOOKUP = 16;
const MOST_CELLS = 16;

/** Returns `place`, unless it is off the map. */
export function checkPlace(place: Coordinates): Coordinates {
  const longitude = toScore(place.longitude);
  const latitude = toScore(place.latitude);
  if (isOnMap(place)) return place;
  const pair = `${formatFixed(longitude, 6)},${formatFixed(latitude, 6)}`;
  return fail(`ERR invalid longitude,latitude pair ${pair}`);
}

/** Returns `radius`, unless it cannot be one. */
export function checkRadius(radius: number): number {
  if (toScore(radius, 'ERR need numeric radius') < 0) fail('ERR radius cannot be negative');
  return radius;
}

/** Returns a box's size, unless it cannot be one. */
export function checkBox(width: number, height: number): { width: number; height: number } {
  toScore(width, 'ERR need numeric width');
  toScore(height, 'ERR need numeric height');
  if (width < 0 || height < 0) fail('ERR height or width cannot be negative');
  return { width, height };
}

/** Returns `count`, unless it cannot limit a search. */
export function checkCount(count: number): number {
  return toInteger(count) > 0 ? Number(count) : fail('ERR COUNT must be > 0');
}

/** Refuses a query that lacks a part, or has two of one. The error names `command`. */
export function checkComplete(query: GeoQueryOptions, command: string): void {
  if (query.byPolygon) {
    if ((query.fromMember ?? query.fromLonLat ?? query.byRadius ?? query.byBox) !== undefined)
      fail(SYNTAX);
    if (query.byPolygon.length < 3) fail(FEW_CORNERS);
  } else if ((query.fromMember === undefined) === (query.fromLonLat === undefined)) {
    fail(`ERR exactly one of FROMMEMBER or FROMLONLAT can be specified for ${command}`);
  } else if ((query.byRadius === undefined) === (query.byBox === undefined)) {
    fail(`ERR exactly one of BYRADIUS and BYBOX can be specified for ${command}`);
  }
  if (query.any && query.count === undefined) fail('ERR the ANY argument requires COUNT argument');
}

/** The members that `query` finds, with distances in its unit. Unsorted, they are in Redis's order. */
export function search(store: Store, key: Key, query: GeoQueryOptions): Match[] {
  checkComplete(query, 'geosearch');
  const metres = metresIn(query.unit ?? 'm');
  const count = query.count === undefined ? Infinity : checkCount(query.count);
  const around = toShape(query, metres);
  const place = query.fromLonLat && checkPlace(query.fromLonLat);
  const set = store.read(key, SortedSet);
  if (!set) return [];

  const centre = (): Coordinates =>
    place ?? decodePlace(set.score(toText(query.fromMember!)) ?? fail(UNKNOWN_MEMBER));
  const matches = findWithin(set, around(centre), query.any ? count : Infinity);
  const order = query.order ?? (count < Infinity && !query.any ? 'asc' : undefined);
  if (order) matches.sort((a, b) => (order === 'asc' ? 1 : -1) * (a.distance - b.distance));
  if (matches.length > count) matches.length = count;
  for (const match of matches) match.distance /= metres;
  return matches;
}

/** Stores what `query` finds in `source` at `destination`, and counts it. */
export function storeSearch(
  store: Store,
  destination: Key,
  source: Key,
  query: GeoQueryOptions & { storeDist?: boolean },
  event: string,
): number {
  const members = search(store, source, query).map(({ member, score, distance }) =>
    scored(member, query.storeDist ? distance : score),
  );
  const count = storeMembers(store, destination, members, event);
  if (count > 0) store.engine.countAs(count);
  return count;
}

function toShape(query: GeoQueryOptions, metres: number): (centre: () => Coordinates) => Area {
  const corners = query.byPolygon?.map(checkPlace);
  if (corners) return () => polygon(corners);
  if (query.byBox) {
    const { width, height } = checkBox(query.byBox.width, query.byBox.height);
    return (centre) => box(centre(), width * metres, height * metres);
  }
  const radius = checkRadius(query.byRadius!);
  return (centre) => circle(centre(), radius * metres);
}

function findWithin(set: SortedSet, area: Area, enough: number): Match[] {
  const matches: Match[] = [];
  const isNear = (score: number): boolean => mayHold(area, decodePlace(score));
  const measure = (member: string, score: number): boolean => {
    const coordinates = decodePlace(score);
    const distance = area.distanceTo(coordinates);
    if (distance !== undefined) matches.push({ member, score, coordinates, distance });
    return matches.length < enough;
  };
  for (const { min, end } of cover(area, Math.min(set.size / MEMBERS_PER_LOOKUP, MOST_CELLS))) {
    if (matches.length < enough) set.select(min, end, isNear, measure);
  }
  return matches;
}
