import { expect, it } from 'vitest';
import { LoadingCache } from '../../lib/index.js';

it.each([
  ['failed', () => Promise.reject('no')],
  ['gave too large a value', () => Promise.resolve('x'.repeat(10_000))],
])('holds no object key whose load %s', async (_, load) => {
  const cache = new LoadingCache({ maxMemory: 5000 });
  const use = async (key: {}) => {
    await Promise.allSettled([cache.wrap(key, load)]);
    return new WeakRef(key);
  };
  const key = await use({});
  await new Promise(setImmediate);
  gc!();
  expect(key.deref()).toBeUndefined();
  expect(cache.size).toBe(0);
});
