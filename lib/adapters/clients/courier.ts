import { scheduler } from 'node:timers/promises';

/** How many rounds a courier makes before it lets the event loop turn. */
const ROUNDS_PER_TURN = 256;

/** Something that has output waiting for its client. */
export interface Recipient {
  deliver(): void;
}

/** Resolves on the event loop's next turn, by a route that fake timers leave alone. */
export function nextTurn(): Promise<void> {
  return scheduler.yield();
}

/** Whether fake timers hold `process.nextTick` back, as Jest's do by default. @inline */
export function isNextTickFaked(): boolean {
  return (process as { nextTick: { clock?: unknown } }).nextTick.clock !== undefined;
}

/** Calls `task` when `process.nextTick` would, or in a promise job while that is faked. @inline */
export function onNextTick(task: () => void): void {
  if (isNextTickFaked()) void Promise.resolve().then(task);
  else process.nextTick(task);
}

/** Calls `task` as I/O would: on the next turn, with the ticks that it asks for ahead of its jobs. */
export function onNextTurn(task: () => void): void {
  void nextTurn().then(() => onNextTick(task));
}

/**
 * Decides when the replies of one stand-in reach its clients.
 *
 * A socket's data comes on a later turn of the event loop, when no promise job or tick is left. A
 * turn costs more than most commands, so a round usually waits for a tick that a promise job asks
 * for: that too comes after every promise job, and after the ticks that were already due. It waits
 * for a whole turn while a connection opens or closes, when clients chain the two, and also now and
 * then, so that a loop of awaited commands lets timers fire.
 *
 * A promise job would be quicker than a tick, but nothing tells whether other jobs are waiting. Even
 * the next command of a busy loop may come with other work.
 *
 * All the connections share each round: the order between them never varies, and subscribers have a
 * message by the time its publisher resumes.
 */
export class Courier {
  private readonly settled = Promise.resolve();
  /** Those in the next round, if one is due. */
  private recipients: Recipient[] | undefined;
  private roundsBeforeTurn = ROUNDS_PER_TURN;

  /** Includes `recipient` in the next round. */
  add(recipient: Recipient): void {
    if (this.recipients !== undefined) return void this.recipients.push(recipient);
    this.recipients = [recipient];
    void this.settled.then(this.awaitTick);
  }

  /** Holds the next round back until the event loop has turned. */
  holdForTurn(): void {
    this.roundsBeforeTurn = 0;
  }

  /** @flatten */
  private readonly awaitTick = (): void => {
    onNextTick(this.round);
  };

  private awaitTurn(): void {
    onNextTurn(() => {
      this.roundsBeforeTurn = ROUNDS_PER_TURN;
      this.round();
    });
  }

  private readonly round = (): void => {
    if (this.roundsBeforeTurn-- <= 0) return this.awaitTurn();
    const recipients = this.recipients!;
    this.recipients = undefined;
    for (let i = 0; i < recipients.length; i++) {
      try {
        recipients[i].deliver();
      } catch (error) {
        // One client's listener threw. Report that, and still serve the other clients.
        void Promise.reject(error);
      }
    }
  };
}
