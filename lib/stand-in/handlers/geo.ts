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
} from '../../types/geo/search.js';
import type { GeoaddOptions, GeoDetails, GeoMember } from '../../types/geo/commands.js';
import { fail, SYNTAX } from '../../engine/errors.js';
import { ofKind } from '../../engine/stored.js';
import { isAscii, upToNul } from '../../encoding/bytes.js';
import type { Coordinates } from '../../types/geo/geohash.js';
import { SortedSet } from '../../types/sorted-set/sorted-set.js';
import { Arguments, integer } from '../arguments.js';
import type { ExactDatabase, Handler, Handlers } from '../handler.js';
import { double, NULL_ARRAY, type Reply } from '../reply.js';
import type { Session } from '../session.js';
import { floatOrNaN, leadingFlags } from './sorted-set.js';
import { parseAfter } from './stream.js';

type Query = GeoQueryOptions & GeoDetails & { storeDist?: boolean; destination?: string };
type Centre = 'place' | 'member';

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
    const query = parseQuery(session, args[0], (set) =>
      searchQuery(set, new Arguments(args, 1), false),
    );
    return searchReply(db, args[0], query);
  },

  geosearchstore(db, args, session) {
    const query = parseQuery(session, args[1], (set) =>
      searchQuery(set, new Arguments(args, 2), true),
    );
    return db.geosearchstore(args[0], args[1], query as GeoQuery);
  },

  georadius: /* @__PURE__ */ radiusHandler('place', true),
  georadius_ro: /* @__PURE__ */ radiusHandler('place', false),
  georadiusbymember: /* @__PURE__ */ radiusHandler('member', true),
  georadiusbymember_ro: /* @__PURE__ */ radiusHandler('member', false),
};

/** Redis reads the key before any argument, and checks a member as soon as it comes to one. */
function parseQuery(
  { store, commandAsTyped }: Session,
  key: string,
  parse: (set: SortedSet | undefined) => Query,
): Query {
  return parseAfter(
    () => store.read(key, SortedSet),
    () => {
      const query = parse(ofKind(store.peek(key), SortedSet));
      checkComplete(query, commandAsTyped);
      return query;
    },
  );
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
  if (stores) refuseDetails(query, 'GEOSEARCHSTORE');
  return query;
}

/** The older searches, which take their centre and radius by position. */
function radiusHandler(centre: Centre, canStore: boolean): Handler {
  return (db, args, session) => {
    const [key] = args;
    const query = parseQuery(session, key, (set) =>
      radiusQuery(set, new Arguments(args, 1), centre, canStore),
    );
    if (query.destination === undefined) return searchReply(db, key, query);
    return storeSearch(session.store, query.destination, key, query, 'georadiusstore');
  };
}

function radiusQuery(
  set: SortedSet | undefined,
  args: Arguments,
  centre: Centre,
  canStore: boolean,
): Query {
  const query: Query =
    centre === 'place' ? { fromLonLat: readPlace(args) } : { fromMember: readMember(set, args) };
  if (set || centre === 'place') {
    readRadius(query, args);
  } else {
    // With no key to find the member in, Redis never looks at the radius.
    args.take(2);
    query.byRadius = 0;
  }
  while (args.remaining > 0) {
    const storeDist = canStore && args.accept('STOREDIST', 1);
    if (storeDist || (canStore && args.accept('STORE', 1))) {
      query.destination = args.next();
      query.storeDist = storeDist;
    } else {
      readOption(query, args);
    }
  }
  if (query.destination !== undefined) refuseDetails(query, 'STORE option in GEORADIUS');
  return query;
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
