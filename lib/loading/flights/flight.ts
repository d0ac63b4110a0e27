import type { Call } from './call.js';
import type { WriteOptions } from '../options.js';

/** One load of one key, shared by everyone who asks for that key meanwhile. */
export class Flight<K, V> {
  readonly key: K;
  /** The number of tag deletions that came before this flight. */
  readonly epoch: number;
  readonly promise: Promise<V | undefined>;
  resolve!: (value: V | undefined) => void;
  reject!: (error: unknown) => void;
  /** The call to the origin that is to answer it. */
  call!: Call<K, V>;
  /** What the loader has said about the entry so far. */
  choices: WriteOptions | undefined;
  /** The one that opened it, and those that have joined, less those that have aborted. */
  waiters = 1;
  /** Whether the one that opened it is a refresh, which wants the answer only to store it. */
  refreshes = false;
  settled = false;
  /** Whether the key changed meanwhile, so that the answer may be given but not stored. */
  revoked = false;
  /** Whether it died with the request that opened it, so that those who joined should ask again. */
  abandoned = false;
  /** Whether `onError` has been told of its failure. */
  reported = false;

  constructor(key: K, epoch: number) {
    this.key = key;
    this.epoch = epoch;
    this.promise = new Promise((resolve, reject) => {
      this.resolve = resolve;
      this.reject = reject;
    });
  }
}
