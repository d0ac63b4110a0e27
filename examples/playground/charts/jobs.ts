// The long computations behind the charts. Each yields its results as it gets them.
import { scenarios } from '../../flash-sale/scenarios.js';
import { simulate } from '../../flash-sale/simulate.js';
import { POLICIES, replay } from '../../replay.js';
import { describeTrace, MAX_MEGABYTES, parseColumn, readTrace } from '../../trace/index.js';
import { generate, type Workload } from '../../workloads.js';

const BUILT_IN_REQUESTS = 200_000;

export type Source = { workload: Workload } | { log: File; column?: string; skip?: number };

export const jobs = {
  async *hitRatio(source: Source) {
    const { keys, summary } = await keysOf(source);
    const distinct = new Set(keys).size;
    const capacities = capacitiesUpTo(distinct);
    let done = 0;
    for (const capacity of capacities) {
      const ratios = POLICIES.map(
        (policy) => replay(keys, { maxEntries: capacity, policy }).hitRatio,
      );
      yield {
        requests: keys.length,
        distinct,
        summary,
        capacity,
        ratios,
        progress: ++done / capacities.length,
      };
    }
  },

  async *flashSale({ scenario, defended }: { scenario: number; defended: boolean }) {
    const { database, ...outcome } = await simulate(scenarios[scenario], defended);
    yield { ...outcome, queries: database.arrivals.length };
  },
};

/** 1, 2, 5, 10 and so on. However many keys a log has, a handful may get most of its requests. */
function capacitiesUpTo(distinct: number): number[] {
  const capacities = [];
  for (let power = 1; power < distinct; power *= 10) capacities.push(power, 2 * power, 5 * power);
  return [...capacities.filter((capacity) => capacity < distinct), distinct];
}

async function keysOf(source: Source): Promise<{ keys: string[]; summary: string[] }> {
  if ('workload' in source) {
    return { keys: generate(source.workload, BUILT_IN_REQUESTS), summary: [] };
  }
  // One byte past the limit is enough to have a larger file refused.
  const start = source.log.slice(0, MAX_MEGABYTES * 2 ** 20 + 1);
  const bytes = await start.arrayBuffer().catch((cause: unknown) => {
    throw new Error('The file has changed or moved since you opened it. Open it again', { cause });
  });
  const trace = readTrace(new Uint8Array(bytes), { ...source, column: parseColumn(source.column) });
  return { keys: trace.keys, summary: describeTrace(trace) };
}
