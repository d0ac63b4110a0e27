// How a cache keeps one reader's change to a value from reaching the next.

/**
 * `'shared'` gives every reader the stored object itself. `'frozen'` freezes each value deeply, in
 * place, as it is stored. `'copied'` stores a deep copy, and gives each reader another.
 */
export type ValueMode = 'shared' | 'frozen' | 'copied';

/** Gives the value to pass on in place of `value`. It throws a `TypeError` if there can be none. */
export type Protect = <Value>(value: Value) => Value;

/** What is done to a value as it enters a cache, and as it leaves. */
export interface Isolation {
  readonly admit?: Protect;
  readonly release?: Protect;
}

type Fields = Record<PropertyKey, unknown>;

/** `value` after `protect`, if there is one. */
export function protectedBy<Value>(protect: Protect | undefined, value: Value): Value {
  return protect === undefined ? value : protect(value);
}

export const isObject = (value: unknown): value is object =>
  typeof value === 'object' && value !== null;

/** Names, unlike `instanceof`, also know objects from another realm, such as a Jest sandbox. */
const kindOf = (object: object): string => Object.prototype.toString.call(object).slice(8, -1);

function refuse(kind: string, mode: ValueMode): never {
  throw new TypeError(`A value that holds a ${kind} can't be ${mode}`);
}

/** Primitives need nothing, and a promise stands for its result. */
function protecting(protectObject: (object: object) => unknown): Protect {
  const protect = (value: unknown): unknown => {
    if (!(value instanceof Promise)) return isObject(value) ? protectObject(value) : value;
    const result = value.then(protect);
    // It stands in for a promise whose rejection someone else may have handled.
    result.catch(() => {});
    return result;
  };
  return protect as Protect;
}

/** The methods that change a built-in object whether or not it is frozen. */
const MUTATOR = /^(set|add|delete|clear|getOrInsert)/;

function freeze(root: object): object {
  // A set visits what is added while it is walked, so any depth and any cycle will do.
  const objects = new Set([root]);
  const reach = (item: unknown): unknown => isObject(item) && objects.add(item);
  const mutators: [object, string][] = [];
  for (const object of objects) {
    const kind = kindOf(object);
    if (/^(Map|Set|Date)$/.test(kind)) {
      if (kind !== 'Date')
        for (const pair of (object as Set<unknown>).entries()) pair.forEach(reach);
      for (const name of Object.getOwnPropertyNames(globalThis[kind as 'Map'].prototype)) {
        if (MUTATOR.test(name) && !Object.hasOwn(object, name)) mutators.push([object, name]);
      }
      // One that was frozen by hand can still be changed, and can't be mended.
      if (mutators.at(-1)?.[0] === object && !Object.isExtensible(object))
        refuse(`sealed ${kind}`, 'frozen');
    } else if (!/^(Object|Array|Error|RegExp)$/.test(kind)) refuse(kind, 'frozen');
    if (kind === 'Array') Object.values(object).forEach(reach);
    else for (const name of Reflect.ownKeys(object)) reach((object as Fields)[name]);
  }
  // Only now, so that a value which is refused is left as it was.
  for (const [object, name] of mutators)
    Object.defineProperty(object, name, { value: refuseChange });
  for (const object of objects) Object.freeze(object);
  return root;
}

function refuseChange(): never {
  throw new TypeError('A cached value is frozen');
}

/** Unlike `structuredClone`, this keeps prototypes, and so `Buffer`s and instances of classes. */
function copy(root: object): unknown {
  const copies = new Map<object, object>();
  const copyOf = (item: unknown): unknown => {
    if (!isObject(item)) return item;
    if (!copies.has(item)) copies.set(item, shallowCopy(item));
    return copies.get(item);
  };
  const result = copyOf(root);
  for (const [from, to] of copies) {
    if (ArrayBuffer.isView(to)) continue;
    if (to instanceof Map)
      for (const [key, item] of from as typeof to) to.set(copyOf(key), copyOf(item));
    if (to instanceof Set) for (const item of from as typeof to) to.add(copyOf(item));
    // Listing an array's names is slow, and few have more than their items, as a match has.
    if (Array.isArray(to) && Object.values(from).length === to.length)
      to.forEach((item, at) => (to[at] = copyOf(item)));
    else {
      if (kindOf(to) !== 'Object') Object.assign(to, from);
      for (const name of Reflect.ownKeys(to)) (to as Fields)[name] = copyOf((to as Fields)[name]);
    }
    Object.setPrototypeOf(to, Object.getPrototypeOf(from) as object | null);
  }
  return result;
}

/** A new object of the same kind. Only a plain one has its fields yet, and a collection is empty. */
function shallowCopy(object: object): object {
  const kind = kindOf(object);
  switch (kind) {
    case 'Object':
      return { ...object };
    case 'Array':
      return (object as unknown[]).slice();
    case 'Map':
    case 'Set':
      return new (globalThis[kind] as SetConstructor)();
    case 'Date':
    case 'RegExp':
    case 'URL':
      return new (globalThis[kind] as DateConstructor)(object as Date);
    case 'Error':
      // As the options, it gives its `cause`.
      return Object.assign(new Error((object as Error).message, object), {
        stack: (object as Error).stack,
      });
    case 'ArrayBuffer':
      return (object as ArrayBuffer).slice(0);
  }
  // A `Buffer`'s own `slice` does not copy.
  return kind.endsWith('Array') && ArrayBuffer.isView(object)
    ? Uint8Array.prototype.slice.call(object)
    : refuse(kind, 'copied');
}

const copied = /* @__PURE__ */ protecting(copy);

/** What each mode does. */
export const ISOLATION: Record<ValueMode, Isolation> = {
  shared: {},
  frozen: { admit: /* @__PURE__ */ protecting(freeze) },
  copied: { admit: copied, release: copied },
};
