// React Native's AbortController is this polyfill, whose signals have no reason and no methods.
import { AbortController as Polyfill, AbortSignal as PolyfillSignal } from 'abort-controller';
import { afterEach, beforeEach, expect, it, vi } from 'vitest';
import { scheduleWarmUp } from '../../lib/loading/index.js';
import { setUp } from './support.js';

const aborted = { name: 'AbortError' };

beforeEach(() => {
  vi.stubGlobal('AbortController', Polyfill);
  vi.stubGlobal('AbortSignal', PolyfillSignal);
  for (const name of ['DOMException', 'structuredClone', 'queueMicrotask']) {
    vi.stubGlobal(name, undefined);
  }
});
afterEach(() => vi.unstubAllGlobals());

it('rejects an aborted read with an error, and aborts its loader', async () => {
  const { cache, loads } = setUp();
  const controller = new AbortController();
  const read = cache.get('k', { signal: controller.signal });
  controller.abort();
  await expect(read).rejects.toMatchObject(aborted);
  expect(loads[0].context.signal.aborted).toBe(true);
  await expect(cache.get('k', { signal: controller.signal })).rejects.toMatchObject(aborted);
  await expect(cache.warm(['k'], { signal: controller.signal })).rejects.toMatchObject(aborted);
});

it("gives a nested read its parent's timeout", async () => {
  const { cache, loads, pass } = setUp({ timeout: 10 });
  const outer = cache.get('outer').catch(({ code }) => code);
  await pass(5);
  const inner = loads[0].context.get('inner').catch(({ code }) => code);
  await pass(5);
  expect(await Promise.all([outer, inner])).toEqual(['TIMEOUT', 'TIMEOUT']);
});

it('starts and stops a scheduled warm-up', async () => {
  const { cache, loads, errors, pass } = setUp();
  const stop = scheduleWarmUp(cache, () => ['k'], { every: 10 });
  await pass(0);
  stop();
  await pass(100);
  expect([loads.map(({ context }) => context.signal.aborted), errors]).toEqual([[true], []]);
});
