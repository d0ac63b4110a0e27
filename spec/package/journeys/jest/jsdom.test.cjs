/** @jest-environment jsdom */

jest.mock('ioredis', () => require('keyloft/mock').redirect(jest.requireActual('ioredis')));

test('a cache needs nothing that jsdom lacks', () => {
  const { Cache } = require('keyloft');
  expect(new Cache({ maxMemory: '1mb' }).set('tea', { price: 4 }).get('tea')).toEqual({ price: 4 });
});

test('a client needs the text codecs', async () => {
  const { TextDecoder, TextEncoder } = require('node:util');
  Object.assign(globalThis, { TextDecoder, TextEncoder });
  const redis = new (require('ioredis'))('redis://127.0.0.1:0');
  await redis.set('café', Buffer.from('thé'));
  expect(await redis.get('café')).toBe('thé');
});
