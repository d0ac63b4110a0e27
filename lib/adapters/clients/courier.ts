import { scheduler } from 'node:timers/promises';

/** How many rounds a courier makes before it lets the event loop turn. */
const ROUNDS_PER_TURN = 256;

/** How many rounds in a row, for one connection and with no turn between, make a busy loop. */
const BUSY_ROUNDS = 16;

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
 * Even a tick adds a tenth to a command, so two cases do with a promise job. One is a write that had
 * a turn to itself, and so has nothing to overtake. The other is a busy loop on one connection.
 *
 * All the connections share each round: the order between them never varies, and subscribers have a
 * message by the time its publisher resumes.
 */
export class Courier {
  private readonly settled = Promise.resolve();
  /** Those in the next round, if one is due. */
  private recipients: Recipient[] | undefined;
  private roundsBeforeTurn = ROUNDS_PER_TURN;
  private latest: Recipient | undefined;
  /** How many rounds in a row have been for `latest` alone. */
  private streak = 0;

  /** Includes `recipient` in the next round. @flatten */
  add(recipient: Recipient, hadOwnTurn: boolean): void {
    if (recipient !== this.latest) this.streak = 0;
    this.latest = recipient;
    if (this.recipients !== undefined) return void this.recipients.push(recipient);
    this.recipients = [recipient];
    void this.settled.then(hadOwnTurn || this.extendStreak() ? this.startRound : this.awaitTick);
  }

  /** Holds the next round back until the event loop has turned. */
  holdForTurn(): void {
    this.roundsBeforeTurn = 0;
    this.streak = 0;
  }

  /**
   * Says whether it is a busy loop. Watching for a turn costs one, so that waits for a long streak.
   * @inline
   */
  private extendStreak(): boolean {
    if (++this.streak === BUSY_ROUNDS) this.endStreakAtTurn();
    return this.streak > 2 * BUSY_ROUNDS;
  }

  private endStreakAtTurn(): void {
    void nextTurn().then(() => (this.streak = 0));
  }

  private readonly awaitTick = (): void => onNextTick(this.startRound);

  private readonly startRound = (): void => {
    if (this.roundsBeforeTurn-- > 0) return this.round();
    const streak = this.streak;
    onNextTurn(() => {
      // A busy loop has only waited out this turn, unless others have joined it or asked for one.
      const isUndisturbed = this.recipients!.length === 1 && this.roundsBeforeTurn < 0;
      if (isUndisturbed && streak > 2 * BUSY_ROUNDS) {
        this.streak = streak;
        this.endStreakAtTurn();
      }
      this.roundsBeforeTurn = ROUNDS_PER_TURN;
      this.round();
    });
  };

  private readonly round = (): void => {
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
