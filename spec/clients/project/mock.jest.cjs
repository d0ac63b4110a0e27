jest.mock('ioredis', () => require('keyloft/mock').redirect(jest.requireActual('ioredis')));
jest.mock('redis', () => require('keyloft/mock').redirect(jest.requireActual('redis')));

const { sharedStandIn } = require('keyloft/mock');
const { StandIn } = require('keyloft/stand-in');

const url = process.env.REDIS_URL;

afterEach(() => jest.useRealTimers());

test('a dependency lands in the stand-in', async () => {
  await require('job-store').enqueue(url);
  expect(sharedStandIn().db.lrange('jobs', 0, -1)).toEqual(['from ioredis', 'from node-redis']);
});

test('so does the application, after a module reset', async () => {
  jest.resetModules();
  const { ioredis, nodeRedis } = require('./app.cjs');
  await ioredis.set('bytes', Buffer.from([0xff]));
  await (await nodeRedis.connect()).append('bytes', Buffer.from([0xfe]));
  expect(await ioredis.getBuffer('bytes')).toEqual(Buffer.from([0xff, 0xfe]));
  expect(sharedStandIn().db.strlen('bytes')).toBe(2);
});

const ioredis = (name) => (standIn) =>
  new (require('keyloft/mock').redirect(require(name), standIn))(url);
const nodeRedis = (name) => (standIn) =>
  require('keyloft/mock').redirect(require(name), standIn).createClient({ url }).connect();

test.each([
  ['ioredis', ioredis, []],
  ['ioredis6', ioredis, []],
  ['iovalkey', ioredis, []],
  ['redis4', nodeRedis, []],
  ['redis5', nodeRedis, ['setImmediate']],
  ['redis', nodeRedis, ['setImmediate']],
])('%s runs under fake timers', async (name, kind, doNotFake) => {
  jest.useFakeTimers({ doNotFake });
  const client = await kind(name)(new StandIn());
  for (let i = 0; i < 300; i++) await client.set('k', 'v');
  await client.multi().expire('k', 60).exec();
  jest.advanceTimersByTime(59_000);
  expect(await client.get('k')).toBe('v');
  jest.advanceTimersByTime(1_001);
  expect(await client.get('k')).toBeNull();
});

test.each(['ioredis', 'ioredis6', 'iovalkey'])('%s has events under fake timers', async (name) => {
  jest.useFakeTimers();
  const client = ioredis(name)(new StandIn()).duplicate({ lazyConnect: true });
  const events = [];
  for (const event of ['connect', 'ready']) client.on(event, () => events.push(event));
  await client.connect();
  await new Promise((resolve) => client.once('end', resolve).disconnect());
  expect(events).toEqual(['connect', 'ready']);
});
