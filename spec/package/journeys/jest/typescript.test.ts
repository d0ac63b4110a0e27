import { expect, jest, test } from '@jest/globals';
import { sharedStandIn } from 'keyloft/mock';
import { redis, sendCode } from './app.js';

jest.mock('ioredis', () => require('keyloft/mock').redirect(jest.requireActual('ioredis')));

test('a code expires under fake timers', async () => {
  jest.useFakeTimers();
  await redis.connect();
  await sendCode('ada');
  expect(sharedStandIn().db.ttl('code:ada')).toBe(60);
  jest.advanceTimersByTime(60_001);
  expect(await redis.get('code:ada')).toBeNull();
});
