// Kills a process that is writing to a durable database, again and again, and checks what is left.
//
//   node .ci/build.js && tsx spec/persistence/kill.ts [rounds = 200]
//
// The writer (kill-writer.js) makes numbered transactions whose effects follow from their numbers.
// So the data must be exactly that of some number of them: no fewer than it said were flushed, nor
// than it said were made over a second before it died.

import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { Database, DurableDatabase } from 'keyloft';
import { fileStore } from 'keyloft/file-store';
import { transact } from './kill-workload.js';
import { contents } from './support.js';

const rounds = Number(process.argv[2] ?? 200);
const writer = fileURLToPath(new URL('kill-writer.js', import.meta.url));
const directory = mkdtempSync(join(tmpdir(), 'keyloft-kill-'));
const model = new Database();
const seen = { inCompaction: 0, tornTails: 0, lostUnflushed: 0 };
let modelled = 0;

try {
  for (let round = 0; round < rounds; round++) await killOnce(round);
  console.log(`${rounds} kills, ${modelled} transactions:`, seen);
} finally {
  rmSync(directory, { recursive: true });
}

async function killOnce(round: number): Promise<void> {
  // A few writers never flush, or never even yield, and live long enough for that to matter.
  const style = ['unflushed', 'busy'][round % 50] ?? (round % 5 === 0 ? 'flooding' : 'flushing');
  const child = spawn(process.execPath, [writer, directory, style], {
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  let output = '';
  child.stdout.on('data', (chunk) => (output += chunk));
  const closed = once(child, 'close');
  try {
    await Promise.race([once(child.stdout, 'data'), closed]);
    if (style === 'unflushed') {
      await assert.rejects(DurableDatabase.open(fileStore(directory)), { code: 'LOCKED' });
    }
    await sleep(round % 50 < 2 ? 1200 : 100 * Math.random());
  } finally {
    child.kill('SIGKILL');
  }
  const killedAt = Date.now();
  assert.equal((await closed)[1], 'SIGKILL', 'the writer ended by itself');

  if (existsSync(join(directory, 'journal.draft'))) seen.inCompaction++;
  const db = await DurableDatabase.open(fileStore(directory), { onError: () => seen.tornTails++ });
  db.del('flood');
  const count = Number(db.get('count'));
  let made = 0;
  for (const line of output.split('\n').slice(1, -1)) {
    const [event, number, time] = line.split(' ');
    if (event === 'flushed' || +time < killedAt - 1000) assert.ok(count >= +number, `lost ${line}`);
    made = Math.max(made, +number);
  }
  if (count < made) seen.lostUnflushed++;
  assert.ok(count >= modelled, 'lost what an earlier round had kept');
  while (modelled < count) transact(model, ++modelled);
  assert.deepEqual(contents(db), contents(model));
  await db.close();
}
