// `keyloft/decorators`: `@cached`, under standard and experimental decorators.
import { memoize, type MemoizeControls, type MemoizeOptions } from '../cache/memoize.js';
import { INTERNALS } from '../core/internals.js';
import { callback, check, checkOptions, hasMethod, type Rules } from '../core/options.js';
import type { AnyLoadingCache } from '../loading/loading-cache.js';
import { writeRules } from '../loading/options.js';

/** A method with these parameters. */
type Method<Args extends unknown[] = never[]> = (...args: Args) => unknown;

/** Options for a method whose results are kept in a `LoadingCache`, and so shared by all its objects. */
export interface CachedInOptions<This, Args extends unknown[], K> {
  /** The cache, or a function that finds it on the object. The method must return a promise. */
  cache: CacheFor<K> | ((object: This) => CacheFor<K>);
  /** Gives a call's key in that cache, which must say everything that the result depends on. */
  key: (this: This, ...args: Args) => K;
  /** How long a result stays fresh, in place of the cache's `ttl`. */
  ttl?: number;
  /** Names by which `deleteTag` finds a result, or a function that gives them for a call. */
  tags?: readonly string[] | ((this: This, ...args: Args) => readonly string[]);
}

/** A `LoadingCache` with these keys, and any values. */
type CacheFor<K> = Pick<AnyLoadingCache<K>, 'has' | 'markStale'>;

/** A decorator for a method or a getter that gives a `Result`, under either kind of decorators. */
export interface CachedDecorator<Result = unknown> {
  <F extends (...args: never[]) => Result>(method: F, context: { kind: 'method' | 'getter' }): F;
  <T>(
    target: object,
    name: string | symbol,
    descriptor: TypedPropertyDescriptor<T>,
  ): TypedPropertyDescriptor<T>;
}

/** The type of `cached`, which may be used with options or without. */
export interface Cached extends CachedDecorator {
  /** Has each call go through the cache's `wrap`. */
  <This, Args extends unknown[], K>(
    options: CachedInOptions<This, Args, K>,
  ): CachedDecorator<PromiseLike<unknown>>;
  /** Memoizes the method. Each object has its own results, within one bound for all of them. */
  <Args extends unknown[] = never[]>(options?: MemoizeOptions<Method<Args>>): CachedDecorator;
}

type Options = MemoizeOptions<Method> | CachedInOptions<unknown, unknown[], unknown>;

/** What the reflect-metadata package adds to `Reflect`. */
interface Metadata {
  getOwnMetadataKeys?(target: object): unknown[];
  getOwnMetadata(key: unknown, target: object): unknown;
  defineMetadata(key: unknown, value: unknown, target: object): void;
}

/**
 * Caches the results of a method or a getter, without keeping its objects alive. It takes the
 * options of `memoize`, or a `LoadingCache` and a key. Metadata that other decorators have put on
 * the method, as NestJS's do, is kept.
 */
export const cached = ((...args: unknown[]): unknown =>
  args.length > 1
    ? decorate({}, args)
    : (...use: unknown[]): unknown =>
        decorate((args[0] as Options | undefined) ?? {}, use)) as Cached;

/** The `invalidate`, `clear` and `stats` of a method that `@cached` has memoized, with their types. */
export function controlsOf<F extends Method>(method: F): MemoizeControls<F> {
  check('method', method, [
    'a method that @cached has memoized',
    () => INTERNALS in Object(method),
  ]);
  return method as F & MemoizeControls<F>;
}

function decorate(options: Options, [target, context, descriptor]: unknown[]): unknown {
  if (typeof context === 'object') {
    const { kind } = context as DecoratorContext;
    if (kind === 'method' || kind === 'getter') return replacement(target as Method, options);
  } else {
    const parts = Object(descriptor) as { get?: Method; value?: unknown };
    const part = parts.get ? 'get' : 'value';
    const method = parts[part];
    if (typeof method === 'function')
      return { ...parts, [part]: replacement(method as Method, options) };
  }
  throw new TypeError('@cached is for methods and getters');
}

function replacement(method: Method, options: Options): Method {
  const wrapper = 'cache' in options ? throughCache(method, options) : memoize(method, options);
  const metadata = Reflect as object as Metadata;
  for (const key of metadata.getOwnMetadataKeys?.(method) ?? []) {
    metadata.defineMetadata(key, metadata.getOwnMetadata(key, method), wrapper);
  }
  return wrapper;
}

function throughCache(
  method: Method,
  options: CachedInOptions<unknown, unknown[], unknown>,
): Method {
  const rules: Rules<typeof options> = {
    cache: [
      'a LoadingCache, or a function that gives one',
      (value) => callback[1](value) || hasMethod(value, 'wrap'),
    ],
    key: callback,
    ttl: writeRules.ttl,
    tags: [
      'an array of strings, or a function that gives one',
      (value) => callback[1](value) || writeRules.tags[1](value),
    ],
  };
  checkOptions(options, rules);
  const { cache, key, ttl, tags } = options;
  check('cache', cache, rules.cache);
  check('key', key, callback);
  function wrapper(this: unknown, ...args: never[]): Promise<unknown> {
    try {
      const found = (typeof cache === 'function' ? cache(this) : cache) as AnyLoadingCache;
      return found.wrap(key.apply(this, args), () => method.apply(this, args), {
        ttl,
        tags: typeof tags === 'function' ? tags.apply(this, args) : tags,
      });
    } catch (error) {
      return Promise.reject(error);
    }
  }
  return Object.defineProperties(wrapper, {
    name: { value: method.name },
    length: { value: method.length },
  });
}
