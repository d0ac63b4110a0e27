// The time to load each entry in a new process, beside the package that it would replace.

import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { printTable, times } from './support/report.js';

const PROCESSES = 15;

const CONTESTS = [
  ['keyloft/cache', 'lru-cache'],
  ['keyloft', 'lru-cache'],
  ['keyloft/stand-in', 'ioredis-mock'],
] as const;

const LOADERS = {
  import: ['load.mjs', 'await import'],
  require: ['load.cjs', 'require'],
} as const;

// Every contestant is found in the same way, as a dependency of a project.
const root = join(import.meta.dirname, '..');
const project = mkdtempSync(join(tmpdir(), 'keyloft-load-time-'));
mkdirSync(join(project, 'node_modules'));
for (const name of ['keyloft', ...new Set(CONTESTS.map(([, peer]) => peer))]) {
  const folder = name === 'keyloft' ? root : join(root, 'node_modules', name);
  symlinkSync(folder, join(project, 'node_modules', name), 'junction');
}
for (const [file, load] of Object.values(LOADERS)) {
  const program = `
    const start = performance.now();
    ${load}(process.argv[2]);
    const time = performance.now() - start;
    console.log(time);`;
  writeFileSync(join(project, file), program);
}

/** The median milliseconds for each of `names`. They take turns, so that noise falls on all alike. */
function medians(file: string, names: readonly string[]): number[] {
  const time = (name: string): number =>
    Number(execFileSync(process.execPath, [file, name], { cwd: project, encoding: 'utf8' }));
  const rounds = Array.from({ length: PROCESSES }, () => names.map(time));
  return names.map((_, i) => rounds.map((round) => round[i]).sort((a, b) => a - b)[PROCESSES >> 1]);
}

printTable(
  `Loading in a new process (ms, the median of ${PROCESSES})`,
  ['Entry', 'By', 'Time', 'Peer', "Peer's time", "As a multiple of the peer's"],
  CONTESTS.flatMap(([entry, peer]) =>
    Object.entries(LOADERS).map(([how, [file]]) => {
      const [own, theirs] = medians(file, [entry, peer]);
      return [entry, how, own, peer, theirs, times(own / theirs)];
    }),
  ),
);
rmSync(project, { recursive: true });
