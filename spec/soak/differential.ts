import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { availableParallelism } from 'node:os';
import { fileURLToPath } from 'node:url';
import { partOf, scaled } from './support/part.js';

const PROGRAM = fileURLToPath(new URL('../differential/run.ts', import.meta.url));
const HEAP_MEGABYTES = 2048;

/** The harness has processes of its own, so it is their heaps and the wall's time that are capped. */
export const differential = partOf(
  { megabytes: 512, seconds: 600, needs: 'REDIS_SERVER' },
  {
    'random commands'(dice, scale) {
      const commands = scaled(10e6, scale);
      const options = { commands, seed: dice.below(2 ** 31), jobs: availableParallelism() };
      const args = Object.entries(options).flatMap(([name, value]) => [`--${name}`, `${value}`]);
      const flags = ['--import', 'tsx', `--max-old-space-size=${HEAP_MEGABYTES}`];
      const { status } = spawnSync(process.execPath, [...flags, PROGRAM, ...args], {
        stdio: 'inherit',
        timeout: 120_000 + commands,
      });
      assert.equal(status, 0, `It failed: npx tsx spec/differential/run.ts ${args.join(' ')}`);
    },
  },
);
