// The lock on a system that has no /proc, where a process ID says nothing of who holds it.

import * as fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, it, vi } from 'vitest';
import { DirectoryLock } from '../../lib/adapters/stores/directory-lock.js';

const watching = vi.hoisted(() => ({ each: () => {} }));

vi.mock('node:fs/promises', async (original) => {
  const missing = () => Promise.reject(new Error('ENOENT'));
  return { ...(await original<object>()), readFile: missing, readlink: missing };
});
vi.mock('node:timers/promises', () => ({ setTimeout: async () => watching.each() }));

const root = fs.mkdtempSync(join(tmpdir(), 'keyloft-lock-'));
afterAll(() => fs.rmSync(root, { recursive: true }));

/** A fresh claim whose owner has gone, and whose process ID is now ours. */
async function leftClaim() {
  const path = fs.mkdtempSync(join(root, 'left-'));
  const lock = await DirectoryLock.acquire(path);
  const claim = join(path, fs.readdirSync(path)[0]);
  await lock.release();
  fs.writeFileSync(claim, '');
  return { path, claim };
}

it('is taken from a dead writer whose process ID has been reused', async () => {
  const { path, claim } = await leftClaim();
  await (await DirectoryLock.acquire(path)).release();
  expect(fs.existsSync(claim)).toBe(false);
});

it('is not taken from a writer that is too busy to touch its claim', async () => {
  const path = fs.mkdtempSync(join(root, 'busy-'));
  vi.useFakeTimers({ toFake: ['setInterval'] });
  const lock = await DirectoryLock.acquire(path).finally(() => vi.useRealTimers());
  fs.utimesSync(join(path, fs.readdirSync(path)[0]), 1, 1);
  await expect(DirectoryLock.acquire(path)).rejects.toMatchObject({ code: 'LOCKED' });
  expect(lock.isHeld).toBe(true);
  await lock.release();
});

it('is not taken from a writer that has no beacon, but touches its claim', async () => {
  const { path, claim } = await leftClaim();
  let time = Date.now() / 1000;
  watching.each = () => fs.utimesSync(claim, ++time, time);
  await expect(DirectoryLock.acquire(path)).rejects.toMatchObject({ code: 'LOCKED' });
  watching.each = () => {};
});
