import Denque from 'denque';

/** Something with input to work through or output to hand over. */
export interface Task {
  /** Whether it needs no further turn: it is in the scheduler's queue, or is taking one. */
  scheduled: boolean;
  run(): void;
}

/**
 * Gives connections their turns, one at a time, as Redis's event loop does, but synchronously.
 * Whatever a turn causes (a message to deliver, a client unblocked, a callback that writes again)
 * takes a later turn, so no user code ever runs in the middle of a command.
 */
export class Scheduler {
  private readonly queue = new Denque<Task>();
  private readonly onError: (error: unknown) => void;
  private busy = false;

  /** `onError` gets what a turn throws, which may be another connection's callback's doing. */
  constructor(onError: (error: unknown) => void) {
    this.onError = onError;
  }

  /** Gives `task` a turn: now if none is under way, or else after those that are waiting. @inline */
  schedule(task: Task): void {
    if (task.scheduled) return;
    if (this.hold()) return this.giveTurns(task);
    task.scheduled = true;
    this.queue.push(task);
  }

  /** Runs `work` at once, and only afterwards the turns that it causes. */
  exclusively<Result>(work: () => Result): Result {
    const isOutermost = this.hold();
    try {
      return work();
    } finally {
      if (isOutermost) this.release();
    }
  }

  /** The first half of `exclusively`. If it returns `true`, the caller must `release`. @inline */
  hold(): boolean {
    return !this.busy && (this.busy = true);
  }

  /** Gives the waiting tasks their turns. */
  release(): void {
    this.giveTurns(this.queue.shift());
  }

  /** Begins with `task`, and goes on until none is waiting. */
  private giveTurns(task: Task | undefined): void {
    try {
      for (; task !== undefined; task = this.queue.shift()) {
        task.scheduled = false;
        try {
          task.run();
        } catch (error) {
          this.onError(error);
        }
      }
    } finally {
      this.busy = false;
    }
  }
}
