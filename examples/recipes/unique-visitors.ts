// Counts distinct visitors in about 12 kB a day, with a standard error of 0.81%.
import assert from 'node:assert/strict';
import { Database } from 'keyloft';

const db = new Database();

for (let i = 0; i < 30_000; i++) {
  db.pfadd('visitors:mon', `visitor-${i}`);
  db.pfadd('visitors:tue', `visitor-${i + 20_000}`);
}

const isAbout = (count: number, truth: number) => Math.abs(count / truth - 1) < 0.03;
assert.ok(isAbout(db.pfcount('visitors:mon'), 30_000));
assert.ok(isAbout(db.pfcount('visitors:mon', 'visitors:tue'), 50_000));
assert.ok(db.strlen('visitors:mon') < 12_500);
