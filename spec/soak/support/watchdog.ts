import { once } from 'node:events';
import { Worker } from 'node:worker_threads';

// A thread of its own, because the main one may be in a loop that never ends. It watches resident
// memory, because V8's own limit leaves out array buffers.
const WATCH = `
  const { megabytes, seconds, repeat, current } = require('node:worker_threads').workerData;
  setInterval(() => {
    const { user, system } = process.cpuUsage();
    const isLarge = process.memoryUsage.rss() > megabytes * 2 ** 20;
    if (!isLarge && user + system <= seconds * 1e6) return;
    const cap = isLarge ? megabytes + ' MB' : Math.round(seconds) + ' s of CPU time';
    const report = 'Over the cap of ' + cap + '\\n  ' + repeat + ' --case ' + current[0] + '\\n';
    require('node:fs').writeSync(1, report);
    process.kill(process.pid, 'SIGKILL');
  }, 50);`;

/** Ends this process if it passes a cap. Keep the number of the current case in the result. */
export async function startWatchdog(megabytes: number, seconds: number, repeat: string) {
  const current = new Int32Array(new SharedArrayBuffer(4));
  const workerData = { megabytes, seconds, repeat, current };
  const worker = new Worker(WATCH, { eval: true, workerData });
  await once(worker, 'online');
  worker.unref();
  return current;
}
