const PURE = '/*@__PURE__*/';

/**
 * Lets a user's bundler drop each unused declaration of a chunk. `sideEffects: false` lets it drop
 * only whole files, and within one it keeps whatever it can't prove harmless, such as a class with a
 * computed key or a table built by a call. No declaration in lib/ is there for its effect, so its
 * calls are marked as pure. Where that is not enough, the whole value becomes such a call. That is
 * the last resort, because V8 compiles each one apart, and an arrow function there twice.
 */
export function makeShakable(statement, text) {
  if (statement.type !== 'VariableDeclaration') return;
  const { kind, start, declarations } = statement;
  // The bundler declares classes with `var`, which V8 can't treat as constant.
  if (kind === 'var') text.update(start, start + kind.length, 'const');
  for (const { id, init } of declarations) {
    // An anonymous class takes the name of its variable, to which a clash adds a suffix.
    const name = init?.type === 'ClassExpression' && !init.id && id.name.replace(/\$\d+$/, '');
    const calls = [];
    if (isInert(init, calls) && (!name || name === id.name)) {
      for (const call of calls) text.appendLeft(call.start, PURE);
    } else {
      const [before, after] = name ? [`{${name}:`, `}.${name}`] : ['', ''];
      text.appendLeft(init.start, `${PURE}(function(){return(${before}`);
      text.appendLeft(init.end, `${after})})()`);
    }
  }
}

/** Whether every bundler can see that `node` has no effect, once its `calls` are marked. */
function isInert(node, calls) {
  const areInert = (nodes) => nodes.every((child) => isInert(child, calls));
  switch (node?.type) {
    case undefined:
    case 'Literal':
    case 'Identifier':
    case 'ArrowFunctionExpression':
    case 'FunctionExpression':
      return true;
    case 'TemplateLiteral':
      return node.expressions.length === 0;
    case 'UnaryExpression':
      return node.argument.type === 'Literal';
    case 'ArrayExpression':
      return areInert(node.elements);
    case 'ObjectExpression':
      return areInert(node.properties);
    case 'ClassExpression':
      return areInert([node.superClass, ...node.body.body]);
    case 'Property':
    case 'MethodDefinition':
      return !node.computed && isInert(node.value, calls);
    case 'PropertyDefinition':
      return !node.computed && (!node.static || isInert(node.value, calls));
    case 'CallExpression':
    case 'NewExpression':
      calls.push(node);
      return node.callee.type === 'Identifier' && areInert(node.arguments);
    default:
      return false;
  }
}
