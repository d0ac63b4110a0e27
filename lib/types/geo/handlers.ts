import { isAscii, upToNul } from '../../encoding/bytes.js';
import { fail, SYNTAX } from '../../engine/errors.js';
import {
  Arguments,
  floatOrNaN,
  integer,
  keyword,
  leadingFlags,
  optionOf,
} from '../../protocol/arguments.js';
import { LINEAR, REWORKED, sum, type Cost } from '../../protocol/costs.js';
import {
  command,
  group,
  type Caller,
  type Exact,
  type Handler,
} from '../../protocol/descriptor.js';
import { OVERWRITES, READS, UPDATES, type KeyFinder, type KeySpec } from '../../protocol/keys.js';
import { double, NULL_ARRAY, type Reply } from '../../protocol/reply.js';
import { REDIS_7_0, since, type Version } from '../../protocol/versions.js';
import type { KeyCommands } from '../key/commands.js';
import type { SortedSetCommands } from '../sorted-set/commands/members.js';
import type { GeoaddOptions, GeoCommands, GeoDetails, GeoMember } from './commands.js';
import type { Coordinates } from './geohash.js';
import {
  checkBox,
  checkComplete,
  checkCount,
  checkPlace,
  checkRadius,
  FEW_CORNERS,
  type GeoQuery,
  type GeoQueryOptions,
} from './search.js';
import { type GeoUnit, metresIn } from './units.js';

type Db = GeoCommands<Exact> & SortedSetCommands<Exact> & KeyCommands<Exact>;

type Query = GeoQueryOptions & GeoDetails & { storeDist?: boolean; destination?: string };
type Centre = 'place' | 'member';

/** Reads a search of `key` from the arguments that follow it. */
type QueryReader = (db: Db, key: string, args: Arguments, version: Version) => Query;

const POLYGONS = since('valkey@9.0');

const ADD_FLAGS = ['NX', 'XX', 'CH'];

/** A search of a circle, with no COUNT, returns much of what it looks at. A thin box need not. */
const SEARCHES: Cost = {
  estimate(sizes, args) {
    const steps = sum(sizes) / (4 * REWORKED);
    // Each member is tested against every edge of a polygon.
    if (optionOf(args, 'BYPOLYGON')) return steps * (1 + args.length / REWORKED);
    return optionOf(args, 'COUNT') || optionOf(args, 'BYBOX') ? steps : 0;
  },
};
const SEARCHES_AND_STORES: Cost = { ...SEARCHES, amplifies: true, stepsPerCount: 10 };

export const geoHandlers = group<Db>('geo', ['geo'], {
  geoadd: command(-5, 'write', UPDATES, LINEAR, (db, args) => {
    const [options, rest] = leadingFlags<GeoaddOptions>(args, ADD_FLAGS);
    if (rest === args.length || (args.length - rest) % 3 !== 0) fail(SYNTAX);
    const members: GeoMember[] = [];
    for (let at = rest; at < args.length; at += 3) {
      const longitude = floatOrNaN(args[at]);
      members.push({ longitude, latitude: floatOrNaN(args[at + 1]), member: args[at + 2] });
    }
    return db.geoadd(args[0], members, options);
  }),

  geopos: command(-2, 'readonly', READS, LINEAR, (db, args) =>
    db.geopos(args[0], args.slice(1)).map(placeReply),
  ),
  geohash: command(-2, 'readonly', READS, LINEAR, (db, args) => db.geohash(args[0], args.slice(1))),

  geodist: command(
    -4,
    'readonly',
    READS,
    LINEAR,
    (db, [key, from, to, unit = 'm', extra], { version }) => {
      if (extra !== undefined) fail(SYNTAX);
      return db.geodist(key, from, to, toUnit(unit, version))?.toFixed(4) ?? null;
    },
  ),

  geosearch: command(-7, 'readonly', READS, SEARCHES, (db, args, caller) =>
    searchReply(db, args[0], parseQuery(db, args, 0, caller, searchQuery(false))),
  ),
  geosearchstore: command(
    -8,
    'write',
    [OVERWRITES, READS.at(2)],
    SEARCHES_AND_STORES,
    (db, args, caller) => {
      const query = parseQuery(db, args, 1, caller, searchQuery(true));
      return db.geosearchstore(args[0], args[1], query as GeoQuery);
    },
  ),

  georadius: command(
    -6,
    'write denyoom',
    radiusKeys(6),
    SEARCHES_AND_STORES,
    radiusHandler('place', true),
  ),
  georadius_ro: command(-6, 'readonly', READS, SEARCHES, radiusHandler('place', false)),
  georadiusbymember: command(
    -5,
    'write denyoom',
    radiusKeys(5),
    SEARCHES_AND_STORES,
    radiusHandler('member', true),
  ),
  georadiusbymember_ro: command(-5, 'readonly', READS, SEARCHES, radiusHandler('member', false)),
});

/** Redis reads the key before any argument, and checks a member as soon as it comes to one. */
function parseQuery(
  db: Db,
  args: string[],
  keyAt: number,
  caller: Caller,
  read: QueryReader,
): Query {
  const key = args[keyAt];
  const readWhole = (rest: Arguments): Query => {
    const query = read(db, key, rest, caller.version);
    checkComplete(query, caller.commandAsTyped);
    return query;
  };
  return new Arguments(args, keyAt + 1).parse(readWhole, () => db.zcard(key));
}

function searchQuery(stores: boolean): QueryReader {
  return (db, key, args, version) => {
    const query: Query = {};
    while (args.remaining > 0) {
      if (query.fromLonLat === undefined && args.accept('FROMMEMBER', 1)) {
        query.fromMember = readMember(db, key, args);
      } else if (query.fromMember === undefined && args.accept('FROMLONLAT', 2)) {
        query.fromLonLat = readPlace(args);
      } else if (query.byBox === undefined && args.accept('BYRADIUS', 2)) {
        readRadius(query, args, version);
      } else if (query.byRadius === undefined && args.accept('BYBOX', 3)) {
        query.byBox = checkBox(floatOrNaN(args.next()), floatOrNaN(args.next()));
        query.unit = toUnit(args.next(), version);
      } else if (version.has(POLYGONS) && args.accept('BYPOLYGON', 1)) {
        const count = integer(args.next(), 'ERR invalid number of vertices');
        if (count < 3 || 2 * count > args.remaining) fail(FEW_CORNERS);
        query.byPolygon = Array.from({ length: count }, () => readPlace(args));
      } else if (stores && args.accept('STOREDIST')) {
        query.storeDist = true;
      } else {
        readOption(query, args);
      }
    }
    if (stores) refuseDetails(query, 'GEOSEARCHSTORE');
    return query;
  };
}

/** The older searches, which take their centre and radius by position. */
function radiusHandler(centre: Centre, canStore: boolean): Handler<Db> {
  return (db, args, caller) => {
    const [key] = args;
    const query = parseQuery(db, args, 0, caller, radiusQuery(centre, canStore));
    if (query.destination === undefined) return searchReply(db, key, query);
    const { destination, ...search } = query;
    return db.georadiusstore(destination, key, search as GeoQuery);
  };
}

function radiusQuery(centre: Centre, canStore: boolean): QueryReader {
  return (db, key, args, version) => {
    const query: Query =
      centre === 'place'
        ? { fromLonLat: readPlace(args) }
        : { fromMember: readMember(db, key, args) };
    if (centre === 'place' || db.peek(key)) {
      readRadius(query, args, version);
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

function readMember(db: Db, key: string, args: Arguments): string {
  const member = args.next();
  db.checkCentre(key, member);
  return member;
}

function readPlace(args: Arguments): Coordinates {
  return checkPlace({ longitude: floatOrNaN(args.next()), latitude: floatOrNaN(args.next()) });
}

function readRadius(query: Query, args: Arguments, version: Version): void {
  query.byRadius = checkRadius(floatOrNaN(args.next()));
  query.unit = toUnit(args.next(), version);
}

/** Redis 6.2 takes a unit only in lower case. */
function toUnit(text: string, version: Version): GeoUnit {
  const unit = isAscii(text) && version.has(REDIS_7_0) ? upToNul(text).toLowerCase() : text;
  metresIn(unit);
  return unit as GeoUnit;
}

function refuseDetails({ withDist, withHash, withCoord }: Query, subject: string): void {
  if (withDist || withHash || withCoord) {
    fail(`ERR ${subject} is not compatible with WITHDIST, WITHHASH and WITHCOORD options`);
  }
}

function searchReply(db: Db, key: string, query: Query): Reply {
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

/** The keys of a search that may have a STORE or STOREDIST from `start` on. The last one counts. */
function radiusKeys(start: number): KeySpec[] {
  const destination: KeyFinder = (args) => {
    const at = args.slice(0, -1).findLastIndex((word) => /^STORE(?:DIST)?$/.test(keyword(word)));
    return at + 1 < start ? [] : [args[at + 1]];
  };
  return [
    READS,
    OVERWRITES.after('STORE', start, 'one', destination),
    OVERWRITES.after('STOREDIST', start, 'one', () => []),
  ];
}
