import {
  between,
  command,
  exactly,
  flags,
  keyOf,
  mostly,
  notFloat,
  notInteger,
  optional,
  pick,
  repeat,
  sequence,
  text,
} from '../arbitraries.js';
import { type Comparison, leafwise } from '../comparisons.js';
import { geoCorners } from '../corners/geo.js';
import type { Family } from '../family.js';

const key = keyOf('geo');
const near = (degrees: number, reach: number) =>
  between(-1e6, 1e6).map((n) => (degrees + (n / 1e6) * reach).toFixed(6));

// A town, an island, both sides of the date line and the far north.
const place = mostly(
  pick(
    [near(2.35, 0.01), near(48.85, 0.01)],
    [near(14, 2), near(38, 1)],
    [near(14, 2), near(38, 1)],
    [pick(near(179.5, 0.499), near(-179.5, 0.499)), near(-16, 1)],
    [near(20, 5), near(78, 1)],
  ),
  [near(0, 179), near(0, 70)],
  pick([181, 0], [0, '85.06'], ['-inf', '1e30'], [notFloat, 0], [200, notFloat]),
);
const member = mostly(
  text,
  between(0, 40).map((n) => `m${n}`),
);
const unit = mostly(pick('km', 'km', 'KM', 'm', 'mi', 'ft'), 'yd', '');
const length = mostly(pick(between(1, 400), between(1, 900), '0.75'), -1, notFloat);

const centre = pick(['FROMMEMBER', member], ['FROMLONLAT', place], ['FROMLONLAT', place]);
const area = pick(['BYRADIUS', length, unit], ['BYBOX', length, length, unit]);
const query = mostly(
  [centre, area],
  [area, centre],
  [centre, centre, area],
  [centre, area, area],
  centre,
  area,
);
const order = flags('ASC', 'DESC', ['COUNT', mostly(between(1, 4), 0, -1, notInteger)]);
const details = flags('WITHDIST', 'WITHHASH', 'WITHCOORD');
const any = mostly([], 'ANY');
const rarely = (...parts: string[]) => mostly([], ...parts);
const circle = pick(
  ['GEORADIUS', key, place, length, unit],
  ['GEORADIUSBYMEMBER', key, member, length, unit],
);
const add = command('GEOADD', key, repeat([place, member], 1, 5));

/** We give the coordinates of Redis on Arm. Elsewhere Redis rounds their last digits otherwise. */
const places = leafwise((a, b) => process.arch !== 'arm64' && Math.abs(+a - +b) < 1e-12);

/** The last digits of a stored distance depend on the processor and its maths library. */
const distances: Comparison = (ours, real, argv) =>
  leafwise((a, b) => argv[1] === 'geo-distances' && Math.abs(+a - +b) < 1e-6)(ours, real);

/** Stores distances, compares them within a tolerance, and hides them from the final state. */
const storingDistances = (...parts: Parameters<typeof exactly>) =>
  sequence(
    exactly(...parts),
    exactly('ZREVRANGE', 'geo-distances', 0, -1, 'WITHSCORES'),
    exactly('DEL', 'geo-distances'),
  );

export const family: Family = {
  setup: [
    [
      'GEOADD',
      'geo1',
      ...Array.from({ length: 150 }, (_, n) => [
        12 + ((n * n) % 397) / 99,
        37 + n / 71,
        `m${n}`,
      ]).flat(),
    ],
    ['GEOADD', 'geo-edges', 180, 85.05112878, 'a', -180, -85.05112878, 'b', 0, 0, 'c', 180, 0, 'd'],
    ['ZADD', 'geo-edges', 1.5, 'e', '1e16', 'ab', '4503599627370496', 'B'],
  ],
  steps: [
    add,
    add,
    add,
    command('GEOADD', key, flags('NX', 'XX', 'CH'), repeat([place, member], 1, 2)),
    command(pick('GEOPOS', 'GEOHASH'), pick(key, 'geo-edges'), repeat(member, 0, 4)),
    command('GEODIST', pick(key, key, 'geo-edges'), member, member, optional(unit)),
    command('GEOSEARCH', key, query, order, any, details, rarely('STOREDIST')),
    command('GEOSEARCH', key, query, order, details),
    command('GEOSEARCHSTORE', pick('geo2', 'geo3'), key, query, order, rarely('WITHDIST')),
    command(circle, order, any, details),
    command(circle, order, 'STORE', pick('geo2', 'geo3'), rarely('WITHHASH')),
    command(
      'GEORADIUS_RO',
      key,
      place,
      length,
      unit,
      order,
      details,
      mostly([], ['STORE', 'geo2']),
    ),
    command('GEORADIUSBYMEMBER_RO', key, member, length, unit, order, any, details),
    storingDistances('GEOSEARCHSTORE', 'geo-distances', key, query, order, 'STOREDIST'),
    storingDistances(circle, optional('STORE', 'geo3'), 'STOREDIST', 'geo-distances'),
  ],
  comparisons: {
    geopos: places,
    geosearch: places,
    georadius: places,
    georadius_ro: places,
    georadiusbymember: places,
    georadiusbymember_ro: places,
    zrevrange: distances,
  },
  regressions: {
    ...geoCorners,
    'a coordinate is not always printed in the fewest digits': [
      ['GEOADD', 'g', 15.608136, 38.735848, 'a'],
      ['GEOPOS', 'g', 'a'],
    ],
    'an error repeats the name of the command as it was typed': [
      ['GeoSearch', 'g', 'BYRADIUS', 1, 'km', 'ASC', 'ASC'],
    ],
  },
};
