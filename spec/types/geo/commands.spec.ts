import fc from 'fast-check';
import { beforeEach, describe, expect, it, vi } from 'vitest';
import { createRandom } from '../../../lib/core/random.js';
import { type Coordinates, Database } from '../../../lib/database/index.js';
import { SortedSet } from '../../../lib/types/sorted-set/sorted-set.js';
import { recordKeyEvents } from '../../support/key-events.js';

const RADIUS = 6372797.560856;
const radians = (degrees: number) => (degrees * Math.PI) / 180;

/** The distance by way of the chord between two points in space, which shares no code with ours. */
function naiveDistance(...places: [Coordinates, Coordinates]): number {
  const [a, b] = places.map(({ longitude, latitude }) => {
    const [east, north] = [radians(longitude), radians(latitude)];
    return [Math.cos(north) * Math.cos(east), Math.cos(north) * Math.sin(east), Math.sin(north)];
  });
  return 2 * RADIUS * Math.asin(Math.hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]) / 2);
}

const fromLonLat = { longitude: 15, latitude: 37 };

let db: Database;
beforeEach(() => {
  db = new Database();
  db.geoadd('sicily', 13.361389, 38.115556, 'Palermo');
  db.geoadd('sicily', [{ longitude: 15.087269, latitude: 37.502669, member: 'Catania' }]);
});

describe('places', () => {
  it('have the positions, hashes and distances that Redis gives', () => {
    expect(db.geopos('sicily', 'Palermo', 'Rome')).toEqual([
      { longitude: 13.361389338970184, latitude: 38.1155563954963 },
      null,
    ]);
    expect(db.geohash('sicily', 'Palermo', 'Rome')).toEqual(['sqc8b49rny0', null]);
    expect(db.geodist('sicily', 'Palermo', 'Catania')).toBe(166274.1516);
    expect(db.geodist('sicily', 'Palermo', 'Catania', 'km')).toBe(166.2742);
    expect(db.geodist('sicily', 'Palermo', 'Rome')).toBeNull();
  });

  it('are added on conditions', () => {
    expect(db.geoadd('sicily', 1, 1, 'Palermo', { nx: true, ch: true })).toBe(0);
    expect(db.geoadd('sicily', 1, 1, 'Rome', { xx: true })).toBe(0);
    expect(db.geoadd('sicily', 1, 1, 'Palermo', { xx: true, ch: true })).toBe(1);
  });

  it.each<[RegExp, () => unknown]>([
    [
      /pair 181.000000,0.000000/,
      () =>
        db.geoadd(
          'sicily',
          [0, 181].map((longitude) => ({ longitude, latitude: 0, member: 'x' })),
        ),
    ],
    [/not a valid float/, () => db.geoadd('sicily', NaN, 0, 'x')],
    [/unsupported unit/, () => db.geodist('sicily', 'a', 'b', 'constructor' as never)],
    [/one of FROMMEMBER/, () => db.geosearch('sicily', { byRadius: 1 } as never)],
    [/one of BYRADIUS/, () => db.geosearch('sicily', { fromLonLat } as never)],
    [/radius cannot be negative/, () => db.geosearch('sicily', { fromLonLat, byRadius: -1 })],
    [/numeric height/, () => db.geosearch('sicily', { fromLonLat, byBox: { width: 1 } as never })],
    [/requires COUNT/, () => db.geosearch('sicily', { fromLonLat, byRadius: 1, any: true })],
    [
      /could not decode/,
      () => db.geosearchstore('sicily', 'sicily', { fromMember: 'x', byRadius: 1 }),
    ],
  ])('are unchanged by a call that fails with %s', (message, call) => {
    expect(call).toThrow(message);
    expect(db.zcard('sicily')).toBe(2);
  });
});

describe('geosearch', () => {
  const query = { fromLonLat, byRadius: 200, unit: 'km' } as const;

  it('sorts, limits and adds details', () => {
    expect(db.geosearch('sicily', { ...query, order: 'desc' })).toEqual(['Palermo', 'Catania']);
    expect(db.geosearch('sicily', { ...query, count: 1, any: true })).toHaveLength(1);
    expect(
      db.geosearch('sicily', {
        ...query,
        count: 1,
        withDist: true,
        withHash: true,
        withCoord: true,
      }),
    ).toEqual([
      {
        member: 'Catania',
        distance: 56.4413,
        hash: 3479447370796909,
        coordinates: { longitude: 15.087267458438873, latitude: 37.50266842333162 },
      },
    ]);
    expect(db.geosearch('sicily', { fromMember: 'Palermo', byRadius: 0 })).toEqual(['Palermo']);
    expect(db.geosearch('none', query)).toEqual([]);
  });

  it('stores places or distances', () => {
    const takeEvents = recordKeyEvents(db);
    expect(db.geosearchstore('near', 'sicily', query)).toBe(2);
    expect(db.geohash('near', 'Palermo')).toEqual(['sqc8b49rny0']);
    db.geosearchstore('near', 'sicily', { ...query, storeDist: true });
    expect(db.zscore('near', 'Catania')).toBeCloseTo(56.4413, 4);
    db.geosearchstore('near', 'sicily', { ...query, byRadius: 1 });
    expect(takeEvents()).toEqual(['geosearchstore near', 'geosearchstore near', 'del near']);
  });

  /** Places crowd towards the date line and the poles, and some lie on the very edge. */
  function scatter(count: number): Coordinates[] {
    const random = createRandom(1);
    const within = (limit: number) =>
      (random() < 0.5 ? -limit : limit) * (random() < 0.02 ? 1 : 1 - random() ** 4);
    for (let i = 0; i < count; i++) db.geoadd('world', within(180), within(85.05112878), i);
    return db.geopos('world', [...Array(count).keys()]) as Coordinates[];
  }

  it('finds what testing every place finds', () => {
    const places = scatter(1000);
    const length = fc.integer({ min: 200, max: 770 }).map((power) => 10 ** (power / 100));
    fc.assert(
      fc.property(fc.nat(999), length, length, (fromMember, width, height) => {
        const centre = places[fromMember];
        const where = (test: (place: Coordinates) => boolean) =>
          places.flatMap((place, i) => (test(place) ? [String(i)] : [])).sort();
        expect(db.geosearch('world', { fromMember, byRadius: width }).sort()).toEqual(
          where((place) => naiveDistance(centre, place) <= width),
        );
        expect(db.geosearch('world', { fromMember, byBox: { width, height } }).sort()).toEqual(
          where(
            (place) =>
              RADIUS * radians(Math.abs(place.latitude - centre.latitude)) <= height / 2 &&
              naiveDistance({ ...centre, latitude: place.latitude }, place) <= width / 2,
          ),
        );
      }),
      { numRuns: 120, unbiased: true },
    );
  });

  it('reads only the members nearby', () => {
    for (let i = 0; i < 10_000; i++) db.geoadd('grid', (i % 100) / 10, i / 1000, i);
    const select = vi.spyOn(SortedSet.prototype, 'select');
    const found = db.geosearch('grid', { fromMember: 5050, byRadius: 30, unit: 'km' });
    const read = select.mock.calls.reduce(
      (sum, [min, end]) => sum + db.zcount('grid', min, `(${end}`),
      0,
    );
    select.mockRestore();
    expect(found.length).toBeGreaterThan(15);
    expect(read).toBeGreaterThanOrEqual(found.length);
    expect(read).toBeLessThan(8 * found.length);
  });
});
