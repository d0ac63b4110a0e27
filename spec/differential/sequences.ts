import fc from 'fast-check';
import type { Argv } from '../support/resp.js';
import { fixtures } from './arbitraries.js';
import { switchIn } from './connections.js';
import { loadFamilies, type Step } from './family.js';

/** Commands to run from an empty server. */
export interface Sequence {
  readonly title: string;
  readonly preamble: readonly Argv[];
  readonly steps: readonly Step[];
  /** How many commands the steps have. */
  readonly length: number;
}

/** Which part of a run to generate. */
interface Share {
  readonly seed: number;
  readonly commands: number;
  readonly job: number;
  readonly jobs: number;
}

const STEPS_PER_SEQUENCE = 150;

/** The family whose steps bring in other connections, and act on other families' steps. */
const COMPANY = 'company';

/**
 * The regressions of the named families, and then random sequences. One in four draws on them all.
 * The rest draw on up to three, whose keys then have time to reach deeper states, and on `COMPANY`.
 */
export async function* sequences(
  names: readonly string[],
  { seed, commands, job, jobs }: Share,
): AsyncGenerator<Sequence> {
  const all = await loadFamilies(names);
  // The real server keeps its settings from one sequence to the next.
  const isSetting = ([name]: Argv) => name === 'CONFIG';
  const make = (title: string, protocol: number, setup: readonly Argv[], steps: Step[]) => ({
    title: `${title}, in RESP${protocol}`,
    preamble: [
      ...(protocol === 3 ? [['HELLO', 3]] : []),
      ...fixtures,
      ...all.setup.filter((argv) => isSetting(argv) || setup.includes(argv)),
    ],
    steps,
    length: steps.flat().filter((argv) => switchIn(argv) === undefined).length,
  });

  for (const [title, regression] of Object.entries(job === 0 ? all.regressions : {})) {
    for (const protocol of [2, 3]) yield make(title, protocol, all.setup, [regression]);
  }

  const families = new Map(
    await Promise.all(names.map(async (name) => [name, await loadFamilies([name])] as const)),
  );
  const few = fc.subarray([...names], { minLength: 1, maxLength: Math.min(3, names.length) });
  for (let turn = 0, count = 0; count < commands / jobs; turn++) {
    const round = turn * jobs + job;
    const random = { seed: seed * 1_000_003 + round, unbiased: true };
    const [some] = turn % 8 < 2 ? [names] : fc.sample(few, { ...random, numRuns: 1 });
    const chosen = names.filter((name) => some.includes(name) || name === COMPANY);
    const anyStep = fc.oneof(...chosen.flatMap((name) => families.get(name)!.steps));
    const sequence = make(
      `Seed ${seed}, round ${round}`,
      2 + (turn % 2),
      chosen.flatMap((name) => families.get(name)!.setup),
      fc.sample(anyStep, { ...random, numRuns: STEPS_PER_SEQUENCE }).map(withCleanSort),
    );
    count += sequence.length;
    yield sequence;
  }
}

/**
 * Once Redis has met a number that is out of range, its numeric SORT fails until it has parsed a
 * score. This ZADD has it do that, and changes nothing.
 */
function withCleanSort(step: Step): Step {
  const sorts = step.some(([name]) => /^sort/i.test(String(name)));
  return sorts ? [['ZADD', 'never-set', 'XX', 1, 'a'], ...step] : step;
}
