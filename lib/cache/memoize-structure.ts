const DEEPEST = 500;
const LONGEST = 2 ** 24;
const FEW = 12;

/** A number for each thing that is compared by identity. It does not keep them alive. */
const identities = /* @__PURE__ */ new WeakMap<WeakKey, number>();
let lastIdentity = 0;

/**
 * A text that is equal for two values exactly when their structure is. Every part starts with its
 * kind and has a clear end, so no value can pose as another. The members of objects, maps and sets
 * are sorted. Functions, symbols and instances of other classes may have state that can't be seen,
 * so they stand for themselves.
 */
export function structuralKey(value: unknown, depth = 0): string {
  switch (typeof value) {
    case 'string':
      return `"${value.length}:${value}`;
    case 'bigint':
      return `${value}n`;
    case 'symbol': {
      const name = Symbol.keyFor(value);
      return name === undefined ? identityKey(value) : `@${structuralKey(name)}`;
    }
    case 'function':
      return identityKey(value);
    case 'object':
      return value === null ? 'null' : objectKey(value, depth + 1);
    default:
      return Object.is(value, -0) ? '-0' : String(value);
  }
}

function objectKey(object: object, depth: number): string {
  if (depth > DEEPEST) {
    throw new RangeError(`A structural key may not be circular, or nested over ${DEEPEST} deep`);
  }
  const prototype = Object.getPrototypeOf(object) as object | null;
  const kind = kindOf(object, prototype);
  if (kind === 'Object') return `{${fieldsKey(object, depth)}}`;
  if (kind === 'Array') return arrayKey(object as unknown[], depth);
  if (ArrayBuffer.isView(object)) {
    refuseIfLong(object.byteLength);
    const bytes = new Uint8Array(object.buffer, object.byteOffset, object.byteLength);
    // A subclass, such as Buffer, behaves differently with the same bytes.
    return `${kind ?? identityKey(prototype!)}(${bytes.join()})`;
  }
  switch (kind) {
    case 'Map':
      return `Map(${unorderedKey(object as Map<unknown, unknown>, depth)})`;
    case 'Set':
      return `Set(${unorderedKey(
        Array.from(object as Set<unknown>, (member) => [member, 0]),
        depth,
      )})`;
    case 'Date':
      return `Date(${(object as Date).getTime()})`;
    case 'RegExp':
      return `RegExp(${structuralKey((object as RegExp).toString())})`;
    default:
      return identityKey(object);
  }
}

/** The name of the built-in class that made `object`, unless a subclass did. */
function kindOf(object: object, prototype: object | null): string | undefined {
  // Names, unlike `instanceof`, also know objects from another realm, such as a Jest sandbox.
  const tag = Object.prototype.toString.call(object);
  if (tag === '[object Object]' && prototype === Object.prototype) return 'Object';
  if (tag === '[object Array]' && prototype === Array.prototype) return 'Array';
  const kind = tag.slice(8, -1);
  const isDirect =
    prototype === null ||
    (Object.hasOwn(prototype, 'constructor') && prototype.constructor.name === kind);
  return isDirect ? kind : undefined;
}

function fieldsKey(object: object, depth: number): string {
  const fields = object as Record<string | symbol, unknown>;
  let key = '';
  for (const name of sorted(Object.getOwnPropertyNames(object))) {
    key += `${name.length}:${name}${structuralKey(fields[name], depth)},`;
    refuseIfLong(key.length);
  }
  const symbols = Object.getOwnPropertySymbols(object);
  if (symbols.length === 0) return key;
  return (
    key +
    unorderedKey(
      symbols.map((symbol) => [symbol, fields[symbol]]),
      depth,
    )
  );
}

function arrayKey(array: unknown[], depth: number): string {
  // An array's own keys are its indices, then `length`, and then any that it was given.
  const names = Reflect.ownKeys(array);
  const hasOnlyItems = names.length === array.length + 1 && names[array.length] === 'length';
  if (!hasOnlyItems) return `Array(${fieldsKey(array, depth)})`;
  let key = '[';
  for (const item of array) {
    key += `${structuralKey(item, depth)},`;
    refuseIfLong(key.length);
  }
  return `${key}]`;
}

function unorderedKey(pairs: Iterable<[unknown, unknown]>, depth: number): string {
  let length = 0;
  const parts = Array.from(pairs, ([key, value]) => {
    const part = `${structuralKey(key, depth)}=${structuralKey(value, depth)}`;
    refuseIfLong((length += part.length));
    return part;
  });
  return sorted(parts).join();
}

/** Sorts in place. For a few texts, `sort` spends far longer on starting than on sorting. */
function sorted(texts: string[]): string[] {
  if (texts.length > FEW) return texts.sort();
  for (let next = 1; next < texts.length; next++) {
    const text = texts[next];
    let at = next;
    for (; at > 0 && texts[at - 1] > text; at--) texts[at] = texts[at - 1];
    texts[at] = text;
  }
  return texts;
}

function identityKey(thing: WeakKey): string {
  if (!identities.has(thing)) identities.set(thing, ++lastIdentity);
  return `#${identities.get(thing)}`;
}

/** An object that is reached by many routes is written once for each, which can be exponential. */
function refuseIfLong(length: number): void {
  if (length > LONGEST)
    throw new RangeError(`A structural key may not exceed ${LONGEST} characters`);
}
