import { systemClock } from '../../core/clock.js';
import { FRAME_BYTES, Log } from '../../persistence/journal/log.js';
import type { Contents, Recorder } from '../../persistence/journal/recorder.js';
import type { JournalFile, JournalStore } from '../../persistence/journal/storage.js';
import { closed, unwritable } from './errors.js';

/** Compaction yields after a frame, or after this many milliseconds on a slow or cold engine. */
const SLICE_TIME = 3;
const RECORDS_PER_CLOCK_READING = 64;

/** Where a store cannot block, the draft takes this many times as many changes as the log. */
const DRAFT_ALLOWANCE = 2;

/** What a compaction works on. */
export interface CompactionJob {
  readonly storage: JournalStore;
  readonly recorder: Recorder;
  readonly entries: Contents;
  /** Whether the data has no keys at this moment. */
  isEmpty(): boolean;
  /** Called once the recorder's log is the new one. */
  installed(): void;
  /** Called if there is to be no new log. */
  failed(cause: unknown): void;
  /** Called once the old log has gone, or the draft has. */
  ended(): void;
  /** Hears of a file that could not be deleted. */
  readonly onError: (error: unknown) => void;
}

/**
 * One replacement of the log by a draft that holds only the present data.
 *
 * Left alone, it copies in the background. But each change made meanwhile goes to both files, so
 * writers could fill the disk faster than it frees it, or never let it run. `keepUp` therefore makes
 * them share the copying, and ends the growth of the files when they have used up their allowance.
 * A store that can block then installs the draft on the spot. In any other the log stops, and later
 * the draft too, and the changes that they miss wait in the data for the next compaction.
 */
export class Compaction {
  /** Settles once it has ended. */
  readonly done: Promise<void>;
  /** The bytes of data that the draft has had so far. */
  copied = 0;
  /** Whether the draft is complete, and may become the current file at any moment. */
  isSwitching = false;

  readonly #job: CompactionJob;
  readonly #log: Log;
  readonly #logStart: number;
  #draft: Log | undefined;
  /** What remains of the copy. */
  #steps: Generator<void> | undefined;
  #isCancelled = false;
  #hasEnded = false;

  constructor(job: CompactionJob) {
    this.#job = job;
    this.#log = job.recorder.log;
    this.#logStart = this.#log.size;
    this.done = this.#run();
  }

  /**
   * Call it between transactions. It copies `pace` bytes for each byte of changes, and lets changes
   * add about `allowance` bytes to each file.
   */
  keepUp(pace: number, allowance: number): void {
    const [log, draft] = [this.#log, this.#draft];
    if (draft?.failure || this.#isCancelled) return;
    const inDraft = draft ? draft.total - this.copied : 0;
    const changes = log.isStopped ? inDraft : Math.max(inDraft, log.total - this.#logStart);
    while (this.#steps && this.copied < pace * changes && !draft!.failure) {
      this.#step();
      if (draft!.pendingBytes >= FRAME_BYTES) void draft!.commit();
    }
    if (changes <= allowance || this.#steps || draft?.failure) return;
    if (draft?.file.installSync) return this.#finishSync(draft);
    log.stop();
    if (inDraft > DRAFT_ALLOWANCE * allowance) draft!.stop();
  }

  /** Copies no more, and gives up unless the draft is already being installed. */
  cancel(): void {
    this.#isCancelled = true;
    this.#steps?.return(undefined);
    this.#steps = undefined;
  }

  async #run(): Promise<void> {
    const { storage, recorder } = this.#job;
    try {
      // This must come before the first wait, which a loop of writes would never let end.
      if (storage.createSync && !this.#log.failure) this.#begin(storage.createSync());
      // A caller may be in mid-transaction.
      await Promise.resolve();
      if (!this.#draft) this.#begin(await this.#create());
      await this.#complete(this.#draft!);
    } catch (error) {
      if (this.#isInstalled) return;
      this.#job.failed(error);
      throw unwritable(error);
    } finally {
      if (!this.#hasEnded) {
        if (!this.#isInstalled) this.cancel();
        if (recorder.draft === this.#draft) recorder.draft = undefined;
        const discarded = this.#isInstalled ? this.#log : this.#draft;
        await discarded?.file.close().catch(this.#job.onError);
        this.#end();
      }
    }
  }

  get #isInstalled(): boolean {
    return this.#job.recorder.log !== this.#log;
  }

  /** A store may be too full for the least of drafts, but no journal is as good as an empty one. */
  async #create(): Promise<JournalFile> {
    const job = this.#job;
    if (this.#log.failure && job.isEmpty() && !this.#isCancelled) await job.storage.erase?.();
    return job.storage.create();
  }

  #begin(file: JournalFile): void {
    this.#draft = new Log(file);
    if (!this.#isCancelled)
      this.#steps = this.#job.recorder.compact(this.#draft, this.#job.entries);
  }

  /** Waiting for each slice to be stored is what lets the event loop turn. */
  async #complete(draft: Log): Promise<void> {
    while (!this.isSwitching) {
      this.#copySlice(draft);
      this.isSwitching = !this.#steps;
      if (this.#hasEnded) return;
      await draft.commit();
      if (this.#hasEnded) return;
      if (this.#isCancelled) throw closed();
      if (draft.failure) throw draft.failure.cause;
    }
    await draft.file.install();
    this.#switchTo(draft);
  }

  #copySlice(draft: Log): void {
    const end = systemClock.elapsed() + SLICE_TIME;
    for (let records = 1; this.#steps && !draft.failure; records++) {
      this.#step();
      if (draft.pendingBytes >= FRAME_BYTES) return;
      if (records % RECORDS_PER_CLOCK_READING === 0 && systemClock.elapsed() >= end) return;
    }
  }

  #step(): void {
    const draft = this.#draft!;
    const before = draft.total;
    const { done } = this.#steps!.next();
    this.copied += draft.total - before;
    if (!done) return;
    this.#steps = undefined;
    // From here on, what is pending can wait or be dropped, and leave a whole database in the file.
    void draft.commit();
  }

  #finishSync(draft: Log): void {
    try {
      // The draft must have all that the log has. The rest can wait until the log's room is free.
      draft.file.installSync!();
    } catch (cause) {
      return draft.fail(cause);
    }
    this.#switchTo(draft);
    this.#end();
  }

  #switchTo(draft: Log): void {
    if (this.#isInstalled) return;
    const { recorder } = this.#job;
    this.#log.stop();
    recorder.log = draft;
    recorder.draft = undefined;
    this.#job.installed();
  }

  #end(): void {
    if (this.#hasEnded) return;
    this.#hasEnded = true;
    this.#job.ended();
  }
}

/** Copies all the data at once, and returns a function that makes the copy the current file. */
export function copyNow(
  recorder: Recorder,
  entries: Contents,
): (storage: JournalStore) => Promise<void> {
  const frames: Uint8Array[] = [];
  const copy = new Log({ append: async (frame: Uint8Array) => void frames.push(frame) });
  for (const _ of recorder.compact(copy, entries)) {
    if (copy.pendingBytes >= FRAME_BYTES) void copy.commit();
  }
  void copy.commit();
  recorder.draft = undefined;
  return async (storage) => {
    if (copy.failure) throw copy.failure.cause;
    const file = await storage.create();
    try {
      for (const frame of frames) await file.append(frame);
      await file.install();
    } finally {
      await file.close();
    }
  };
}
