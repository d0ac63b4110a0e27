// Bundles lib/ as ES modules for `import`, and copies them as CommonJS for `require` and Jest.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { rolldown } from 'rolldown';
import { minify } from 'rolldown/utils';
import { fromCommonJs, toCommonJs } from './commonjs.js';
import { editStatements } from './edit.js';
import { ENTRIES, ROOT } from './entries.js';
import { inlineTaggedCalls } from './inline.js';
import { shortenPrivateNames } from './private-names.js';
import { makeShakable } from './shakable.js';
import { lowerStaticBlocks } from './static-blocks.js';

/**
 * Each of these entries is one chunk, less what those before it hold, because each file costs Node
 * as much as 20 kB of code. The rest is split by the entries that use it. So a module, and with it
 * a class, exists once in each format.
 */
const WHOLE_ENTRIES = ['cache', 'index'];

const DOCS_AND_IMPORTS = /^ *\/\*\*(?:(?!\*\/)[^])*\*\/$|^import [^;]+;$/gm;

/** Less text parses faster. Classes and functions keep their names, for stack traces. */
const minified = {
  name: 'minified',
  renderChunk: (code, { fileName }) =>
    minify(fileName, code, {
      // In a module, a function with one caller would move into it, and be a new closure at each call.
      module: false,
      compress: {
        target: 'es2022',
        sequences: false,
        joinVars: false,
        keepNames: { class: true, function: true },
      },
      mangle: { toplevel: true, keepNames: true },
      // One other character makes V8 hold the whole file in two bytes for each.
      codegen: { removeWhitespace: true, asciiOnly: true },
      sourcemap: true,
    }),
};

/**
 * Blanks the doc comments and imports of the sources in the maps, of which they are a quarter. A
 * debugger stops on neither, and the declarations have the comments that users need.
 */
const leanMaps = {
  name: 'lean-maps',
  generateBundle(_, files) {
    const blank = (source) => source.replace(DOCS_AND_IMPORTS, (text) => text.replace(/.+/g, ''));
    for (const file of Object.values(files).filter(({ fileName }) => fileName.endsWith('.map'))) {
      const map = JSON.parse(file.source);
      file.source = JSON.stringify({ ...map, sourcesContent: map.sourcesContent.map(blank) });
    }
  },
};

/** Writes dist/esm and dist/cjs. Only `peers` and Node's own modules are left to be imported. */
export async function buildCode(dist, peers) {
  const input = Object.fromEntries(ENTRIES.map(({ name, source }) => [name, source]));
  const bundle = await rolldown({
    cwd: ROOT,
    input,
    external: [/^node:/, ...peers],
    checks: { pluginTimings: false },
    platform: 'neutral',
    resolve: { mainFields: ['main'] },
    plugins: [fromCommonJs, shortenPrivateNames, inlineTaggedCalls()],
    transform: { target: 'es2022' },
    optimization: { inlineConst: { mode: 'all' } },
  });
  const groups = WHOLE_ENTRIES.map((name) => ({ name, test: (id) => id === input[name] }));
  const { output } = await bundle.write({
    dir: join(dist, 'esm'),
    chunkFileNames: 'chunks/[name].js',
    codeSplitting: { groups },
    comments: { annotation: true, jsdoc: false, legal: false },
    minify: false,
    sourcemap: true,
    plugins: [minified, editStatements(lowerStaticBlocks, makeShakable), leanMaps],
  });
  await bundle.close();
  mkdirSync(join(dist, 'cjs/chunks'), { recursive: true });
  for (const chunk of output.filter(({ type }) => type === 'chunk')) {
    writeFileSync(join(dist, 'cjs', chunk.fileName), toCommonJs(chunk));
  }
  const manifest = { type: 'commonjs', sideEffects: ['./register.js'] };
  writeFileSync(join(dist, 'cjs/package.json'), `${JSON.stringify(manifest)}\n`);
  writeFileSync(join(dist, 'LICENSES.txt'), licencesOf(output));
}

/** The licences of the packages that the bundles include. */
function licencesOf(output) {
  const folders = output
    .flatMap(({ moduleIds = [] }) => moduleIds)
    .flatMap((id) => /^.*node_modules[\\/][^\\/]+/.exec(id) ?? []);
  const notices = [...new Set(folders)]
    .sort((a, b) => a.localeCompare(b))
    .map((folder) => {
      const read = (file) => readFileSync(join(folder, file), 'utf8');
      const { name, version } = JSON.parse(read('package.json'));
      return `This package includes ${name} ${version}, under this licence:\n\n${read('LICENSE')}`;
    });
  return notices.join('\n\n');
}
