// The process that kill.ts kills. It is plain JS on the built package, so that it starts quickly.

import { writeSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { DurableDatabase } from 'keyloft';
import { fileStore } from 'keyloft/file-store';
import { transact } from './kill-workload.js';

const [directory, style] = process.argv.slice(2);
const say = (event, n) => writeSync(1, `${event} ${n} ${Date.now()}\n`);

const db = await DurableDatabase.open(fileStore(directory));
let n = Number(db.get('count'));
say('opened', n);

// It gives up in the end, in case the process that was to kill it has died.
for (const end = Date.now() + 30_000; Date.now() < end;) {
  for (let burst = 20 * Math.random(); burst > 0; burst--) transact(db, ++n);
  say('made', n);
  if (style === 'flooding') {
    // Enough garbage that compactions have to finish without the event loop.
    for (let i = 0; i < 20; i++) db.set('flood', 'x'.repeat(50_000));
  } else if (style === 'busy') {
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 20);
  } else if (style === 'unflushed') {
    await sleep(20);
  } else {
    const flushed = n;
    if (Math.random() < 0.2) void db.compact();
    if (Math.random() < 0.3) void db.flush().then(() => say('flushed', flushed));
    await sleep(1);
  }
}
