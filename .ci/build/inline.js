// V8 inlines only about 900 bytes of bytecode into one function, and each call beyond that costs a
// cache about 5 ns. So the build inlines for it. In a method that is tagged `@flatten`, each call of
// a method or function that is tagged `@inline` becomes that one's body, and so on down.
//
// A body that is inlined becomes one expression, so it may hold only declarations, expressions, `if`
// and `return`. A receiver's class is known from the type annotations of fields, so a method that is
// inlined must not be overridden. Anything that can't be inlined fails the build.
import MagicString from 'magic-string';
import { parseSync } from 'rolldown/utils';

/** The plugin. It reads tags and types from the sources, and rewrites the chunks. */
export function inlineTaggedCalls() {
  const tags = new Map();
  const fieldTypes = new Map();
  return {
    name: 'inline-tagged-calls',
    transform: {
      filter: { code: /@(inline|flatten)\b/ },
      handler(code, id) {
        for (const [name, node, gap] of membersOf(parseSync(id, code).program)) {
          const type = node.typeAnnotation?.typeAnnotation;
          fieldTypes.set(
            name,
            (type?.types?.[0] ?? type)?.typeName?.name ?? node.value?.callee?.name,
          );
          tags.set(name, new Set(code.slice(gap, node.start).match(/@(inline|flatten)\b/g)));
        }
      },
    },
    renderChunk(code, { fileName }) {
      const bodies = new Map();
      for (const [name, node] of membersOf(parseSync(fileName, code).program)) {
        if (tags.get(name)?.size) bodies.set(name, node.value ?? node);
      }
      const inlined = new Map([...bodies].filter(([name]) => tags.get(name).has('@inline')));
      const text = new MagicString(code);
      for (const [name, { body, params }] of bodies) {
        if (!tags.get(name).has('@flatten')) continue;
        const flattener = new Flattener(code, inlined, fieldTypes, name);
        text.overwrite(body.start, body.end, flattener.flatten(params, body));
      }
      return text.hasChanged()
        ? { code: text.toString(), map: text.generateMap({ hires: 'boundary' }) }
        : null;
    },
  };
}

/** Top-level functions and the members of top-level classes, with where each one's comment may start. */
function* membersOf(program) {
  let gap = 0;
  for (const statement of program.body) {
    const node = statement.declaration ?? statement;
    const { id, init = node } = node.declarations?.[0] ?? node;
    if (node.type === 'FunctionDeclaration') yield [id.name, node, gap];
    if (init?.body?.type === 'ClassBody') {
      gap = init.body.start;
      for (const member of init.body.body) {
        yield [`${id.name.replace(/\$\d+$/, '')}.${member.key?.name}`, member, gap];
        gap = member.end;
      }
    }
    gap = statement.end;
  }
}

/** Prints one method with its calls inlined. A scope maps a body's names to their text and class. */
class Flattener {
  #temporaries = [];
  #ownNames = new Set();

  constructor(code, inlined, fieldTypes, name) {
    Object.assign(this, { code, inlined, fieldTypes, name });
  }

  flatten(params, body) {
    const scope = new Map([['this', { text: 'this', type: this.name.split('.')[0] }]]);
    for (const param of params) this.#declareOwn((param.left ?? param).name, scope);
    const text = this.#print(body, scope);
    return this.#temporaries.length > 0 ? `{var ${this.#temporaries.join()};${text}}` : text;
  }

  #declareOwn(name, scope, type) {
    this.#ownNames.add(name);
    scope.set(name, { text: name, type });
  }

  #declare(name, scope, type) {
    const text = `inlined$${this.#temporaries.length}`;
    this.#temporaries.push(text);
    scope.set(name, { text, type });
    return text;
  }

  #typeOf(node, scope) {
    if (node?.type === 'MemberExpression')
      return this.#fieldType(node.object, node.property, scope);
    return scope.get(nameOf(node))?.type;
  }

  #fieldType(object, key, scope) {
    return this.fieldTypes.get(`${this.#typeOf(object, scope)}.${key.name}`);
  }

  /** The names that a declarator binds, each with its class and the field that it is read from. */
  #bindings({ id, init }, scope) {
    if (id.type === 'Identifier') return [[id.name, this.#typeOf(init, scope), '']];
    return id.properties.map(({ key, value }) => [
      value.name,
      this.#fieldType(init, key, scope),
      `.${key.name}`,
    ]);
  }

  #print(node, scope) {
    const name = nameOf(node);
    if (scope.has(name)) return scope.get(name).text;
    if (this.#ownNames.has(name)) this.#refuse(`its ${name} would hide the module's`);
    if (/Function/.test(node.type)) this.#refuse('it holds a closure');
    if (node.type === 'VariableDeclarator') {
      for (const [bound, type] of this.#bindings(node, scope)) this.#declareOwn(bound, scope, type);
    }
    if (node.type === 'Property' && node.shorthand)
      return `${node.key.name}:${this.#print(node.value, scope)}`;
    const callee = node.type === 'CallExpression' && this.#calleeOf(node, scope);
    if (callee) return this.#inline(node, callee, scope);
    let text = '';
    let at = node.start;
    for (const child of childrenOf(node)) {
      text += this.code.slice(at, child.start) + this.#print(child, scope);
      at = child.end;
    }
    return text + this.code.slice(at, node.end);
  }

  #calleeOf({ callee, optional }, scope) {
    if (optional || callee.optional) return undefined;
    if (callee.type !== 'MemberExpression') return this.inlined.get(callee.name);
    return this.inlined.get(`${this.#typeOf(callee.object, scope)}.${callee.property.name}`);
  }

  #inline(call, { params, body }, outer) {
    const scope = new Map();
    const steps = [];
    const bind = (name, argument, fallback) => {
      const type = this.#typeOf(argument, outer);
      const text = argument ? this.#print(argument, outer) : 'void 0';
      const isConstant =
        !argument ||
        argument.type === 'Literal' ||
        (outer.has(nameOf(argument)) && !call.arguments.some((it) => assigns(it)));
      if (isConstant && !fallback && !assigns(body, name))
        return scope.set(name, { text: `(${text})`, type });
      const variable = this.#declare(name, scope, type);
      steps.push(`${variable}=${text}`);
      if (fallback)
        steps.push(`${variable}===void 0&&(${variable}=${this.#print(fallback, scope)})`);
    };
    if (call.callee.object) bind('this', call.callee.object);
    params.forEach((param, at) =>
      bind((param.left ?? param).name, call.arguments[at], param.right),
    );
    return `(${[...steps, this.#toExpression(body.body, scope)].join()})`;
  }

  /** Statements as one expression, whose value is what they return. */
  #toExpression([first, ...rest], scope) {
    const then = (step) => `(${step},${this.#toExpression(rest, scope)})`;
    switch (first?.type) {
      case undefined:
        return 'void 0';
      case 'ReturnStatement':
        return first.argument ? `(${this.#print(first.argument, scope)})` : 'void 0';
      case 'ExpressionStatement':
        return then(this.#print(first.expression, scope));
      case 'VariableDeclaration':
        return then(first.declarations.flatMap((it) => this.#toAssignments(it, scope)).join());
      case 'IfStatement': {
        const test = this.#print(first.test, scope);
        const isFinal = contains(first, ({ type }) => type === 'ReturnStatement');
        const [yes, no] = [first.consequent, first.alternate].map((branch) =>
          this.#toExpression(
            [branch?.body ?? branch ?? [], isFinal ? rest : []].flat(),
            new Map(scope),
          ),
        );
        return isFinal ? `((${test})?${yes}:${no})` : then(`(${test})?${yes}:${no}`);
      }
      default:
        return this.#refuse(`it would inline a ${first.type}`);
    }
  }

  #toAssignments(declarator, scope) {
    const { id, init } = declarator;
    if (id.type !== 'Identifier' && !nameOf(init)) this.#refuse('it destructures more than a name');
    const source = init ? this.#print(init, scope) : 'void 0';
    return this.#bindings(declarator, scope).map(
      ([name, type, field]) => `${this.#declare(name, scope, type)}=${source}${field}`,
    );
  }

  #refuse(reason) {
    throw new Error(`Can't flatten ${this.name}: ${reason}`);
  }
}

function nameOf(node) {
  return node?.type === 'ThisExpression'
    ? 'this'
    : node?.type === 'Identifier'
      ? node.name
      : undefined;
}

/** The nodes within a node, in order, without the names of properties. */
export function childrenOf(node) {
  return Object.entries(node)
    .filter(([key]) => node.computed || (key !== 'property' && key !== 'key'))
    .flatMap(([, value]) => value)
    .filter((child) => typeof child?.type === 'string')
    .sort((a, b) => a.start - b.start);
}

function contains(node, matches) {
  return matches(node) || childrenOf(node).some((child) => contains(child, matches));
}

/** Whether a node assigns to the variable `name`, or with no name, to any variable. */
function assigns(node, name) {
  return contains(node, ({ type, left, argument }) => {
    const target = /^(Assignment|Update)Expression$/.test(type) && nameOf(left ?? argument);
    return target && (name === undefined || target === name);
  });
}
