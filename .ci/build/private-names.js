// Members in the core and in the cache's `Writer` are `private` rather than `#private`, for speed, and no
// minifier may shorten such names. This does, since TypeScript has shown that only the class uses them.
import MagicString from 'magic-string';
import { parseSync } from 'rolldown/utils';
import { childrenOf } from './inline.js';

/** The plugin. It must come before any that reads the names of members. */
export const shortenPrivateNames = {
  name: 'shorten-private-names',
  transform: {
    filter: { id: /[\\/]lib[\\/](core|cache)[\\/].*\.ts$/, code: /\bprivate\b/ },
    handler(code, id) {
      const text = new MagicString(code);
      for (const statement of parseSync(id, code).program.body) {
        const node = statement.declaration ?? statement;
        if (node.type === 'ClassDeclaration') shorten(node, text);
      }
      return { code: text.toString(), map: text.generateMap({ hires: 'boundary' }) };
    },
  },
};

function shorten({ body, superClass }, text) {
  const uses = [...usesIn(body)];
  const members = body.body.filter(({ accessibility }) => accessibility === 'private');
  // A class and its parent share one object. No class in the core has a grandparent.
  const prefix = superClass ? '$' : '_';
  members.forEach(({ key }, at) => {
    const own = uses.filter((use) => use.key.name === key.name);
    // Without types, a name on anything but `this` may or may not be the member.
    if (own.some(({ object }) => object?.type !== 'ThisExpression')) return;
    const short = prefix + at.toString(36);
    for (const use of [{ key }, ...own]) {
      text.update(use.key.start, use.key.end, use.shorthand ? `${short}: ${key.name}` : short);
    }
  });
}

/** Each property that is named within a node, with the object that has it, if that is known. */
function* usesIn(node, parent) {
  if (node.type === 'MemberExpression' && !node.computed)
    yield { key: node.property, object: node.object };
  if (node.type === 'ObjectPattern') {
    for (const { key, shorthand } of node.properties)
      if (key) yield { key, shorthand, object: parent.init };
  }
  for (const child of childrenOf(node)) yield* usesIn(child, node);
}
