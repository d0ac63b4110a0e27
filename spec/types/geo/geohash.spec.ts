import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { box, circle, cover, distanceBetween, mayHold } from '../../../lib/types/geo/geo-area.js';
import {
  decodePlace,
  encodePlace,
  LATITUDE_LIMIT,
  toGeohash,
} from '../../../lib/types/geo/geohash.js';

const fraction = fc.integer({ min: -1e6, max: 1e6 }).map((n) => n / 1e6);
const within = (limit: number) =>
  fc.oneof(
    fraction.map((share) => share * limit),
    fraction.map((share) => Math.sign(share) * (limit - share ** 4)),
    fc.constantFrom(-limit, 0, limit),
  );
const place = fc.record({ longitude: within(180), latitude: within(LATITUDE_LIMIT) });

describe('geohash', () => {
  // Each row is what Redis 8.0 answers to ZSCORE, GEOPOS and GEOHASH.
  it.each([
    [13.361389, 38.115556, 3479099956230698, 13.361389338970184, 38.1155563954963, 'sqc8b49rny0'],
    [0, 0, 3377699720527872, 2.682209014892578e-6, 1.2673605796694755e-6, 's0000000000'],
    [-180, -85.05112878, 0, -179.99999731779099, -85.05112751263943, '00bh0hbj200'],
    [180, 85.05112878, 13510798882111488, 180, 85.05112878, 'bp05b5048p0'],
  ])('encodes %d, %d as Redis does', (longitude, latitude, score, east, north, hash) => {
    expect(encodePlace({ longitude, latitude })).toBe(score);
    expect(decodePlace(score)).toEqual({ longitude: east, latitude: north });
    expect(toGeohash(decodePlace(score))).toBe(hash);
  });

  it('keeps a place to within a metre', () => {
    fc.assert(
      fc.property(place, (given) => distanceBetween(given, decodePlace(encodePlace(given))) < 1),
    );
  });

  it('puts scores that are no places at the edge of the map', () => {
    expect(decodePlace(-Infinity)).toEqual(decodePlace(0));
    expect(decodePlace(Infinity)).toEqual({ longitude: 180, latitude: LATITUDE_LIMIT });
  });
});

describe('cover', () => {
  it('holds a place that is only just inside an area, anywhere on the map', () => {
    const nearness = fc.constantFrom(1e-5, 1e-3, 0.1, 10, 360);
    const budget = fc.constantFrom(1, 4, 16);
    fc.assert(
      fc.property(place, fraction, fraction, nearness, budget, (centre, east, north, by, cells) => {
        const score = encodePlace({
          longitude: ((centre.longitude + east * by + 540) % 360) - 180,
          latitude: Math.max(Math.min(centre.latitude + north * by, LATITUDE_LIMIT), -85),
        });
        const target = decodePlace(score);
        const width = distanceBetween({ ...centre, latitude: target.latitude }, target);
        const height = distanceBetween({ ...centre, longitude: target.longitude }, target);
        const areas = [
          circle(centre, distanceBetween(centre, target)),
          box(centre, 2 * width, 2.000_001 * height),
        ];
        return areas.every(
          (area) =>
            mayHold(area, target) &&
            area.distanceTo(target) !== undefined &&
            cover(area, cells).filter(({ min, end }) => score >= min && score < end).length === 1,
        );
      }),
      { numRuns: 10_000 },
    );
  });

  it('is a speck of the map for a small area, even on the date line near a pole', () => {
    fc.assert(
      fc.property(place, (centre) => {
        const ranges = cover(circle(centre, 1000), 16);
        expect(ranges.length).toBeLessThanOrEqual(16);
        expect(ranges.reduce((sum, { min, end }) => sum + end - min, 0) / 2 ** 52).toBeLessThan(
          2e-6,
        );
      }),
    );
  });
});
