// Areas on a spherical Earth, and the ranges of scores that cover them.
//
// An area is first bounded by latitude and longitude, exactly: towards a pole the same metres span
// more longitude, up to all of it. A bound that crosses the date line becomes two runs of columns.
// The grid is then coarsened until a few cells cover the bound, and each cell is a range of scores.
//
// The order of the cells shows in a search that is not sorted, and decides what ANY finds. Redis
// reports a block of the grid around the centre and then the eight beside it, so cells are put in
// the order of the blocks that they lie in.

import {
  type Coordinates,
  GRID_BITS,
  interleave,
  LATITUDE_LIMIT,
  LONGITUDE_LIMIT,
  toGrid,
} from './geohash.js';

/** In metres. It is the figure that Redis uses. */
const EARTH_RADIUS = 6372797.560856;

/** One degree, in radians. */
const DEGREE = 0.017453292519943295;

/** Widens every bound, in degrees, by more than rounding can have narrowed it. */
const MARGIN = 1e-5;

/** Half the width of the Web Mercator map, in metres. */
const HALF_MAP = 20037726.37;

/** The turn of each of the nine blocks, from south-west to north-east, a row at a time. */
const TURNS = [8, 2, 7, 4, 0, 3, 6, 1, 5];

/** A region around a centre. */
export interface Area {
  readonly centre: Coordinates;
  /** How far it extends north and south of the centre, in degrees. */
  readonly latitudeReach: number;
  /** How far it extends east and west, in degrees, at its widest. */
  readonly longitudeReach: number;
  /** Its blocks are 2 to this power squares across. */
  readonly blockShift: number;
  /** The metres from the centre to `place`, or `undefined` if that lies outside. */
  distanceTo(place: Coordinates): number | undefined;
}

/** From `first` to `last`, inclusive. */
type Run = [first: number, last: number];

/** The scores from `min` up to but excluding `end`. */
export interface ScoreRange {
  readonly min: number;
  end: number;
}

interface Cell extends ScoreRange {
  readonly turn: number;
}

/** The great-circle distance in metres, by the haversine formula. */
export function distanceBetween(a: Coordinates, b: Coordinates): number {
  const north = Math.sin(((b.latitude - a.latitude) * DEGREE) / 2);
  const east = Math.sin(((b.longitude - a.longitude) * DEGREE) / 2);
  const narrowing = Math.cos(a.latitude * DEGREE) * Math.cos(b.latitude * DEGREE);
  return (
    2 * EARTH_RADIUS * Math.asin(Math.sqrt(Math.min(north * north + narrowing * east * east, 1)))
  );
}

/** The places within `radius` metres of `centre`. */
export function circle(centre: Coordinates, radius: number): Area {
  const angle = radius / EARTH_RADIUS;
  return {
    centre,
    latitudeReach: angle / DEGREE,
    longitudeReach: widening(angle, centre.latitude) ?? LONGITUDE_LIMIT,
    blockShift: sizeBlocks(centre, radius, radius, radius),
    distanceTo(place) {
      const distance = distanceBetween(centre, place);
      return distance <= radius ? distance : undefined;
    },
  };
}

/** A box in metres. As in Redis, a place's offset east or west is measured at its own latitude. */
export function box(centre: Coordinates, width: number, height: number): Area {
  const latitudeReach = height / 2 / EARTH_RADIUS / DEGREE;
  const nearestPole = Math.min(Math.abs(centre.latitude) + latitudeReach, LATITUDE_LIMIT);
  return {
    centre,
    latitudeReach,
    longitudeReach: 2 * (widening(width / 4 / EARTH_RADIUS, nearestPole) ?? LONGITUDE_LIMIT),
    blockShift: sizeBlocks(centre, width / 2, height / 2, Math.hypot(width, height) / 2),
    distanceTo(place) {
      const { latitude } = place;
      const isInside =
        Math.abs(latitude - centre.latitude) <= latitudeReach &&
        distanceBetween({ longitude: centre.longitude, latitude }, place) <= width / 2;
      return isInside ? distanceBetween(centre, place) : undefined;
    },
  };
}

/** The places inside `corners`, which are joined by lines that are straight in degrees. */
export function polygon(corners: readonly Coordinates[]): Area {
  const centre = middleOf(corners);
  const farthest = (measure: (corner: Coordinates) => number): number =>
    corners.reduce((most, corner) => Math.max(most, Math.abs(measure(corner))), 0);
  const latitudeReach = farthest(({ latitude }) => latitude - centre.latitude);
  const longitudeReach = farthest(({ longitude }) => longitude - centre.longitude);
  const north = latitudeReach * DEGREE * EARTH_RADIUS;
  const east = longitudeReach * DEGREE * EARTH_RADIUS * Math.cos(centre.latitude * DEGREE);
  return {
    centre,
    latitudeReach,
    longitudeReach: Math.min(longitudeReach, LONGITUDE_LIMIT),
    blockShift: sizeBlocks(centre, east, north, Math.hypot(east, north)),
    distanceTo: (place) => (encloses(corners, place) ? distanceBetween(centre, place) : undefined),
  };
}

/** The place above the mean of `places` in space. */
function middleOf(places: readonly Coordinates[]): Coordinates {
  let [x, y, z] = [0, 0, 0];
  for (const { longitude, latitude } of places) {
    x += Math.cos(latitude * DEGREE) * Math.cos(longitude * DEGREE);
    y += Math.cos(latitude * DEGREE) * Math.sin(longitude * DEGREE);
    z += Math.sin(latitude * DEGREE);
  }
  return {
    longitude: Math.atan2(y, x) / DEGREE,
    latitude: Math.atan2(z, Math.hypot(x, y)) / DEGREE,
  };
}

/** Whether a line due east from a place crosses an odd number of edges. */
function encloses(corners: readonly Coordinates[], { longitude, latitude }: Coordinates): boolean {
  let isInside = false;
  let from = corners.at(-1)!;
  for (const to of corners) {
    if (from.latitude > latitude !== to.latitude > latitude) {
      const share = (latitude - to.latitude) / (from.latitude - to.latitude);
      if (longitude < to.longitude + share * (from.longitude - to.longitude)) isInside = !isInside;
    }
    from = to;
  }
  return isInside;
}

/** The degrees of longitude that an arc of `angle` radians can span, unless it reaches a pole. */
function widening(angle: number, latitude: number): number | undefined {
  const sine = Math.sin(Math.min(angle, Math.PI / 2)) / Math.cos(latitude * DEGREE);
  return sine < 1 ? Math.asin(sine) / DEGREE : undefined;
}

/**
 * Blocks are one to two radii wide at the equator, and twice that beyond each of two latitudes. They
 * double once more if the nine would cross an edge of the map, or would not hold a box that reaches
 * so many metres `east` and `north`.
 */
function sizeBlocks(
  { longitude, latitude }: Coordinates,
  east: number,
  north: number,
  radius: number,
): number {
  const polar = Math.abs(latitude);
  const bits = Math.ceil(Math.log2(HALF_MAP / radius)) - (polar > 80 ? 3 : polar > 66 ? 2 : 1);
  const shift = GRID_BITS - Math.min(Math.max(bits, 1), GRID_BITS);
  const holds = (degrees: number, reach: number, limit: number): boolean => {
    const middle = toGrid(degrees, limit) >> shift;
    const isInland = middle > 0 && middle + 1 < 1 << (GRID_BITS - shift);
    return (
      isInland &&
      toGrid(degrees - reach, limit) >> shift >= middle - 1 &&
      toGrid(degrees + reach, limit) >> shift <= middle + 1
    );
  };
  const tall = north / EARTH_RADIUS / DEGREE;
  const wide = east / EARTH_RADIUS / DEGREE / Math.cos((polar + tall) * DEGREE);
  const fits = holds(latitude, tall, LATITUDE_LIMIT) && holds(longitude, wide, LONGITUDE_LIMIT);
  return Math.min(fits ? shift : shift + 1, GRID_BITS - 1);
}

/** Whether `place` is within an area's reach in both directions, which is far quicker to tell. */
export function mayHold(
  { centre, latitudeReach, longitudeReach }: Area,
  place: Coordinates,
): boolean {
  const east = Math.abs(place.longitude - centre.longitude);
  return (
    Math.abs(place.latitude - centre.latitude) <= latitudeReach + MARGIN &&
    Math.min(east, 360 - east) <= longitudeReach + MARGIN
  );
}

/**
 * Ranges of scores, in the order to search them, that hold every place in `area`. They are
 * made of about `mostCells` cells at most: more cells fit more closely, and cost more lookups.
 */
export function cover(area: Area, mostCells: number): ScoreRange[] {
  const { centre, longitudeReach, blockShift } = area;
  const rows = toRun(centre.latitude, area.latitudeReach, LATITUDE_LIMIT);
  const columnRuns = [toRun(centre.longitude, longitudeReach, LONGITUDE_LIMIT)];
  if (Math.abs(centre.longitude) + longitudeReach + MARGIN >= LONGITUDE_LIMIT) {
    const wrapped = centre.longitude + (centre.longitude < 0 ? 360 : -360);
    columnRuns.push(toRun(wrapped, longitudeReach, LONGITUDE_LIMIT));
  }

  // A cell is 2^shift squares across. Past 2^53 only even scores exist, so 0 would be too fine.
  let shift = 1;
  for (; shift < blockShift; shift++) {
    let columns = 0;
    for (const run of columnRuns) columns += cellsIn(run, shift);
    if (columns * cellsIn(rows, shift) <= mostCells) break;
  }

  const length = (1 << shift) * (1 << shift);
  const middleColumn = toGrid(centre.longitude, LONGITUDE_LIMIT) >> blockShift;
  const middleRow = toGrid(centre.latitude, LATITUDE_LIMIT) >> blockShift;
  const cells: Cell[] = [];
  for (const [first, last] of columnRuns) {
    for (let column = (first >> shift) << shift; column <= last; column += 1 << shift) {
      const east = sideOf(column, middleColumn, blockShift);
      for (let row = (rows[0] >> shift) << shift; row <= rows[1]; row += 1 << shift) {
        const turn = TURNS[3 * sideOf(row, middleRow, blockShift) + east];
        const min = interleave(column, row);
        insertInOrder(cells, { min, end: min + length, turn });
      }
    }
  }

  const ranges: ScoreRange[] = [];
  for (const cell of cells) {
    const previous = ranges.at(-1);
    // Runs of columns that meet round the back of the globe give the same cell twice.
    if (previous?.end === cell.min || previous?.end === cell.end) previous.end = cell.end;
    else ranges.push(cell);
  }
  return ranges;
}

/** 1 for a column or row in the `middle` block, 2 for one in the next round the map, or else 0. */
function sideOf(index: number, middle: number, blockShift: number): number {
  const ahead = ((index >> blockShift) - middle) & ((1 << (GRID_BITS - blockShift)) - 1);
  return ahead < 2 ? ahead + 1 : 0;
}

function cellsIn(run: Run, shift: number): number {
  return (run[1] >> shift) - (run[0] >> shift) + 1;
}

/** For a handful of cells, this is much quicker than `sort`. */
function insertInOrder(cells: Cell[], cell: Cell): void {
  let at = cells.length;
  for (; at > 0 && (cells[at - 1].turn - cell.turn || cells[at - 1].min - cell.min) > 0; at--) {
    cells[at] = cells[at - 1];
  }
  cells[at] = cell;
}

function toRun(degrees: number, reach: number, limit: number): Run {
  return [
    toGrid(Math.max(degrees - reach - MARGIN, -limit), limit),
    toGrid(Math.min(degrees + reach + MARGIN, limit), limit),
  ];
}
