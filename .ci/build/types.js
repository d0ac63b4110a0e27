import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, posix, relative, sep } from 'node:path';
import { ENTRIES, ROOT } from './entries.js';

const RELATIVE_IMPORT = /(?<=(?:from |import\(?) ?['"])\.[^'"]+(?=\.js['"])/g;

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

  const reached = new Set();
  const copy = (module, to) => {
    const text = readFileSync(join(emitted, `${module}.d.ts`), 'utf8').replace(
      RELATIVE_IMPORT,
      (path) => {
        const imported = posix.join(posix.dirname(module), path);
        reached.add(imported);
        return `./${posix.relative(posix.dirname(to), `cjs/types/${imported}`)}`.replace(
          './../',
          '../',
        );
      },
    );
    mkdirSync(dirname(join(dist, to)), { recursive: true });
    writeFileSync(join(dist, `${to}.d.ts`), text);
  };
  for (const { name, source } of ENTRIES) {
    const module = relative(join(ROOT, 'lib'), source).replaceAll(sep, '/').replace(/\.ts$/, '');
    for (const format of ['esm', 'cjs']) copy(module, `${format}/${name}`);
  }
  for (const module of reached) copy(module, `cjs/types/${module}`);
  rmSync(emitted, { recursive: true });
}
