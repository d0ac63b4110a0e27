import { systemClock } from '../../core/clock.js';
import type { KeyloftError } from '../../core/error.js';
import { FRAME_BYTES, type Log } from '../../persistence/journal/log.js';
import { Recorder } from '../../persistence/journal/recorder.js';
import type { Replay } from '../../persistence/journal/replay.js';
import type { JournalStore } from '../../persistence/journal/storage.js';
import { JOURNAL_FORMAT } from '../../types/codecs.js';
import { EVERY_SET } from '../database.js';
import { loaderFor, revived } from '../snapshot.js';
import { Changes, entriesOf } from './changes.js';
import { Compaction, copyNow } from './compaction.js';
import { DataSize } from './data-size.js';
import type { DurableEngine, DurableStore } from './engine.js';
import { closed, nearlyFull, unwritable } from './errors.js';
import { allowance, isWorthCompacting, pace, reserve, slack } from './space.js';

/** How long a record waits for others to share its write, in real milliseconds. */
const COMMIT_DELAY = 100;

/** The waits before each new attempt to replace a journal that has failed double up to the second. */
const FIRST_RETRY = 1000;
const LONGEST_RETRY = 60_000;

/**
 * Keeps a database's changes in a store: it decides when to write, and when to compact.
 *
 * After a failed write or sync nothing is known of the file's tail, so it is never written again.
 * The way back is a compaction, which writes a new file from memory. That needs room, so growing
 * commands are refused while there is still some, and the log goes on recording removals.
 */
export class Journal {
  /** Whether it has been loaded, and not yet closed. */
  isRecording = false;
  readonly #engine: DurableEngine;
  readonly #store: DurableStore;
  readonly #storage: JournalStore;
  readonly #recorder: Recorder;
  readonly #changes: Changes;
  readonly #data: DataSize;
  #compaction: Compaction | undefined;
  /** After a compaction has failed, the garbage that the log must hold before the next. */
  #postponedUntil = 0;
  /** The size at which the log would fill the store, when that was last asked. */
  #capacity = Infinity;
  /** The room that there was when the latest compaction began. */
  #roomToCompact = Infinity;
  /** When the oldest pending record was made. */
  #pendingSince: number | undefined;
  #cancelCommit: (() => void) | undefined;
  #cancelRetry: (() => void) | undefined;
  #closing: Promise<void> | undefined;

  /** Fills the engine from `replay`, and carries on with `log`. */
  constructor(engine: DurableEngine, storage: JournalStore, log: Log, replay: Replay) {
    const store = (this.#store = engine.store(0) as DurableStore);
    this.#engine = engine;
    this.#storage = storage;
    this.#recorder = new Recorder(JOURNAL_FORMAT, log, replay.lastId, () =>
      this.#changes.awaitEnd(),
    );
    this.#changes = new Changes(store, this.#recorder, () => this.#settled());
    this.#adoptLog();
    try {
      engine.enter();
      const load = loaderFor(store, replay.keyCount);
      replay.forEach((key, value, deadline, id) => {
        if (deadline <= store.now()) return this.#changes.changed(store, key);
        if (id !== undefined && typeof value !== 'string') this.#recorder.track(value, id);
        load(key, value, deadline);
      });
      for (const each of replay.attachments.values()) store.attach(revived(each, EVERY_SET));
      this.#data = new DataSize(store, log.size);
      engine.observe(this.#changes);
      this.isRecording = true;
    } finally {
      engine.leave();
    }
    // Any view of the database can close it, which then empties it. That must not be recorded.
    engine.onClose.add(() => void this.close().catch(() => {}));
  }

  /** Resolves once all changes so far are stored. */
  async flush(): Promise<void> {
    // A caller may be in mid-transaction, and a frame must not end there.
    await Promise.resolve();
    const recorder = this.#recorder;
    if (this.#engine.failure && !recorder.log.isStopped) await this.#seekRoom().catch(() => {});
    // The first compaction may have begun long ago. The second has every change up to this call.
    for (let round = 0; round < 2 && recorder.log.isStopped && !this.#closing; round++) {
      await this.compact().catch((error) => this.#closing ?? Promise.reject(error));
    }
    if (this.#closing) return this.#closing;
    const { log, draft } = recorder;
    const compaction = this.#compaction;
    // A complete draft may become the current file at any moment, so it must store them too.
    const heir = compaction?.isSwitching ? draft : undefined;
    await Promise.all([this.#commit(), heir?.commit()]);
    if (log.failure || heir?.failure) await compaction?.done.catch(() => {});
    const { failure } = recorder.log === log ? log : (heir ?? recorder.log);
    if (failure) throw unwritable(failure.cause);
  }

  /** Hands what is pending to the store before it returns, unless a transaction is half done. */
  hurry(): void {
    if (!this.#changes.isAwaitingEnd) void this.#commit();
  }

  /** Replaces the journal with one that holds only the present data, or joins in doing so. */
  compact(): Promise<void> {
    if (this.#closing) return Promise.reject(closed());
    return (this.#compaction ??= this.#startCompaction()).done;
  }

  /** Stops recording, writes what is pending, and lets go of the store. */
  close(): Promise<void> {
    if (this.#closing) return this.#closing;
    this.#changes.record();
    this.#engine.unobserve(this.#changes);
    this.isRecording = false;
    this.#engine.close();
    this.#cancelRetry?.();
    return (this.#closing = this.#release());
  }

  /** Writes that keep the event loop busy also keep the timer from firing, so each one checks. */
  #settled(): void {
    if (!this.isRecording) return void this.#commit();
    this.#data.follow(this.#recorder.dataBytes);
    this.#tend();
    const compaction = this.#compaction;
    if (compaction) {
      const data = Math.max(this.#data.bytes, compaction.copied);
      compaction.keepUp(pace(data, this.#roomToCompact), allowance(data, this.#roomToCompact));
    }
    const { log, draft } = this.#recorder;
    const now = Date.now();
    // The clock may have been set back.
    const isOverdue = Math.abs(now - (this.#pendingSince ??= now)) >= COMMIT_DELAY;
    if (Math.max(log.pendingBytes, draft?.pendingBytes ?? 0) >= FRAME_BYTES || isOverdue) {
      void this.#commit();
    } else if (!this.#cancelCommit) {
      this.#cancelCommit = systemClock.setTimer(() => void this.#commit(), COMMIT_DELAY, true);
    }
  }

  /** Never rejects: a failure is left on the log. */
  #commit(): Promise<unknown> {
    this.#cancelCommit?.();
    this.#cancelCommit = undefined;
    this.#pendingSince = undefined;
    const { log, draft } = this.#recorder;
    void draft?.commit();
    const stored = log.commit();
    if (!this.#compaction) this.#measureRoom();
    return stored;
  }

  #measureRoom(): void {
    this.#capacity = this.#recorder.log.size + (this.#storage.freeBytes?.() ?? Infinity);
  }

  /** Starts a compaction if one is due. Otherwise it refuses or accepts writes, by the room left. */
  #tend(): void {
    const { log } = this.#recorder;
    if (this.#compaction || this.#closing || log.failure) return;
    const data = this.#data.bytes;
    const keys = this.#store.keyspace.size;
    const size = log.total;
    const isDue = isWorthCompacting(size, data, keys, this.#capacity - log.size);
    if (log.isStopped || (isDue && size - data >= this.#postponedUntil)) {
      this.compact().catch(this.#reportCompaction);
    } else if (this.#capacity - size >= reserve(data, keys)) {
      if (this.#engine.failure) this.#accept();
    } else if (!this.#engine.failure) {
      this.#measureRoom();
      if (this.#capacity - size < reserve(data, keys)) this.#refuse(nearlyFull());
    }
  }

  /** A log that has missed changes reports its own failure. */
  readonly #reportCompaction = (error: unknown): void => {
    if (!this.#closing && !this.#recorder.log.failure) this.#engine.settings.onError(error);
  };

  #startCompaction(): Compaction {
    const recorder = this.#recorder;
    const { log } = recorder;
    const estimated = this.#data.bytes;
    this.#measureRoom();
    this.#roomToCompact = this.#capacity - log.size;
    const compaction: Compaction = new Compaction({
      storage: this.#storage,
      recorder,
      entries: entriesOf(this.#store),
      isEmpty: () => this.#store.keyspace.size === 0,
      onError: this.#engine.settings.onError,
      installed: () => {
        this.#data.correct(estimated, compaction.copied);
        this.#adoptLog();
        this.#accept();
        this.#checkLog();
      },
      ended: () => {
        this.#compaction = undefined;
        this.#measureRoom();
        const data = this.#data.bytes;
        this.#postponedUntil = recorder.log === log ? log.total - data + slack(data) / 2 : 0;
        if (recorder.log !== log) this.#tend();
      },
      failed: (cause) => {
        if (log.isStopped && !this.#closing) log.fail(cause);
      },
    });
    return compaction;
  }

  #adoptLog(): void {
    this.#recorder.log.onFailure = () => this.#checkLog();
    this.#measureRoom();
  }

  #checkLog(): void {
    const { failure } = this.#recorder.log;
    if (failure && !this.#engine.failure) this.#refuse(unwritable(failure.cause));
  }

  #refuse(error: KeyloftError): void {
    const retry = (delay: number): void => {
      if (this.#closing || !this.#engine.failure) return;
      this.#cancelRetry?.();
      // Success is no proof: this may have joined the end of the compaction whose file failed.
      const again = (): void => retry(Math.min(2 * delay, LONGEST_RETRY));
      this.#cancelRetry = systemClock.setTimer(
        () => void this.#seekRoom().then(again, again),
        delay,
      );
    };
    this.#engine.failure = error;
    retry(FIRST_RETRY);
    // This may be the end of a command, where no user's code may run.
    void Promise.resolve(error).then(this.#engine.settings.onError);
  }

  #accept(): void {
    this.#engine.failure = undefined;
    this.#cancelRetry?.();
  }

  /** Tries to end a refusal of writes. */
  async #seekRoom(): Promise<void> {
    if (this.#recorder.log.failure) return this.compact();
    this.#postponedUntil = 0;
    if (!this.#compaction) this.#measureRoom();
    this.#tend();
    await this.#compaction?.done;
  }

  async #release(): Promise<void> {
    const recorder = this.#recorder;
    const stored = this.#commit();
    this.#compaction?.cancel();
    // The data is about to be emptied, and only it has what a stopped log has missed.
    const isBehind = recorder.log.isStopped && !recorder.log.failure;
    const saveRest = isBehind ? copyNow(recorder, entriesOf(this.#store)) : undefined;
    try {
      await Promise.allSettled([stored, this.#compaction?.done]);
      await this.#commit();
      const { log } = recorder;
      await saveRest?.(this.#storage).catch(log.fail);
      await log.file.close();
      if (log.failure) throw unwritable(log.failure.cause);
    } finally {
      await this.#storage.close();
    }
  }
}
