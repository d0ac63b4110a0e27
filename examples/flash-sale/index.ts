// Four ways in which a flash sale overloads the database behind a cache, each played without and
// with its defence. Given a directory, it also draws the charts there:
//
//   npx tsx examples/flash-sale docs/images
import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { count } from '../format.js';
import { chart, sparkline } from './chart.js';
import { scenarios } from './scenarios.js';
import { CAPACITY } from './shop-database.js';
import { DURATION, type Outcome, simulate } from './simulate.js';

const directory = process.argv[2];

function print(label: string, { database, load, reads, failedReads }: Outcome): void {
  console.log(`\n  ${label}\n  |${sparkline(load)}|`);
  console.log(
    `  ${count(database.arrivals.length)} queries, peaking at ${count(Math.max(...load))} a second` +
      ` and ${database.peakOpen} at once; ${count(failedReads)} of ${count(reads)} reads failed`,
  );
}

console.log(
  `Load over ${DURATION / 1000} s on a database that answers ${count(CAPACITY)} queries a second`,
);
for (const scenario of scenarios) {
  const undefended = await simulate(scenario, false);
  const defended = await simulate(scenario, true);
  console.log(`\n${scenario.name}. ${scenario.story}.`);
  print('A plain cache', undefended);
  print(scenario.defence, defended);
  if (directory) {
    const file = join(directory, `${scenario.name.toLowerCase().replace(' ', '-')}.svg`);
    await mkdir(directory, { recursive: true });
    await writeFile(file, chart(scenario, undefended.load, defended.load));
  }
}
