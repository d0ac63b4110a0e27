import { posix } from 'node:path';
import MagicString from 'magic-string';
import { parseSync } from 'rolldown/utils';

const PROLOGUE = '"use strict"; Object.defineProperty(exports, "__esModule", { value: true });';

/** Turns the CommonJS dependencies into ES modules. The bundler's helpers would be one more file. */
export const fromCommonJs = {
  name: 'from-require',
  transform: {
    filter: { id: /node_modules[\\/](denque|http-cache-semantics|luaparse|porter2)[\\/]/ },
    handler(code) {
      const body = `const exports = {}, module = { exports }; ${code}\nreturn module.exports;`;
      // Their sources would add 150 kB to the maps, and nobody steps through them here.
      return { code: `export default (function () { ${body} })();`, map: { mappings: '' } };
    },
  },
};

/**
 * Turns a chunk from an ES module into CommonJS. The bundler's own conversion reaches another chunk
 * through a getter at each use, which hot paths would feel. No export of lib/ ever changes, and the
 * chunks have no cycle, so here each import is read once. No line moves, so both formats can share
 * one source map.
 */
export function toCommonJs({ fileName, code }) {
  const text = new MagicString(code).prepend(PROLOGUE);
  for (const statement of parseSync(fileName, code).program.body) {
    if (statement.type === 'ImportDeclaration') {
      text.update(statement.start, statement.end, toRequire(statement));
    } else if (statement.type === 'ExportNamedDeclaration') {
      text.update(statement.start, statement.end, toExports(statement));
    }
  }
  const map = posix.relative(posix.dirname(`cjs/${fileName}`), `esm/${fileName}.map`);
  return text.replace(/(?<=^\/\/# sourceMappingURL=).+/m, map).toString();
}

function toRequire({ specifiers, source }) {
  const required = `require(${source.raw});`;
  if (specifiers.length === 0) return required;
  const [{ type, local }] = specifiers;
  if (type !== 'ImportSpecifier') return `const ${local.name} = ${required}`;
  const names = specifiers.map(({ imported, local }) => `${imported.name}: ${local.name}`);
  return `const { ${names.join(', ')} } = ${required}`;
}

function toExports({ specifiers, source }) {
  const owner = source ? `require(${source.raw}).` : '';
  return specifiers
    .map(({ exported, local }) => `exports.${exported.name} = ${owner}${local.name};`)
    .join(' ');
}
