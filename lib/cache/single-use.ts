import { isObject } from './values.js';

/** The members that give away a value which is used up by reading it. */
interface Suspect {
  next?: unknown;
  body?: unknown;
  readable?: unknown;
  [Symbol.iterator]?(): unknown;
  [Symbol.asyncIterator]?(): unknown;
}

/** Throws a `TypeError` if `value` would be spent by the time that a second reader got it. */
export function refuseSingleUse(value: unknown): void {
  if (isObject(value) && isSingleUse(value)) {
    throw new TypeError(
      'An iterator, stream or Response can be read only once, so cache its contents',
    );
  }
}

/**
 * `value`, unless it is single-use. For a promise, it is one that rejects if its result is. A promise
 * that has members of its own, such as `cancel`, is returned as it is.
 */
export function shareable<V>(value: V): V {
  refuseSingleUse(value);
  const isPlainPromise = value?.constructor === Promise && Object.keys(value).length === 0;
  return isPlainPromise ? ((value as Promise<unknown>).then(shareable) as V) : value;
}

function isSingleUse(value: Suspect): boolean {
  if ('next' in value && typeof value.next === 'function') {
    // A collection may have a `next` too, as jQuery's do, but it makes a new iterator each time.
    const iterate = value[Symbol.iterator] ?? value[Symbol.asyncIterator];
    // With no way to iterate, it is an iterator only if it is nothing more, as a page of results is.
    if (
      iterate
        ? iterate.call(value) === value
        : /^next(,return|,throw)*$/.test(Object.keys(value).join())
    )
      return true;
  }
  if (value.constructor === Object || Array.isArray(value)) return false;
  if ('bodyUsed' in value) return value.body !== null;
  // The reader of a web stream, or Node's `Dir`.
  if ('read' in value && ('releaseLock' in value || ('closeSync' in value && 'path' in value)))
    return true;
  // A web stream, or a transform's pair of them. A connection has such a pair too, and a `close`.
  if ('getReader' in Object('close' in value ? value : (value.readable ?? value))) return true;
  // A Node stream that is there to be written to, such as a socket or a log, can be shared.
  return '_read' in value && ('_transform' in value || !('write' in value));
}
