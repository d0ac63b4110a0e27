// Places as sorted-set scores. The map is a grid of 2^26 columns by 2^26 rows, and a place's score
// interleaves the bits of its column and row. So the scores that share their top 2n bits make one
// cell of a grid 2^n across, and any such cell is one range of the sorted set.
//
// As in Redis, the map's very east and north edges fall in one more column and row, numbered 2^26.

/** A place on Earth, in degrees. */
export interface Coordinates {
  /** From -180 to 180. */
  longitude: number;
  /** From -85.05112878 to 85.05112878, the limits of the Web Mercator map. */
  latitude: number;
}

export const LONGITUDE_LIMIT = 180;
export const LATITUDE_LIMIT = 85.05112878;

/** The bits of a column or row. */
export const GRID_BITS = 26;

const GRID_SIZE = 1 << GRID_BITS;
const BASE32 = '0123456789bcdefghjkmnpqrstuvwxyz';

/** Whether a place has a score. */
export function isOnMap({ longitude, latitude }: Coordinates): boolean {
  return Math.abs(longitude) <= LONGITUDE_LIMIT && Math.abs(latitude) <= LATITUDE_LIMIT;
}

/** The column or row of a coordinate that runs from `-limit` to `limit`. */
export function toGrid(degrees: number, limit: number): number {
  return Math.floor(((degrees + limit) / (2 * limit)) * GRID_SIZE);
}

/** The score of the square at a column and row. */
export function interleave(column: number, row: number): number {
  const high = 2 * spread(column >>> 16) + spread(row >>> 16);
  return high * 2 ** 32 + 2 * spread(column & 0xffff) + spread(row & 0xffff);
}

/** The score of a place that is on the map. */
export function encodePlace({ longitude, latitude }: Coordinates): number {
  return interleave(toGrid(longitude, LONGITUDE_LIMIT), toGrid(latitude, LATITUDE_LIMIT));
}

/** The centre of a score's square. Any score has one: those out of range are at the map's edge. */
export function decodePlace(score: number): Coordinates {
  const bits = Math.min(Math.max(score, 0), 2 ** 64 - 2 ** 11);
  const high = (bits / 2 ** 32) >>> 0;
  const low = bits >>> 0;
  return {
    longitude: fromGrid(gather(high >>> 1) * 0x10000 + gather(low >>> 1), LONGITUDE_LIMIT),
    latitude: fromGrid(gather(high) * 0x10000 + gather(low), LATITUDE_LIMIT),
  };
}

/** A standard geohash, whose latitudes reach the poles. Redis pads its ten characters with a 0. */
export function toGeohash({ longitude, latitude }: Coordinates): string {
  const bits = interleave(toGrid(longitude, LONGITUDE_LIMIT), toGrid(latitude, 90));
  let hash = '';
  for (let shift = 47; shift > 0; shift -= 5) hash += BASE32[Math.floor(bits / 2 ** shift) % 32];
  return `${hash}0`;
}

function fromGrid(index: number, limit: number): number {
  const near = (index / GRID_SIZE - 0.5) * 2 * limit;
  const far = ((index + 1) / GRID_SIZE - 0.5) * 2 * limit;
  return Math.min((near + far) / 2, limit);
}

/** Moves 16 bits to the even places of 32. */
function spread(bits: number): number {
  bits = (bits | (bits << 8)) & 0x00ff00ff;
  bits = (bits | (bits << 4)) & 0x0f0f0f0f;
  bits = (bits | (bits << 2)) & 0x33333333;
  return (bits | (bits << 1)) & 0x55555555;
}

/** The inverse of `spread`. It ignores the odd places. */
function gather(bits: number): number {
  bits &= 0x55555555;
  bits = (bits | (bits >>> 1)) & 0x33333333;
  bits = (bits | (bits >>> 2)) & 0x0f0f0f0f;
  bits = (bits | (bits >>> 4)) & 0x00ff00ff;
  return (bits | (bits >>> 8)) & 0xffff;
}
