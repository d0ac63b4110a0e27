import { nanosPerOperation } from '../support/measure.js';
import { type Contestant, type ContestantName, contestants } from './contestants.js';
import { requestsFor, type Workload } from './workloads.js';

export interface Race extends Workload {
  contestant: ContestantName;
}

const BATCH = 16_384;

/** Times one of the named contestants. */
export function race(job: Race): Promise<number> {
  return timeGetOrInsert(contestants[job.contestant](job.capacity), job);
}

/** The nanoseconds for one get-or-insert, once the cache is full. `valueFor` makes each value. */
export async function timeGetOrInsert(
  cache: Contestant,
  job: Workload,
  valueFor = (request: number): {} => request,
): Promise<number> {
  const requests = requestsFor(job);
  const built = job.keys === 'built';
  let start = 0;
  const batch = (): void => {
    for (let at = start, end = start + BATCH; at < end; at++) {
      const key = built ? `user:${requests[at] as number}` : requests[at];
      if (cache.get(key) === undefined) cache.set(key, valueFor(at));
    }
    start = (start + BATCH) % requests.length;
  };
  const filling = job.capacity * { hits: 8, zipf: 3, churn: 1.5 }[job.pattern];
  for (let done = 0; done < filling; done += BATCH) batch();
  // A large Map stalls to rehash about once per turnover, so the timing must span one.
  return nanosPerOperation(BATCH, batch, { time: 400 + job.capacity / 1000 });
}
