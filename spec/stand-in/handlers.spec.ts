// Handlers hold no data logic: they parse, call typed methods, and shape replies.

import { readdirSync, readFileSync } from 'node:fs';
import { join, posix, sep } from 'node:path';
import { expect, it } from 'vitest';

const lib = join(import.meta.dirname, '../../lib');

const handlers = readdirSync(lib, { recursive: true, encoding: 'utf8' })
  .map((file) => file.replaceAll(sep, '/'))
  .filter((file) => /^(?:types\/[^/]+|stand-in)\/handlers.*\.ts$/.test(file));

/** The ways to stored data. SORT has an option called `store`. */
const WAY_IN = /\b(?:Store|Keyspace|storeOf)\b|(?<!options)\.(?:stores?|keyspace)\b|\['store'\]/;

/** What a type's handlers may run, besides one another: parsers, checks of arguments, and texts. */
const MAY_RUN =
  /^(?:core|encoding|protocol)\/|handlers|commands|\/(?:errors|counts|lifetime|stream-id|geo\/(?:search|units)|search\/format|json\/(?:parse|stringify|path\/syntax))\.js$/;

function codeOf(file: string): string {
  return readFileSync(join(lib, file), 'utf8').replace(/\/\*.*?\*\/|\/\/[^\n]*/gs, '');
}

it('finds the handlers', () => {
  expect(handlers).toContain('types/hash/handlers.ts');
  expect(handlers).toContain('types/stream/handlers/groups.ts');
  expect(handlers).toContain('stand-in/handlers/server.ts');
});

it('lets no handler reach a store or a keyspace', () => {
  expect(handlers.filter((file) => WAY_IN.test(codeOf(file)))).toEqual([]);
});

it("lets no type's handler use a structure", () => {
  const imports = handlers
    .filter((file) => file.startsWith('types/'))
    .flatMap((file) =>
      [...codeOf(file).matchAll(/^import (?!type )[^;]*'([^']+)';/gm)].map(([, path]) => ({
        file,
        target: posix.join(posix.dirname(file), path),
      })),
    );
  expect(imports).not.toEqual([]);
  expect(imports.filter(({ target }) => !MAY_RUN.test(target))).toEqual([]);
});
