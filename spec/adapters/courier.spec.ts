import { describe, expect, it } from 'vitest';
import { Courier, nextTurn } from '../../lib/adapters/clients/courier.js';

/** Sends one request, and gives what `look` sees as its reply comes. */
function send<Seen>(courier: Courier, look: () => Seen): Promise<Seen> {
  return new Promise((resolve) => courier.add({ deliver: () => resolve(look()) }));
}

describe('a busy loop on one connection', () => {
  it('has every reply wait for the ticks and promise jobs that are due', async () => {
    const courier = new Courier();
    let done: string[];
    let resolve: (seen: string[]) => void;
    const recipient = { deliver: () => resolve([...done]) };
    for (let i = 0; i < 1000; i++) {
      done = [];
      const reply = new Promise((settle) => (resolve = settle));
      courier.add(recipient);
      process.nextTick(() => done.push('tick'));
      for (let job = 0; job < 5; job++) await Promise.resolve();
      done.push('jobs');
      expect(await reply).toEqual(['jobs', 'tick']);
    }
  });

  it('lets the event loop turn', async () => {
    const courier = new Courier();
    let hasTurned = false;
    void nextTurn().then(() => (hasTurned = true));
    let rounds = 0;
    while (rounds < 1000 && !(await send(courier, () => hasTurned))) rounds++;
    expect(rounds).toBe(256);
  });

  it('waits for a turn when a connection opens or closes', async () => {
    const courier = new Courier();
    let hasTurned = false;
    void nextTurn().then(() => (hasTurned = true));
    const reply = send(courier, () => hasTurned);
    courier.holdForTurn();
    expect(await reply).toBe(true);
  });
});
