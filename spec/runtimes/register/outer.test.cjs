// Jest's process has loaded keyloft/register, and this sandbox has not.
it('follows the process', async () => {
  const client = new (require('ioredis'))(Number(process.env.TRIPWIRE_PORT), '127.0.0.1');
  expect(await client.ping()).toBe('PONG');
  client.disconnect();
});
