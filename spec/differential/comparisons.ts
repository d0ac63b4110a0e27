// Replies must be the same byte for byte, except where Redis leaves something unspecified.

import { show, type Argv, type Frame } from '../support/resp.js';

/**
 * Whether the stand-in's reply is as good as the real one. It is never asked about an error. The two
 * servers' clocks were at most `drift` milliseconds apart.
 */
export type Comparison = (ours: Frame, real: Frame, argv: Argv, drift: number) => boolean;

/** Compares what `normalise` makes of each reply. */
export const normalised =
  (normalise: (frame: Frame, argv: Argv) => Frame): Comparison =>
  (ours, real, argv) =>
    show(normalise(ours, argv)) === show(normalise(real, argv));

/** `frame` with its items sorted, in runs of `stride`. Nested pairs are runs already. */
export function sorted(frame: Frame, stride = 1): Frame {
  if (!frame.items) return frame;
  const width = frame.items[0]?.items ? 1 : stride;
  const runs = [];
  for (let i = 0; i < frame.items.length; i += width) {
    const items = frame.items.slice(i, i + width);
    runs.push({ items, shown: items.map(show).join() });
  }
  runs.sort((a, b) => (a.shown < b.shown ? -1 : 1));
  return { ...frame, items: runs.flatMap((run) => run.items) };
}

/** The same items in any order, in runs of `stride`. */
export const unordered = (stride = 1): Comparison => normalised((frame) => sorted(frame, stride));

/** The same types and counts, whatever the contents: for random picks. */
export const sameShape: Comparison = normalised(function blank(frame): Frame {
  return { ...frame, text: '', items: frame.items?.map(blank) };
});

/** Compares the structure exactly, and leaves each pair of differing leaves to `accepts`. */
export function leafwise(accepts: (ours: string, real: string, type: string) => boolean) {
  return function compare(ours: Frame, real: Frame): boolean {
    if (ours.type !== real.type || ours.items?.length !== real.items?.length) return false;
    if (ours.items) return ours.items.every((item, i) => compare(item, real.items![i]));
    return ours.text === real.text || accepts(ours.text, real.text, ours.type);
  };
}

/** Deadlines from the year 2100 on are taken to be absolute, and so must be exact. */
export const FAR_FUTURE = 4_102_444_800_000;

/** How much further apart two huge integers may be, if a script has made doubles of them. */
function roundingOf(...integers: string[]): number {
  const areDoubles = integers.every((text) => BigInt(+text) === BigInt(text));
  return areDoubles ? Math.floor(+integers[0] * Number.EPSILON) : 0;
}

const withinDrift =
  (unit: number, below: number): Comparison =>
  (ourFrame, realFrame, _, drift) =>
    leafwise(
      (ours, real, type) =>
        type === ':' &&
        Math.min(+ours, +real) >= 0 &&
        +real * unit < below &&
        Math.abs(Number(BigInt(ours) - BigInt(real))) <=
          Math.ceil(drift / unit) + roundingOf(ours, real),
    )(ourFrame, realFrame);

/** Integers that are spans of time, in units of `unit` milliseconds. */
export const duration = (unit = 1): Comparison => withinDrift(unit, Infinity);

/** Integers that are points in time, in units of `unit` milliseconds. */
export const deadline = (unit = 1): Comparison => withinDrift(unit, FAR_FUTURE);
