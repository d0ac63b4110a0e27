import assert from 'node:assert/strict';
import { type Check, cpuSeconds, type Part, partOf, scaled } from '../support/part.js';

/** Work on an input of size `n`. If it returns a function, then only that function is timed. */
export type Job = (n: number) => unknown;

/** One large input is compared with this many small ones that add up to it. */
const PIECES = 32;
/** Linear work gives a ratio of 1, or a few once it outgrows the processor's caches; quadratic, 32. */
const WORST_RATIO = 8;
/** Less than this is too short to judge, and too short to matter. */
const NOISE_SECONDS = 0.05;
const ATTEMPTS = 3;

/** A part that checks that each job's time is in proportion to its size, up to the size given. */
export function linear(jobs: Record<string, readonly [size: number, job: Job]>): Part {
  const checks = Object.entries(jobs).map(([title, [size, job]]): [string, Check] => [
    title,
    async (_, scale) => {
      // Sizes fall more slowly than the scale, since a small input hides quadratic work.
      const largest = scaled(size / PIECES, Math.sqrt(scale), 8);
      // Quadratic work fails at a smaller size, where it does not take minutes.
      for (const shift of [6, 3, 0]) await assertLinear(job, Math.max(8, largest >> shift));
      return 'linear';
    },
  ]);
  return partOf({ megabytes: 2048, seconds: 120 }, Object.fromEntries(checks));
}

async function assertLinear(job: Job, piece: number): Promise<void> {
  const ratios = [];
  while (ratios.length < ATTEMPTS) {
    const whole = await time(job, piece * PIECES);
    if (whole < NOISE_SECONDS) return;
    // The pieces need only be timed until they have shown the ratio to be good enough.
    let pieces = 0;
    for (let count = 0; count < PIECES; count++) {
      if ((pieces += await time(job, piece)) * WORST_RATIO >= whole) return;
    }
    ratios.push(`${(whole / pieces).toFixed(0)}x (${whole.toFixed(2)} s)`);
  }
  assert.fail(
    `Size ${piece * PIECES}, against ${PIECES} runs of size ${piece}: ${ratios.join(', ')}`,
  );
}

async function time(job: Job, n: number): Promise<number> {
  let start = cpuSeconds();
  const timed = await job(n);
  if (typeof timed === 'function') {
    start = cpuSeconds();
    await timed();
  }
  return cpuSeconds() - start;
}
