// Sends the same commands to a StandInCluster and to a cluster of the Redis that REDIS_SERVER names.
//
//   tsx spec/differential/cluster/run.ts [--commands 5000] [--seed 1] [--record]
//
// With --record, if nothing differs, it leaves the transcript that `npm test` replays.

import { parseArgs } from 'node:util';
import { RealCluster } from './real-cluster.js';
import { writeRecordings } from './recordings.js';
import { differencesFrom, type Recording } from './script.js';
import { scripts } from './scripts.js';

const { values: options } = parseArgs({
  options: {
    commands: { type: 'string', default: '5000' },
    seed: { type: 'string', default: '1' },
    record: { type: 'boolean', default: false },
  },
});

const cluster = await new RealCluster().start();
const recordings: Recording[] = [];
let [commands, differing] = [0, 0];
for await (const script of scripts(Number(options.seed), Number(options.commands))) {
  const recording = await cluster.record(script);
  const differences = differencesFrom(recording);
  for (const difference of differences) console.log(`${difference}\n`);
  commands += script.lines.length;
  differing += differences.length;
  if (options.record) recordings.push(recording);
}
await cluster.stop();

console.log(`cluster: ${commands} commands, ${differing} differing`);
if (differing > 0) process.exitCode = 1;
else if (options.record) writeRecordings(recordings);
