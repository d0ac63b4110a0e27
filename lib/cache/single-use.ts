/** The members that give away a value which is used up by reading it. */
interface Suspect {
  next?: unknown;
  body?: unknown;
  readable?: unknown;
  [Symbol.iterator]?(): unknown;
  [Symbol.asyncIterator]?(): unknown;
}

const BARE_ITERATOR = /^next(,return|,throw)*$/;

/** Throws a `TypeError` if `value` would be spent by the time that a second reader got it. */
export function refuseSingleUse(value: unknown): void {
  if (typeof value === 'object' && value !== null && isSingleUse(value)) {
    throw new TypeError(
      'An iterator, a stream or a Response can be read only once, so cache its contents instead',
    );
  }
}

/**
 * `value`, unless it is single-use. For a promise, it is one that rejects if its result is. A promise
 * that has members of its own, such as `cancel`, is returned as it is.
 */
export function shareable<V>(value: V): V {
  refuseSingleUse(value);
  const isPlainPromise =
    value instanceof Promise && value.constructor === Promise && Object.keys(value).length === 0;
  return isPlainPromise ? (value.then(shareable) as V) : value;
}

function isSingleUse(value: Suspect): boolean {
  if ('next' in value && typeof value.next === 'function') {
    // A collection may have a `next` too, as jQuery's do, but it makes a new iterator each time.
    const iterate = value[Symbol.iterator] ?? value[Symbol.asyncIterator];
    // With no way to iterate, it is an iterator only if it is nothing more, as a page of results is.
    if (iterate ? iterate.call(value) === value : BARE_ITERATOR.test(Object.keys(value).join()))
      return true;
  }
  if (value.constructor === Object || Array.isArray(value)) return false;
  if ('bodyUsed' in value) return value.body !== null;
  if ('releaseLock' in value && 'read' in value) return true;
  // Node's `Dir`.
  if ('readSync' in value && 'entries' in value) return true;
  // A web stream, or a transform's pair of them. A connection has such a pair too, and a `close`.
  if ('getReader' in Object('close' in value ? value : (value.readable ?? value))) return true;
  // A Node stream that is there to be written to, such as a socket or a log, can be shared.
  return '_read' in value && ('_transform' in value || !('write' in value));
}
