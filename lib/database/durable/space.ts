// How much of its store a journal may take. Sizes are in bytes, and `data` is what a compaction
// would write.
//
// A compaction begins when the log is 1.9 times the data. Changes may then add a quarter of the data
// to the log, and up to half of it to the draft. With the copy itself that comes to 3.65 times, which
// leaves a margin below four for the error in the estimate of the data.

/** Less data counts as this much, or it would be compacted all the time. */
const LEAST_DATA = 1 << 20;

const MOST_GARBAGE = 0.9;
const ALLOWANCE = 1 / 4;

/** The copy is to be complete when changes have used this much of their allowance. */
const COPY_WITHIN = 0.6;

/** In a store that is filling up, this much garbage for each byte of data is worth a compaction. */
const LEAST_GARBAGE = 1 / 8;

/** The size of the data is an estimate, and a draft that fills the store may fail the log. */
const MARGIN = 1.1;

/** What the record of a key's removal typically takes. */
const REMOVAL_BYTES = 20;

/** The size that garbage and changes are measured against. */
export function slack(data: number): number {
  return Math.max(data, LEAST_DATA);
}

/** Whether to compact a log of `size` in a store that has `room` left. */
export function isWorthCompacting(size: number, data: number, keys: number, room: number): boolean {
  const garbage = size - data;
  const isTight = room < data + reserve(data, keys);
  const isDue =
    garbage >= MOST_GARBAGE * slack(data) || (isTight && garbage > LEAST_GARBAGE * data);
  return isDue && room > MARGIN * data;
}

/** How much changes may add to each file, during a compaction that began with `room` left. */
export function allowance(data: number, room: number): number {
  return Math.max(1, Math.min(ALLOWANCE * slack(data), ALLOWANCE * (room - data)));
}

/** How many bytes must be copied for each byte of changes. */
export function pace(data: number, room: number): number {
  return Math.max(data / allowance(data, room), 1 / ALLOWANCE) / COPY_WITHIN;
}

/** The room to leave free: enough to record the removal of half of the data, and copy the rest. */
export function reserve(data: number, keys: number): number {
  return 0.6 * data + Math.min(REMOVAL_BYTES * keys, 0.6 * data);
}
