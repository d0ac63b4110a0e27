/** Where a journal is kept. It holds one current file, and at times a draft of the next. */
export interface JournalStore {
  /**
   * Takes the store, or rejects if another writer has it. Returns the current file, if any. A store
   * that learns that its process or page may be ending calls `lastCall`, to get what is pending.
   */
  open(lastCall: () => void): Promise<JournalFile | undefined>;
  /** Starts an empty draft, in place of any that was left behind. */
  create(): Promise<JournalFile>;
  /** `create` for a store that can block, and whose files have `installSync`. */
  createSync?(): JournalFile;
  /** How many more bytes would fit. With this, writes are refused before the store is full. */
  freeBytes?(): number;
  /** Leaves no current file, in one step. It lets an emptied database recover in a full store. */
  erase?(): Promise<void>;
  /** Lets another writer have the store. */
  close(): Promise<void>;
}

/** A sequence of bytes in a {@link JournalStore}. */
export interface JournalFile {
  /** Its contents, in pieces of any size that the reader may keep. */
  read(): AsyncIterable<Uint8Array>;
  /**
   * Adds bytes, and resolves once they would survive a crash. Calls may overlap, and take effect in
   * order. Once one has failed, so must all that follow. Compaction relies on the wait to yield.
   */
  append(bytes: Uint8Array): Promise<void>;
  /** Drops all but the first `length` bytes. */
  truncate(length: number): Promise<void>;
  /** Makes this draft the current file, in one step. If it rejects, nothing has changed. */
  install(): Promise<void>;
  /**
   * Does at once whatever remains of storing the appends, of `install`, and of closing the file that
   * this one replaces. If it throws, nothing has changed.
   */
  installSync?(): void;
  /** Ends its use, once appends have settled. A file that is not the current one is deleted. */
  close(): Promise<void>;
}
