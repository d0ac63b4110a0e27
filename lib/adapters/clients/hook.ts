import type { Rule } from '../../core/options.js';

/** Goes by shape: a stand-in may come from the other build, or from before a module reset. */
export const standInRule: Rule = [
  'a StandIn, from keyloft/stand-in',
  (value) =>
    typeof Object(value).connect === 'function' && typeof Object(value).goUp === 'function',
];

const SUPPORTED = {
  ioredis: 'ioredis 5.3 or later, ioredis 6, or iovalkey 0.4',
  'node-redis': 'redis 4.6 or later, 5 or 6',
  '@upstash/redis': '@upstash/redis 1.34 or later',
};

/** The error for a client version that lacks what a hook needs, and might go round the stand-in. */
export function hookError(library: keyof typeof SUPPORTED): Error {
  return new Error(
    `This version of ${library} cannot be kept off the network, so it is refused. ` +
      `Use ${SUPPORTED[library]}.`,
  );
}

/** Sets a property that listing, copying and comparing the object all pass over. */
export function setHidden(target: object, key: PropertyKey, value: unknown): void {
  Object.defineProperty(target, key, { value, writable: true, configurable: true });
}

/** Sends the calls of a method through `wrapper`. The method keeps its name and its length. */
export function wrapMethod<Self, Args extends unknown[], Result>(
  owner: object,
  name: string,
  wrapper: (method: (...args: Args) => Result, self: Self, args: Args) => Result,
): void {
  Reflect.set(owner, name, new Proxy(Reflect.get(owner, name), { apply: wrapper }));
}
