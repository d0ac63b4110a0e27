import type { Stored } from '../../engine/stored.js';
import type { RdbValues } from '../rdb/values.js';
import { Writer } from '../writer.js';
import { writeFrame } from './frames.js';
import { type Item, writeItem } from './records.js';
import type { JournalFile } from './storage.js';

/** Records are written once they come to this. */
export const FRAME_BYTES = 1 << 17;

/** The buffer is used again after a commit, unless one large transaction has swollen it. */
const LARGEST_KEPT_BUFFER = 1 << 19;

/** A journal file being written. After one failure it is of no more use, and drops all records. */
export class Log<File extends Pick<JournalFile, 'append'> = JournalFile> {
  readonly file: File;
  /** The bytes that have been handed to the file. */
  size: number;
  /** Why it is of no more use. */
  failure: { readonly cause: unknown } | undefined;
  /** Whether it drops all records, and so shows the data as it was at some earlier time. */
  isStopped = false;
  /** Called after a failure, though never in mid-command. */
  onFailure: (() => void) | undefined;
  #pending = new Writer();
  #appended: Promise<void> | undefined;
  #stored: Promise<unknown> = Promise.resolve();

  constructor(file: File, size = 0) {
    this.file = file;
    this.size = size;
  }

  /** The bytes that the next `commit` will write. */
  get pendingBytes(): number {
    return this.#pending.size;
  }

  /** The bytes that have been added, whether or not they have been written. */
  get total(): number {
    return this.size + this.#pending.size;
  }

  /** Adds a record, and any `value` as `values` writes it. It runs in mid-command, so never throws. */
  add(record: readonly Item[]): void;
  add(record: readonly Item[], value: Stored | undefined, values: RdbValues): void;
  add(record: readonly Item[], value?: Stored, values?: RdbValues): void {
    if (this.isStopped) return;
    try {
      writeItem(this.#pending, record);
      if (value !== undefined) values!.write(this.#pending, value);
    } catch (cause) {
      this.fail(cause);
    }
  }

  /** Writes what is pending as one frame. Resolves once all so far is stored, or has failed. */
  commit(): Promise<unknown> {
    const pending = this.#pending;
    if (pending.size > 0) {
      this.#append(pending.view());
      if (pending.size > LARGEST_KEPT_BUFFER) this.#pending = new Writer();
      else pending.size = 0;
    }
    return this.#stored;
  }

  /** Drops what is pending, and every later record. */
  stop(): void {
    if (this.isStopped) return;
    this.isStopped = true;
    this.#pending = new Writer();
  }

  readonly fail = (cause: unknown): void => {
    if (this.failure) return;
    this.failure = { cause };
    this.stop();
    void Promise.resolve().then(() => this.onFailure?.());
  };

  /** No promise settles while a loop of writes runs, so whatever waits here would pile up. */
  #append(records: Uint8Array): void {
    try {
      const frame = writeFrame(records, this.size);
      this.size += frame.length;
      const appended = this.file.append(frame);
      if (appended === this.#appended) return;
      this.#appended = appended;
      this.#stored = Promise.all([this.#stored, appended]).then(() => {}, this.fail);
    } catch (cause) {
      this.fail(cause);
    }
  }
}
