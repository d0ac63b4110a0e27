import { Bench } from 'tinybench';

/** How long to time for, and to warm up beforehand, in milliseconds. */
export interface Effort {
  time?: number;
  warmupTime?: number;
}

/**
 * The nanoseconds for one operation, where each call of `batch` does `operations` of them. It is
 * the mean, so that garbage collection and rehashing count. A batch should take 0.1 ms or more.
 */
export async function nanosPerOperation(
  operations: number,
  batch: () => unknown,
  { time = 400, warmupTime = 150 }: Effort = {},
): Promise<number> {
  const bench = new Bench({ time, warmupTime, iterations: 3, warmupIterations: 1, throws: true });
  const [{ result }] = await bench.add('batch', batch).run();
  if (result.state !== 'completed') throw new Error(`The benchmark ended as ${result.state}`);
  return (result.latency.mean * 1e6) / operations;
}

/** The live bytes on the heap and in array buffers. Needs `--expose-gc`. */
export function liveBytes(): number {
  // Array buffers that one collection finds dead are only freed by the next.
  gc!();
  gc!();
  const { heapUsed, arrayBuffers } = process.memoryUsage();
  return heapUsed + arrayBuffers;
}

export function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1];
}

/** The median of `rounds` results for each job. They take turns, so that noise falls on all alike. */
export function mediansOf<Job>(jobs: Job[], run: (job: Job) => number, rounds: number): number[] {
  const results = Array.from({ length: rounds }, () => jobs.map((job) => run(job)));
  return jobs.map((_, i) => median(results.map((round) => round[i])));
}
