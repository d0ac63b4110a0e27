// Takes from Node what React Native lacks on the Hermes releases before 260318099. Given the argument
// `polyfilled`, it leaves what docs/runtimes.md asks for, in the least capable form that is in use.
import { AbortController, AbortSignal } from 'abort-controller';

export const isPolyfilled = process.argv.includes('polyfilled');

const words = (text: string) => text.trim().split(/\s+/);

const GLOBALS = words(`
  globalThis undefined NaN Infinity parseInt parseFloat isNaN isFinite escape unescape atob btoa
  decodeURI decodeURIComponent encodeURI encodeURIComponent Math JSON Reflect Proxy Promise
  Object Function Boolean Number BigInt String Symbol Date RegExp Array Map Set WeakMap WeakSet
  Error EvalError RangeError ReferenceError SyntaxError TypeError URIError ArrayBuffer DataView
  Int8Array Int16Array Int32Array Uint8Array Uint8ClampedArray Uint16Array Uint32Array
  Float32Array Float64Array BigInt64Array BigUint64Array TextEncoder console queueMicrotask
  clearTimeout setImmediate clearImmediate`);

const iteratorPrototype = Object.getPrototypeOf(Object.getPrototypeOf([].values()));
const MISSING_MEMBERS: [owner: object, names: string][] = [
  [Object, 'groupBy'],
  [Map, 'groupBy'],
  [Array, 'fromAsync'],
  [Promise, 'withResolvers try'],
  [Array.prototype, 'toSorted'],
  [Object.getPrototypeOf(Uint8Array.prototype), 'toSorted toReversed with'],
  [ArrayBuffer.prototype, 'resize transfer transferToFixedLength detached'],
  [String.prototype, isPolyfilled ? 'toWellFormed' : 'toWellFormed isWellFormed'],
  [Set.prototype, 'union intersection difference symmetricDifference'],
  [Set.prototype, 'isSubsetOf isSupersetOf isDisjointFrom'],
  [iteratorPrototype, 'map filter take drop flatMap reduce toArray forEach some every find'],
];

/** A well-known symbol can't be deleted, so `Symbol` itself is replaced. */
function symbolWithout(missing: string[]) {
  const original = Symbol;
  const members = Object.entries(Object.getOwnPropertyDescriptors(original));
  return Object.defineProperties(
    (description?: string) => original(description),
    Object.fromEntries(members.filter(([name]) => !missing.includes(name))),
  );
}

/** Like Expo's, which takes the place of the engine's own. */
class Utf8Decoder extends TextDecoder {
  constructor(label = 'utf-8', options?: TextDecoderOptions) {
    if (label !== 'utf-8') throw new RangeError(`Unknown encoding: ${label}`);
    super(label, options);
  }
}

const {
  setTimeout: nodeSetTimeout,
  performance: nodePerformance,
  process: nodeProcess,
} = globalThis;
const replacements = {
  AbortController,
  AbortSignal,
  Symbol: symbolWithout(words(`dispose asyncDispose ${isPolyfilled ? '' : 'asyncIterator'}`)),
  TextDecoder: isPolyfilled ? Utf8Decoder : undefined,
  navigator: { product: 'ReactNative' },
  process: { env: {} },
  performance: {
    now: () => nodePerformance.now(),
    timeOrigin: isPolyfilled ? nodePerformance.timeOrigin : undefined,
  },
  setTimeout: (callback: () => void, delay: number) => Number(nodeSetTimeout(callback, delay)),
};

/** Ends the process, which the timers would keep alive, since they are numbers with no `unref`. */
export function finish(output: string) {
  nodeProcess.stdout.write(output, () => nodeProcess.exit());
}

for (const [owner, names] of MISSING_MEMBERS) {
  for (const name of words(names)) Reflect.deleteProperty(owner, name);
}
for (const name of Object.getOwnPropertyNames(globalThis)) {
  if (!GLOBALS.includes(name)) Reflect.deleteProperty(globalThis, name);
}
Object.assign(globalThis, replacements);
