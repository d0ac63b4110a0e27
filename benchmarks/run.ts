// `npm run bench` runs every suite, and `npm run bench -- NAME [ARGUMENT…]` one of them.
import { spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { availableParallelism, cpus } from 'node:os';
import { fileURLToPath } from 'node:url';

/** The environment variable that a suite can't run without. */
const NEEDS: Record<string, string | undefined> = {
  'hit-ratio': 'TRACES',
  footprint: 'REDIS_SERVER',
  persistence: 'REDIS_SERVER',
  scripting: 'REDIS_SERVER',
  tier: 'REDIS_SERVER',
};

const suites = readdirSync(new URL('.', import.meta.url))
  .flatMap((file) => /^([\w-]+)\.ts$/.exec(file)?.[1] ?? [])
  .filter((name) => name !== 'run')
  .sort((a, b) => Number(b === 'cache') - Number(a === 'cache'));
const [chosen, ...suiteArguments] = process.argv.slice(2);
if (chosen && !suites.includes(chosen)) throw new Error(`Choose one of ${suites.join(', ')}`);

console.log(
  `Node ${process.version}, ${process.arch}, ${availableParallelism()} × ${cpus()[0].model}`,
);
for (const suite of chosen ? [chosen] : suites) {
  console.log(`\n## ${suite}`);
  const variable = NEEDS[suite];
  if (variable && !process.env[variable]) {
    console.log(`\nSkipped, because ${variable} is not set. See docs/benchmarks.md.`);
    continue;
  }
  const file = fileURLToPath(new URL(`${suite}.ts`, import.meta.url));
  const command = [...process.execArgv, file, ...suiteArguments];
  if (spawnSync(process.execPath, command, { stdio: 'inherit' }).status !== 0) process.exitCode = 1;
}
