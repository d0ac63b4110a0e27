// Jest's own ways with modules.
const { sharedStandIn } = require('keyloft/mock');

const url = `redis://127.0.0.1:${process.env.TRIPWIRE_PORT}`;

beforeEach(() => {
  jest.resetModules();
  sharedStandIn().reset();
});

async function expectRedirected(Redis) {
  const client = new Redis(url);
  await client.set('key', 'value');
  client.disconnect();
  expect(sharedStandIn().db.get('key')).toBe('value');
}

it('holds after a reset', async () => {
  const first = require('ioredis');
  jest.resetModules();
  expect(require('ioredis')).not.toBe(first);
  await expectRedirected(require('ioredis'));
});

it('holds for an isolated module', async () => {
  let Redis;
  jest.isolateModules(() => (Redis = require('ioredis')));
  await expectRedirected(Redis);
});

it('holds for the actual module behind a mock', async () => {
  jest.doMock('ioredis6', () => 'mocked');
  expect(require('ioredis6')).toBe('mocked');
  await expectRedirected(jest.requireActual('ioredis6'));
});

it('holds for an inner file', () => expectRedirected(require('ioredis/built/Redis').default));

it('leaves a mock alone when an inner file is asked for, as BullMQ does', () => {
  const mock = jest.fn();
  jest.doMock('ioredis', () => mock);
  require('ioredis/built/utils');
  expect(require('ioredis')).toBe(mock);
  expect(mock).not.toHaveBeenCalled();
  jest.dontMock('ioredis');
});

it("keeps real time under Jest's fake timers", async () => {
  jest.useFakeTimers({ now: 0, doNotFake: ['nextTick'] });
  const client = new (require('ioredis'))(url);
  await client.set('key', 'value', 'EX', 100);
  jest.advanceTimersByTime(200_000);
  expect(await client.get('key')).toBe('value');
  expect(await client.blpop('list', 0.01)).toBeNull();
  client.disconnect();
  jest.useRealTimers();
});
