const DEEPEST = 500;
const LONGEST = 2 ** 24;
/** How many lists of field names are remembered, and how long their texts may be in all. */
const MOST_LAYOUTS = 256;
const MOST_LAYOUT_TEXT = 2 ** 18;
/** A longer text has no abbreviation, since that would keep it for good. */
const LONGEST_ABBREVIATED = 1024;

/** What objects with one list of field names have in common. */
interface Layout {
  readonly names: readonly string[];
  readonly sorted: readonly string[];
  /** Says which fields there are. Their values follow it. */
  readonly text: string;
}

/** By their first names. Sorting and writing the names would take as long as all the rest. */
const layouts = /* @__PURE__ */ new Map<string | undefined, Layout[]>();
let layoutCount = 0;
let layoutText = 0;
/** Short texts for the first layouts. None is ever dropped, so a structure keeps its key. */
const abbreviations = /* @__PURE__ */ new Map<string, string>();

/** The starts of short strings and arrays, since each joining of two texts counts. */
const STRING_STARTS = /* @__PURE__ */ Array.from({ length: 64 }, (_, length) => `"${length}:`);
const ARRAY_STARTS = /* @__PURE__ */ Array.from({ length: 64 }, (_, length) => `[${length}:`);

const float = /* @__PURE__ */ new Float64Array(1);
const floatBytes = /* @__PURE__ */ (() => new Uint8Array(float.buffer))();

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
  return append('', value, depth);
}

/** The same for a call's arguments, of which only the items count. */
export function argumentsKey(args: readonly unknown[]): string {
  return appendItems('', args, 1);
}

function append(key: string, value: unknown, depth: number): string {
  refuseIfLong(key.length);
  // A `switch` would have V8 work out the type's name.
  if (typeof value === 'string')
    return key + ((STRING_STARTS[value.length] ?? `"${value.length}:`) + value);
  if (typeof value === 'number') return key + numberKey(value);
  if (typeof value === 'object' && value !== null) return appendObject(key, value, depth + 1);
  if (typeof value === 'boolean') return key + (value ? 't' : 'f');
  if (value === null) return `${key}l`;
  if (value === undefined) return `${key}u`;
  if (typeof value === 'bigint') return `${key}${value}n`;
  const name = typeof value === 'symbol' ? Symbol.keyFor(value) : undefined;
  return name === undefined ? key + identityKey(value as WeakKey) : append(`${key}@`, name, depth);
}

/** Writing digits is slow, so a 32-bit integer is a plus sign and its four bytes. */
function numberKey(number: number): string {
  if (!Object.is(number | 0, number)) return floatKey(number);
  const PLUS = 0x2b;
  return String.fromCharCode(
    PLUS,
    number >>> 24,
    (number >> 16) & 255,
    (number >> 8) & 255,
    number & 255,
  );
}

/** Any other number is a point and its eight bytes, apart from `NaN`, whose bytes vary. */
function floatKey(number: number): string {
  if (Number.isNaN(number)) return 'N';
  const POINT = 0x2e;
  float[0] = number;
  const b = floatBytes;
  return String.fromCharCode(POINT, b[0], b[1], b[2], b[3], b[4], b[5], b[6], b[7]);
}

function appendObject(key: string, object: object, depth: number): string {
  if (depth > DEEPEST) {
    throw new RangeError(`A structural key may not be circular, or nested over ${DEEPEST} deep`);
  }
  const prototype = Object.getPrototypeOf(object) as object | null;
  const kind = kindOf(object, prototype);
  if (kind === 'Object') return appendFields(key, object, depth);
  if (kind !== 'Array') return key + otherKey(object, prototype, kind, depth);
  // An array's own keys are its indices, then `length`, and then any that it was given.
  const { length } = object as unknown[];
  const names = Reflect.ownKeys(object);
  return names.length === length + 1 && names[length] === 'length'
    ? appendItems(key + (ARRAY_STARTS[length] ?? `[${length}:`), object as unknown[], depth)
    : appendFields(`${key}Array`, object, depth);
}

function appendItems(key: string, items: readonly unknown[], depth: number): string {
  for (let at = 0; at < items.length; at++) key = append(key, items[at], depth);
  refuseIfLong(key.length);
  return key;
}

function appendFields(key: string, object: object, depth: number): string {
  const fields = object as Record<string | symbol, unknown>;
  const symbols = Object.getOwnPropertySymbols(object);
  if (symbols.length > 0) key += symbolsKey(fields, symbols, depth);
  const names = Object.getOwnPropertyNames(object);
  const { sorted, text } = layoutOf(names);
  key += text;
  for (let at = 0; at < sorted.length; at++) key = append(key, fields[sorted[at]], depth);
  refuseIfLong(key.length);
  return key;
}

function symbolsKey(fields: Record<symbol, unknown>, symbols: symbol[], depth: number): string {
  const pairs = symbols.map((symbol): [symbol, unknown] => [symbol, fields[symbol]]);
  return `(${unorderedKey(pairs, depth)})`;
}

function layoutOf(names: string[]): Layout {
  const known = layouts.get(names[0]);
  for (let turn = 0; known !== undefined && turn < known.length; turn++) {
    const others = known[turn].names;
    if (others.length !== names.length) continue;
    let at = 1;
    while (at < names.length && others[at] === names[at]) at++;
    if (at >= names.length) return known[turn];
  }
  return addLayout(names);
}

function addLayout(names: string[]): Layout {
  const sorted = [...names].sort();
  const text = `{${JSON.stringify(sorted)}`;
  if (text.length > MOST_LAYOUT_TEXT) return { names, sorted, text };
  const { size } = abbreviations;
  if (size < MOST_LAYOUTS && text.length <= LONGEST_ABBREVIATED && !abbreviations.has(text))
    abbreviations.set(text, `{${size}:`);
  const layout = { names, sorted, text: abbreviations.get(text) ?? text };
  if (layoutCount === MOST_LAYOUTS || layoutText + text.length > MOST_LAYOUT_TEXT) {
    layouts.clear();
    layoutCount = layoutText = 0;
  }
  layoutCount++;
  layoutText += text.length;
  layouts.set(names[0], [layout, ...(layouts.get(names[0]) ?? []).slice(0, 7)]);
  return layout;
}

/** The key of an object that is neither plain nor an array. */
function otherKey(
  object: object,
  prototype: object | null,
  kind: string | undefined,
  depth: number,
): string {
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

function unorderedKey(pairs: Iterable<[unknown, unknown]>, depth: number): string {
  let length = 0;
  const parts = Array.from(pairs, ([key, value]) => {
    const part = `${structuralKey(key, depth)}=${structuralKey(value, depth)}`;
    refuseIfLong((length += part.length));
    return part;
  });
  return parts.sort().join();
}

function identityKey(thing: WeakKey): string {
  if (!identities.has(thing)) identities.set(thing, ++lastIdentity);
  return `#${identities.get(thing)},`;
}

/** An object that is reached by many routes is written once for each, which can be exponential. */
function refuseIfLong(length: number): void {
  if (length > LONGEST)
    throw new RangeError(`A structural key may not exceed ${LONGEST} characters`);
}
