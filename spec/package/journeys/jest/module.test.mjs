import Redis from 'ioredis';
import { sharedStandIn } from 'keyloft/mock';

test('the setup file redirects an ES module', async () => {
  await new Redis('redis://127.0.0.1:0').incr('visits');
  expect(sharedStandIn().db.get('visits')).toBe('1');
});
