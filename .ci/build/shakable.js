/** Initial values that every bundler already knows to have no effect. */
const INERT = /^(Literal|Identifier|ArrowFunctionExpression|FunctionExpression)$/;

/**
 * Lets a user's bundler drop each unused declaration of a chunk. `sideEffects: false` lets it drop
 * only whole files, and within one it keeps whatever it can't prove harmless, such as a class with a
 * computed key or a table built by a call. No declaration in lib/ is there for its effect, so each
 * becomes a call that is marked as pure. V8 would parse an arrow function there twice.
 */
export function makeShakable(statement, text) {
  if (statement.type !== 'VariableDeclaration') return;
  const { kind, start, declarations } = statement;
  // The bundler declares classes with `var`, which V8 can't treat as constant.
  if (kind === 'var') text.update(start, start + kind.length, 'const');
  for (const { id, init } of declarations) {
    if (!init || INERT.test(init.type)) continue;
    // An anonymous class takes the name of its variable, to which a clash adds a suffix.
    const name = init.type === 'ClassExpression' && !init.id && id.name.replace(/\$\d+$/, '');
    const [before, after] = name ? [`{${name}:`, `}.${name}`] : ['', ''];
    text.appendLeft(init.start, `/*@__PURE__*/(function(){return(${before}`);
    text.appendLeft(init.end, `${after})})()`);
  }
}
