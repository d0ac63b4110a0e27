import { scheduler } from 'node:timers/promises';
import Denque from 'denque';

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

/** Whether fake timers hold `process.nextTick` back, as Jest's do by default. */
export function isNextTickFaked(): boolean {
  return (process as { nextTick: { clock?: unknown } }).nextTick.clock !== undefined;
}

/** Calls `task` when `process.nextTick` would, or in a promise job while that is faked. */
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
 * All the connections share each round: the order between them never varies, and subscribers have a
 * message by the time its publisher resumes.
 */
export class Courier {
  readonly #settled = Promise.resolve();
  readonly #recipients = new Denque<Recipient>();
  #isRoundDue = false;
  #roundsBeforeTurn = ROUNDS_PER_TURN;

  /** Includes `recipient` in the next round. */
  add(recipient: Recipient): void {
    this.#recipients.push(recipient);
    if (this.#isRoundDue) return;
    this.#isRoundDue = true;
    void this.#settled.then(this.#awaitTick);
  }

  /** Holds the next round back until the event loop has turned. */
  holdForTurn(): void {
    this.#roundsBeforeTurn = 0;
  }

  readonly #awaitTick = (): void => onNextTick(this.#startRound);

  readonly #startRound = (): void => {
    if (this.#roundsBeforeTurn-- > 0) return this.#round();
    onNextTurn(() => {
      this.#roundsBeforeTurn = ROUNDS_PER_TURN;
      this.#round();
    });
  };

  readonly #round = (): void => {
    this.#isRoundDue = false;
    for (let left = this.#recipients.length; left > 0; left--) {
      try {
        this.#recipients.shift()!.deliver();
      } catch (error) {
        // One client's listener threw. Report that, and still serve the other clients.
        void Promise.reject(error);
      }
    }
  };
}
