// The long checks, each part in a process of its own. See docs/testing.md.
//
//   npm run soak -- [filter...] [--seed N] [--scale 1] [--case N] [--list]
//
// A filter picks the parts whose names contain it.

import { spawnSync } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { parseArgs } from 'node:util';
import { build } from 'esbuild';
import { type Order, type Part, repeatCommand, secondsAllowed } from './support/part.js';

/** Caps are on CPU time. This many times as long on the wall catches a part that waits for ever. */
const PATIENCE = 20;

const { values: options, positionals: filters } = parseArgs({
  allowPositionals: true,
  options: {
    seed: { type: 'string', default: String(randomInt(2 ** 31)) },
    scale: { type: 'string', default: '1' },
    case: { type: 'string' },
    list: { type: 'boolean', default: false },
  },
});
const seed = Number(options.seed);
const scale = Number(options.scale);
const only = options.case === undefined ? undefined : Number(options.case);
if (!Number.isSafeInteger(seed) || seed < 0) refuse('--seed must be a whole number');
if (!(scale > 0 && scale < Infinity)) refuse('--scale must be a number above 0');
if (only !== undefined && !Number.isSafeInteger(only)) refuse('--case must be a whole number');

const folder = await bundle();
const { parts }: { parts: Record<string, Part> } = await import(
  pathToFileURL(join(folder, 'parts.mjs')).href
);
const names = Object.keys(parts);
for (const filter of filters) {
  if (!names.some((name) => name.includes(filter))) refuse(`No part matches ${filter}; see --list`);
}
const chosen = names.filter((name) => !filters.length || filters.some((f) => name.includes(f)));
if (options.list) console.log(chosen.join('\n'));
else runAll();

function runAll(): void {
  console.log(`Seed ${seed}, scale ${scale}`);
  const failed: Order[] = [];
  let skipped = 0;
  for (const name of chosen) {
    const { needs } = parts[name];
    const order = { name, seed, scale, only };
    if (needs && !process.env[needs]) {
      console.log(`SKIP ${name}: not run, because ${needs} is not set`);
      skipped++;
    } else if (!passes(order)) {
      failed.push(order);
    }
  }
  const passed = chosen.length - failed.length - skipped;
  console.log(`\n${passed} passed, ${failed.length} failed, ${skipped} skipped`);
  for (const order of failed) console.log(`  ${repeatCommand(order)}`);
  if (failed.length > 0) process.exitCode = 1;
}

function passes(order: Order): boolean {
  const part = parts[order.name];
  const flags = [
    '--expose-gc',
    // A compilation in the background would keep garbage alive while the heap is measured.
    '--no-concurrent-recompilation',
    // Above the cap, so that the watchdog, which can name the case, is the first to object.
    `--max-old-space-size=${2 * part.megabytes}`,
  ];
  const { status, signal, error } = spawnSync(
    process.execPath,
    [...flags, join(folder, 'child.mjs'), JSON.stringify(order)],
    {
      stdio: 'inherit',
      timeout: Math.ceil(1000 * PATIENCE * secondsAllowed(part, scale)),
      killSignal: 'SIGKILL',
    },
  );
  if (status !== 0)
    console.log(`FAIL ${order.name} (${error?.message ?? signal ?? `exit ${status}`})`);
  return status === 0;
}

/** A bundle of the sources starts fast, and edits made during a run don't reach it. */
async function bundle(): Promise<string> {
  const folder = mkdtempSync(join(tmpdir(), 'keyloft-soak-'));
  process.once('exit', () => rmSync(folder, { recursive: true }));
  await build({
    absWorkingDir: fileURLToPath(new URL('.', import.meta.url)),
    entryPoints: { parts: 'parts.ts', child: 'support/child.ts' },
    outdir: folder,
    outExtension: { '.js': '.mjs' },
    bundle: true,
    platform: 'node',
    format: 'esm',
    plugins: [
      {
        name: 'keep import.meta.url',
        setup: (bundler) =>
          bundler.onLoad({ filter: /\.ts$/ }, ({ path }) => ({
            loader: 'ts',
            contents: readFileSync(path, 'utf8').replaceAll('import.meta.url', () =>
              JSON.stringify(pathToFileURL(path)),
            ),
          })),
      },
    ],
  });
  return folder;
}

function refuse(problem: string): never {
  console.error(problem);
  process.exit(2);
}
