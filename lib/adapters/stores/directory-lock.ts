// Node has no file locks, and a single lock file cannot be taken over from a dead owner without a
// race. So each contender creates a claim file of its own and then looks at the others'. It holds
// the lock if none of them is alive. Of two that race, at least one sees the other.
//
// A claim's name says which process made it. Where that process can be looked up, that settles
// whether the claim is alive. A claim from another machine or container is alive while its owner
// keeps touching it. An owner that stalls for too long finds its claim gone, and writes no more.
//
// Without /proc, a process ID may belong to a newcomer and nothing says so. There the owner keeps a
// beacon, which answers even while it is stalled. A claim whose beacon is silent is watched.

import { createHash, randomUUID } from 'node:crypto';
import { fstatSync, readlinkSync, rmSync } from 'node:fs';
import { type FileHandle, open, readdir, readFile, readlink, rm, stat } from 'node:fs/promises';
import { hostname, uptime } from 'node:os';
import { basename, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { isMainThread } from 'node:worker_threads';
import { KeyloftError } from '../../core/error.js';
import { isLit, light, removeBeacon } from './beacon.js';

/** `lock.<the scope in which its process ID means something>.<ID>.<start time>.<unique>` */
const CLAIM = /^lock\.(\w+)\.(\d+)\.(\d*)\.([\w-]+)$/;

const TOUCH_INTERVAL = 1000;
const ABANDONED_AFTER = 10_000;

/** Contenders that have both stood back try again this many times, after a random wait. */
const ATTEMPTS = 4;
const LONGEST_WAIT = 50;

/** The right to write in a directory. It ends with its process. */
export class DirectoryLock {
  readonly #path: string;
  readonly #handle: FileHandle;
  readonly #timer: NodeJS.Timeout;
  #putOutBeacon: (() => void) | undefined;

  private constructor(path: string, handle: FileHandle) {
    this.#path = path;
    this.#handle = handle;
    const touch = (): void => void handle.utimes(new Date(), new Date()).catch(() => {});
    this.#timer = setInterval(touch, TOUCH_INTERVAL).unref();
  }

  /** Takes the lock, or rejects with the code `LOCKED`. */
  static async acquire(directory: string): Promise<DirectoryLock> {
    const scope = await processScope();
    const id = ownId();
    const started = (await startTime(id)) ?? '';
    for (let attempt = 1; ; attempt++) {
      const unique = randomUUID();
      const name = `lock.${scope}.${id}.${started}.${unique}`;
      const path = join(directory, name);
      const lock = new DirectoryLock(path, await open(path, 'wx'));
      try {
        if (started === '') lock.#putOutBeacon = await light(unique);
        await removeDeadClaims(directory, name, scope);
        return lock;
      } catch (error) {
        await lock.release();
        if (attempt === ATTEMPTS) throw error;
      }
      await sleep(Math.random() * LONGEST_WAIT);
    }
  }

  /** Whether the claim still stands. */
  get isHeld(): boolean {
    return this.#handle.fd >= 0 && fstatSync(this.#handle.fd).nlink > 0;
  }

  /** Throws unless the claim still stands. */
  check(): void {
    if (!this.isHeld) throw new KeyloftError(`LOCKED the lock ${this.#path} has been lost`);
  }

  /** Removes the claim as the process exits, which spares another container its wait. */
  withdraw(): void {
    try {
      this.#putOutBeacon?.();
      rmSync(this.#path);
    } catch {
      // A claim that stays is a dead one, and will be taken over.
    }
  }

  async release(): Promise<void> {
    clearInterval(this.#timer);
    await this.#handle.close();
    await rm(this.#path, { force: true }).finally(this.#putOutBeacon);
  }
}

/** Throws at the first claim, other than `own`, that is alive. */
async function removeDeadClaims(directory: string, own: string, ownScope: string): Promise<void> {
  for (const name of await readdir(directory)) {
    const [, scope, pid, started, unique] = CLAIM.exec(name) ?? [];
    if (scope === undefined || name === own) continue;
    const path = join(directory, name);
    const isAlive =
      (started === '' && (await isLit(unique))) ||
      (await (scope === ownScope ? isRunning(path, +pid, started) : isBeingTouched(path)));
    if (isAlive) {
      throw new KeyloftError(`LOCKED process ${pid} has this database open; its claim is ${path}`);
    }
    await rm(path, { force: true });
    if (started === '') await removeBeacon(unique);
  }
}

async function isRunning(claim: string, pid: number, started: string): Promise<boolean> {
  try {
    process.kill(pid, 0);
  } catch (error) {
    // Any other error, such as EPERM, means that there is such a process.
    if ((error as NodeJS.ErrnoException).code === 'ESRCH') return false;
  }
  // The ID may have gone to another process since.
  const current = started === '' ? undefined : await startTime(pid);
  if (current !== undefined) return current === started;
  return (await touchedAt(claim)) > Date.now() - 1000 * uptime() && isBeingTouched(claim);
}

/** Watches a claim until it is touched, or has gone untouched for too long. */
async function isBeingTouched(claim: string): Promise<boolean> {
  const touched = await touchedAt(claim);
  // The two clocks may disagree, so only time spent watching counts.
  for (let waited = 0; touched > 0 && waited < ABANDONED_AFTER; waited += TOUCH_INTERVAL / 4) {
    await sleep(TOUCH_INTERVAL / 4);
    const latest = await touchedAt(claim);
    if (latest !== touched) return latest > 0;
  }
  return false;
}

/** When a claim was last touched, or 0 if it has been withdrawn. */
async function touchedAt(claim: string): Promise<number> {
  try {
    return (await stat(claim)).mtimeMs;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return 0;
    throw error;
  }
}

/** A worker can be terminated while its process lives on. Linux can look it up like a process. */
function ownId(): number {
  if (isMainThread) return process.pid;
  try {
    return Number(basename(readlinkSync('/proc/thread-self')));
  } catch {
    return process.pid;
  }
}

/** A name for this machine and, on Linux, for this container. */
async function processScope(): Promise<string> {
  const namespace = await readlink('/proc/self/ns/pid').catch(() => '');
  const boot = await readFile('/proc/sys/kernel/random/boot_id', 'utf8').catch(() => '');
  return createHash('sha256')
    .update(`${hostname()} ${namespace} ${boot}`)
    .digest('hex')
    .slice(0, 16);
}

/** On Linux, when a process started. It is empty for one that has ended, and may be unknown. */
async function startTime(pid: number): Promise<string | undefined> {
  const status = await readFile(`/proc/${pid}/stat`, 'utf8').catch(() => '');
  // The fields after the program's name, which may itself hold spaces and brackets.
  const fields = status.slice(status.lastIndexOf(')') + 2).split(' ');
  return fields[0] === 'Z' ? '' : fields[19];
}
