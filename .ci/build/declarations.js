// Tree-shaking for declaration files. Most of what lib/ exports is only for its other modules.
import { readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import MagicString from 'magic-string';
import { parseSync, Visitor } from 'rolldown/utils';

const EVERYTHING = '*';

/**
 * The text of each module in `folder` that `entries` lead to, with only the declarations that they
 * lead to. Modules are named by their paths, with no extension.
 */
export function shakeDeclarations(folder, entries) {
  const modules = new Map();

  /** Keeps the parts that `module` exports as `name`, or with `isLocal`, that it knows by it. */
  const need = (module, name, isLocal) => {
    if (!modules.has(module)) modules.set(module, readModule(join(folder, `${module}.d.ts`)));
    for (const part of modules.get(module).parts) {
      const own = isLocal ? part.local : part.exported;
      const isAll = !isLocal && name === EVERYTHING && own !== undefined;
      if (part.isKept || !(isAll || own === name || own === EVERYTHING)) continue;
      part.isKept = true;
      for (const [used, path] of part.uses) {
        if (path === undefined) need(module, used, true);
        else if (path.startsWith('.')) need(resolve(module, path), used, false);
      }
    }
  };

  for (const entry of entries) need(entry, EVERYTHING, false);
  return new Map([...modules].map(([module, file]) => [module, withoutUnused(file)]));
}

/** The module that `importer` means by a relative path. */
export function resolve(importer, path) {
  return posix.join(posix.dirname(importer), path).replace(/\.js$/, '');
}

function readModule(path) {
  // A subclass must learn that such a name is taken, but has no business with what it holds.
  const code = readFileSync(path, 'utf8').replace(
    /(?<=^ +protected readonly \w+: ).+;$/gm,
    'unknown;',
  );
  const { body } = parseSync(path, code).program;
  const parts = body.flatMap((statement) => partsOf(statement).map((it) => ({ ...it, statement })));
  return { code, body, parts };
}

/** What a statement declares, imports or exports. Each use is a name, and where it comes from. */
function partsOf(statement) {
  const path = statement.source?.value;
  if (statement.type === 'ExportAllDeclaration') {
    return [{ exported: EVERYTHING, uses: [[EVERYTHING, path]] }];
  }
  if (statement.specifiers && !statement.declaration) {
    return statement.specifiers.map((specifier) => {
      const { local, imported, exported } = specifier;
      return exported
        ? { specifier, exported: exported.name, uses: [[local.name, path]] }
        : { specifier, local: local.name, uses: [[imported?.name ?? EVERYTHING, path]] };
    });
  }
  const declaration = statement.declaration ?? statement;
  const uses = [];
  const keys = new Set();
  const skipKey = ({ key, computed }) => computed || keys.add(key);
  new Visitor({
    MethodDefinition: skipKey,
    PropertyDefinition: skipKey,
    TSMethodSignature: skipKey,
    TSPropertySignature: skipKey,
    // Any other name, such as a parameter's, may keep a declaration in vain, which does no harm.
    Identifier: (node) => keys.has(node) || uses.push([node.name]),
    TSImportType: ({ source, qualifier }) =>
      uses.push([qualifier?.name ?? EVERYTHING, source.value]),
  }).visit({ type: 'Program', body: [statement] });
  return (declaration.declarations ?? [declaration]).map(({ id }) => ({
    local: id.name,
    exported: statement.declaration ? id.name : undefined,
    uses,
  }));
}

/** A statement goes with the comment above it. */
function withoutUnused({ code, body, parts }) {
  const text = new MagicString(code).append('\nexport {};\n');
  let start = 0;
  for (const statement of body) {
    const own = parts.filter((part) => part.statement === statement);
    const kept = own.filter(({ isKept }) => isKept);
    if (kept.length === 0) {
      text.remove(start, statement.end);
    } else if (kept.length < own.length && kept[0].specifier) {
      const names = kept.map(({ specifier }) => code.slice(specifier.start, specifier.end));
      text.update(own[0].specifier.start, own.at(-1).specifier.end, names.join(', '));
    }
    start = statement.end;
  }
  return text.toString().trimStart();
}
