import { opendirSync } from 'node:fs';
import { Socket } from 'node:net';
import { PassThrough, Readable, Writable } from 'node:stream';
import { Cache, memoize } from 'keyloft';
import { describe, expect, it, onTestFinished, vi } from 'vitest';

function* numbers() {
  yield 1;
}
async function* laterNumbers() {
  yield 1;
}
function openDirectory() {
  const directory = opendirSync(import.meta.dirname);
  onTestFinished(() => directory.closeSync());
  return directory;
}

it.each([numbers, laterNumbers])('memoize refuses the generator function %o', (fn) => {
  expect(() => memoize(fn)).toThrow(/read only once/);
});

describe.each<[string, () => unknown]>([
  ['a generator', numbers],
  ['an async generator', laterNumbers],
  ['the reader of a stream', () => new ReadableStream().getReader()],
  ['an iterator', () => new Set([1]).values()],
  ['a bare iterator', () => ({ next: () => ({ done: true }), return() {} })],
  ['a web transform', () => new TransformStream()],
  ['a decompression', () => new DecompressionStream('gzip')],
  ['a directory', openDirectory],
  ['a Response', () => new Response('body')],
  ['a web stream', () => new ReadableStream()],
  ['a Node stream', () => Readable.from(['body'])],
  ['a transform stream', () => new PassThrough()],
])('%s', (_, make) => {
  it('is refused by memoize, for every caller', async () => {
    expect(memoize(() => make())).toThrow(TypeError);
    const later = memoize(async () => make());
    for (const call of [later(), later()]) await expect(call).rejects.toThrow(/read only once/);
    expect(later.stats().size).toBe(0);
  });

  it('is not kept by getOrCompute', async () => {
    const onError = vi.fn();
    const cache = new Cache({ maxEntries: 5, onError });
    expect(() => cache.getOrCompute(1, make)).toThrow(/read only once/);
    const calls = [1, 2].map(() => cache.getOrCompute(2, async () => make()));
    for (const call of calls) await expect(call).rejects.toThrow(/read only once/);
    expect(cache.size).toBe(0);
    await cache.getOrCompute(3, () => Object.assign(Promise.resolve(make()), { cancel() {} }));
    expect(cache.size).toBe(0);
    expect(onError).toHaveBeenCalledExactlyOnceWith(expect.any(TypeError));
  });
});

it.each<[string, unknown]>([
  ['a page with a link', { next: '/2', bodyUsed: true }],
  ['a collection with a next method', Object.assign([1], { next: () => [] })],
  ['a Response with no body', new Response(null, { status: 204 })],
  ['a page that fetches the next', { next() {}, items: [] }],
  ['an observer', { next() {}, error() {}, complete() {} }],
  ['a log', new Writable()],
  ['a socket', new Socket()],
])('%s can be shared', (_, value) => {
  expect(memoize(() => value)()).toBe(value);
});
