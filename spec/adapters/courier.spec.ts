import { describe, expect, it } from 'vitest';
import { Courier, nextTurn } from '../../lib/adapters/clients/courier.js';

/** A connection, as a function that sends one request and says whether its reply came after a due tick. */
function connect(courier: Courier): () => Promise<boolean> {
  let deliver: () => void;
  const recipient = { deliver: () => deliver() };
  return () =>
    new Promise((resolve) => {
      let hasTicked = false;
      deliver = () => resolve(hasTicked);
      process.nextTick(() => (hasTicked = true));
      courier.add(recipient, false);
    });
}

/** How many of `count` replies in a row came after a tick. */
async function ticksIn(count: number, send: () => Promise<boolean>): Promise<number> {
  let ticks = 0;
  for (let i = 0; i < count; i++) if (await send()) ticks++;
  return ticks;
}

describe('a busy loop on one connection', () => {
  it('waits for ticks only as it begins, and for the turns that it is made to allow', async () => {
    const send = connect(new Courier());
    expect(await ticksIn(32, send)).toBe(32);
    expect(await ticksIn(1000, send)).toBe(4);
  });

  it('is over once the event loop has turned without it', async () => {
    const send = connect(new Courier());
    await ticksIn(600, send);
    await nextTurn();
    expect(await ticksIn(32, send)).toBe(32);
  });

  it.each<[string, (courier: Courier) => unknown]>([
    ['sends', (courier) => connect(courier)()],
    ['opens or closes', (courier) => courier.holdForTurn()],
  ])('is over if another connection %s during one of its turns', async (_, disturb) => {
    const courier = new Courier();
    const send = connect(courier);
    await ticksIn(256, send);
    void nextTurn().then(() => disturb(courier));
    expect(await ticksIn(32, send)).toBe(32);
  });
});
