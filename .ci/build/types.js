import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, posix, relative, sep } from 'node:path';
import { resolve, shakeDeclarations } from './declarations.js';
import { ENTRIES, ROOT } from './entries.js';

const RELATIVE_IMPORT = /(?<=(?:from |import\(?) ?['"])\.[^'"]+(?=\.js['"])/g;

/** A user's `lib` may lack the symbols for `using`. */
const DISPOSABLE = '/// <reference lib="esnext.disposable" />\n';

/**
 * Writes the declarations that the entries lead to. Both formats share one copy, in cjs/types. Only
 * each entry's own file is repeated, so that it finds a peer's types in the format of its user.
 */
export async function buildTypes(dist) {
  const emitted = mkdtempSync(join(tmpdir(), 'keyloft-types-'));
  const tsc = join(ROOT, 'node_modules/typescript/bin/tsc');
  const flags = ['--noEmit', 'false', '--emitDeclarationOnly', '--outDir', emitted];
  const child = spawn(process.execPath, [tsc, ...flags], { cwd: ROOT, stdio: 'inherit' });
  const [status] = await once(child, 'exit');
  if (status !== 0) throw new Error('tsc failed');

  const lib = join(ROOT, 'lib');
  const moduleOf = ({ source }) => relative(lib, source).replaceAll(sep, '/').replace(/\.ts$/, '');
  const texts = shakeDeclarations(emitted, ENTRIES.map(moduleOf));
  rmSync(emitted, { recursive: true });

  const reached = new Set();
  const copy = (module, to) => {
    const text = texts.get(module).replace(RELATIVE_IMPORT, (path) => {
      const imported = resolve(module, path);
      reached.add(imported);
      const moved = posix.relative(posix.dirname(to), placeOf(imported));
      return moved.startsWith('.') ? moved : `./${moved}`;
    });
    mkdirSync(dirname(join(dist, to)), { recursive: true });
    writeFileSync(
      join(dist, `${to}.d.ts`),
      /Symbol\.(?:d|asyncD)ispose/.test(text) ? DISPOSABLE + text : text,
    );
  };
  for (const entry of ENTRIES) {
    for (const format of ['esm', 'cjs']) copy(moduleOf(entry), `${format}/${entry.name}`);
  }
  for (const module of reached) copy(module, placeOf(module));
}

/** They share one folder, since each folder takes as much of a disk as a file does. */
function placeOf(module) {
  return `cjs/types/${module.replaceAll('/', '.')}`;
}
