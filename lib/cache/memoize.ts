import { INTERNALS } from '../core/internals.js';
import { callback, check, checkOptions, duration, flag, type Rules } from '../core/options.js';
import type { KeyspaceOptions } from '../core/settings.js';
import type { CacheStats } from './cache.js';
import { rejoining } from './memoize-rejoin.js';
import { Results, type ResultOptions } from './memoize-results.js';
import { argumentsKey, structuralKey } from './memoize-structure.js';
import { cacheRules, type Lifetime } from './options.js';
import type { ValueMode } from './values.js';

/** Any function. */
type Callable = (...args: never[]) => unknown;

/** Options for `memoize`. Given no bound, it keeps 10,000 results. */
export interface MemoizeOptions<F extends Callable> extends KeyspaceOptions, Lifetime {
  /** Gives the one value that identifies a call, in place of its arguments. */
  key?: (this: ThisParameterType<F>, ...args: Parameters<F>) => unknown;
  /** Compares arguments, or the result of `key`, by their contents instead of their identity. */
  structural?: boolean;
  /** Whether callers share each result, which is the default, or get it frozen or copied. */
  values?: ValueMode;
  /** How long calls share a pending promise before the next tries again. Defaults to a minute. */
  shareFor?: number;
  /** The bytes that a result holds, in place of the estimate. A promise is weighed by its value. */
  sizeOf?: (result: Awaited<ReturnType<F>>) => number;
}

/** What `memoize` adds to a function. */
export interface MemoizeControls<F extends Callable> {
  /** Forgets the result for these arguments, whatever its `this`. Says whether there was one. */
  invalidate(...args: Parameters<F>): boolean;
  /** Forgets every result, and every call in progress. */
  clear(): void;
  /** The counts so far, and the present size. A call that shares one in progress is a hit. */
  stats(): CacheStats;
}

/** A memoized function, with the type of the original: overloads, generics and `this` included. */
export type Memoized<F extends Callable> = F & MemoizeControls<F>;

/**
 * Remembers the results of `fn`. Every argument counts, and so does `this`: primitives by type and
 * value, and objects by identity. Calls share a promise while it is pending, and its TTL runs from
 * its fulfilment. A method does not keep its objects alive. Nothing is kept of a call that throws or
 * rejects. A result that can be read only once, such as a generator, a stream or a `Response`, is
 * refused with a `TypeError`.
 */
export function memoize<F extends Callable>(fn: F, options: MemoizeOptions<F> = {}): Memoized<F> {
  check('fn', fn, callback);
  if (Object.prototype.toString.call(fn).includes('Generator')) {
    throw new TypeError(
      'A generator can be read only once, so memoize a function that returns an array',
    );
  }
  const { onRemove: _onRemove, ...inherited } = cacheRules;
  const rules: Rules<MemoizeOptions<F>> = {
    ...inherited,
    key: callback,
    structural: flag,
    shareFor: duration,
  };
  checkOptions(options, rules);
  const { key: keyOf, structural, ...cacheOptions } = options;
  const results = new Results(cacheOptions as ResultOptions);
  if (structural) results.cache[INTERNALS].keyspace.settings.buildsKeys = true;

  const identify = (receiver: unknown, args: unknown[]): unknown => {
    if (!keyOf) return argumentsKey(args);
    const key: unknown = Reflect.apply(keyOf, receiver, args);
    return structural ? structuralKey(key) : key;
  };
  function byKey(this: unknown, ...args: never[]): unknown {
    const key = identify(this, args);
    const known = results.find(this, key);
    return known ? known.returned : results.keep(fn.apply(this, args), this, key);
  }
  function byArguments(this: unknown, ...args: never[]): unknown {
    const known = results.find(this, ...args);
    return known ? known.returned : results.keep(fn.apply(this, args), this, ...args);
  }
  const call = keyOf || structural ? byKey : byArguments;
  const shared = results.joined ? rejoining(call, results.joined) : call;
  const { release } = results.isolation;
  function released(this: unknown, ...args: never[]): unknown {
    return release!(shared.apply(this, args));
  }
  const memoized = release ? released : shared;

  Object.defineProperties(memoized, { name: { value: fn.name }, length: { value: fn.length } });
  return Object.assign(memoized as Callable as F, {
    invalidate(this: unknown, ...args: unknown[]) {
      const receiver = this === memoized ? undefined : this;
      return results.forget(call === byKey ? [identify(receiver, args)] : args);
    },
    clear: () => results.clear(),
    stats: () => results.stats(),
    [INTERNALS]: results,
  });
}
