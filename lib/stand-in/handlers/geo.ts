import {
  checkBox,
  checkComplete,
  checkCount,
  checkPlace,
  checkRadius,
  type GeoQuery,
  type GeoQueryOptions,
  type GeoUnit,
  metresIn,
  storeSearch,
  UNKNOWN_MEMBER,
} from '../../database/commands/geo-search.js';
import type { GeoaddOptions, GeoDetails, GeoMember } from '../../database/commands/geo.js';
import { storeOf } from '../../database/database.js';
import { fail, SYNTAX, WRONG_TYPE } from '../../database/errors.js';
import { isAscii, upToNul } from '../../encoding/bytes.js';
import type { Coordinates } from '../../structures/geohash.js';
import { SortedSet } from '../../structures/sorted-set.js';
import { Arguments, integer } from '../arguments.js';
import type { ExactDatabase, Handler, Handlers } from '../handler.js';
import { double, NULL_ARRAY, type Reply } from '../reply.js';
import { floatOrNaN, leadingFlags } from './sorted-set.js';

type Query = GeoQueryOptions & GeoDetails & { storeDist?: boolean };

const ADD_FLAGS = ['NX', 'XX', 'CH'];

export const geoHandlers: Handlers = {
  geoadd(db, args) {
    const [options, rest] = leadingFlags<GeoaddOptions>(args, ADD_FLAGS);
    if (rest === args.length || (args.length - rest) % 3 !== 0) fail(SYNTAX);
    const members: GeoMember[] = [];
    for (let at = rest; at < args.length; at += 3) {
      const longitude = floatOrNaN(args[at]);
      members.push({ longitude, latitude: floatOrNaN(args[at + 1]), member: args[at + 2] });
    }
    return db.geoadd(args[0], members, options);
  },

  geopos: (db, args) => db.geopos(args[0], args.slice(1)).map(placeReply),
  geohash: (db, args) => db.geohash(args[0], args.slice(1)),

  geodist(db, [key, from, to, unit = 'm', extra]) {
    if (extra !== undefined) fail(SYNTAX);
    return db.geodist(key, from, to, toUnit(unit))?.toFixed(4) ?? null;
  },

  geosearch(db, args, session) {
    const query = searchQuery(peek(db, args[0]), new Arguments(args, 1), false);
    checkComplete(query, session.commandAsTyped);
    return searchReply(db, args[0], query);
  },

  geosearchstore(db, args, session) {
    const query = searchQuery(peek(db, args[1]), new Arguments(args, 2), true);
    refuseDetails(query, 'GEOSEARCHSTORE');
    checkComplete(query, session.commandAsTyped);
    return db.geosearchstore(args[0], args[1], query as GeoQuery);
  },

  georadius: /* @__PURE__ */ radiusHandler('place', true),
  georadius_ro: /* @__PURE__ */ radiusHandler('place', false),
  georadiusbymember: /* @__PURE__ */ radiusHandler('member', true),
  georadiusbymember_ro: /* @__PURE__ */ radiusHandler('member', false),
};

/** Redis checks the key's type before any argument, and a member as soon as it reads one. */
function peek(db: ExactDatabase, key: string): SortedSet | undefined {
  const value = storeOf(db).peek(key);
  return value === undefined || value instanceof SortedSet ? value : fail(WRONG_TYPE);
}

function searchQuery(set: SortedSet | undefined, args: Arguments, stores: boolean): Query {
  const query: Query = {};
  while (args.remaining > 0) {
    if (query.fromLonLat === undefined && args.accept('FROMMEMBER', 1)) {
      query.fromMember = readMember(set, args);
    } else if (query.fromMember === undefined && args.accept('FROMLONLAT', 2)) {
      query.fromLonLat = readPlace(args);
    } else if (query.byBox === undefined && args.accept('BYRADIUS', 2)) {
      readRadius(query, args);
    } else if (query.byRadius === undefined && args.accept('BYBOX', 3)) {
      query.byBox = checkBox(floatOrNaN(args.next()), floatOrNaN(args.next()));
      query.unit = toUnit(args.next());
    } else if (stores && args.accept('STOREDIST')) {
      query.storeDist = true;
    } else {
      readOption(query, args);
    }
  }
  return query;
}

/** The older searches, which take their centre and radius by position. */
function radiusHandler(centre: 'place' | 'member', canStore: boolean): Handler {
  return (db, argv) => {
    const [key] = argv;
    const set = peek(db, key);
    const args = new Arguments(argv, 1);
    const query: Query =
      centre === 'place' ? { fromLonLat: readPlace(args) } : { fromMember: readMember(set, args) };
    if (set || centre === 'place') {
      readRadius(query, args);
    } else {
      // With no key to find the member in, Redis never looks at the radius.
      args.take(2);
      query.byRadius = 0;
    }

    let target: { destination: string; storeDist: boolean } | undefined;
    while (args.remaining > 0) {
      const storeDist = canStore && args.accept('STOREDIST', 1);
      if (storeDist || (canStore && args.accept('STORE', 1))) {
        target = { destination: args.next(), storeDist };
      } else {
        readOption(query, args);
      }
    }
    if (!target) return searchReply(db, key, query);
    refuseDetails(query, 'STORE option in GEORADIUS');
    query.storeDist = target.storeDist;
    return storeSearch(storeOf(db), target.destination, key, query, 'georadiusstore');
  };
}

/** Reads one of the options that every search takes. */
function readOption(query: Query, args: Arguments): void {
  const word = args.keyword();
  if (word === 'WITHDIST') query.withDist = true;
  else if (word === 'WITHHASH') query.withHash = true;
  else if (word === 'WITHCOORD') query.withCoord = true;
  else if (word === 'ANY') query.any = true;
  else if (word === 'ASC') query.order = 'asc';
  else if (word === 'DESC') query.order = 'desc';
  else if (word === 'COUNT') query.count = checkCount(integer(args.next()));
  else fail(SYNTAX);
}

function readMember(set: SortedSet | undefined, args: Arguments): string {
  const member = args.next();
  return set && set.score(member) === undefined ? fail(UNKNOWN_MEMBER) : member;
}

function readPlace(args: Arguments): Coordinates {
  return checkPlace({ longitude: floatOrNaN(args.next()), latitude: floatOrNaN(args.next()) });
}

function readRadius(query: Query, args: Arguments): void {
  query.byRadius = checkRadius(floatOrNaN(args.next()));
  query.unit = toUnit(args.next());
}

function toUnit(text: string): GeoUnit {
  const unit = isAscii(text) ? upToNul(text).toLowerCase() : text;
  metresIn(unit);
  return unit as GeoUnit;
}

function refuseDetails({ withDist, withHash, withCoord }: Query, subject: string): void {
  if (withDist || withHash || withCoord) {
    fail(`ERR ${subject} is not compatible with WITHDIST, WITHHASH and WITHCOORD options`);
  }
}

function searchReply(db: ExactDatabase, key: string, query: Query): Reply {
  return db.geosearch(key, query as GeoQuery & GeoDetails).map((result) => {
    if (typeof result === 'string') return result;
    const reply: Reply[] = [result.member];
    if (result.distance !== undefined) reply.push(result.distance.toFixed(4));
    if (result.hash !== undefined) reply.push(result.hash);
    if (result.coordinates) reply.push(placeReply(result.coordinates));
    return reply;
  });
}

function placeReply(place: Coordinates | null): Reply {
  return place ? [double(place.longitude), double(place.latitude)] : NULL_ARRAY;
}
