import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import type { Database, JournalFile, JournalStore, Mode } from 'keyloft';
import { stringify } from '../../lib/types/json/stringify.js';

export const fixture = (name: string) => readFileSync(new URL(`fixtures/${name}`, import.meta.url));

/** All that commands can see of a database's data, by key. */
export function contents(db: Database<Mode>): Map<string, unknown> {
  const exact = db.with({ integers: 'bigint', strings: 'text' });
  const valueOf = (key: string): unknown => {
    switch (exact.type(key)) {
      case 'string':
        return digest(exact.with({ strings: 'bytes' }).get(key)!);
      case 'list':
        return exact.lrange(key, 0, -1);
      case 'set':
        return exact.smembers(key).sort();
      case 'zset':
        return exact.zrange(key, 0, -1, { withScores: true });
      case 'hash': {
        const fields = exact.hkeys(key);
        // Redis keeps the order of a small hash.
        if (fields.length > 512) fields.sort();
        return [fields, exact.hmget(key, fields), exact.hpexpiretime(key, fields)];
      }
      case 'stream': {
        const info = exact.xinfoStream(key, { full: true, count: 0, flat: true });
        return { ...info, radixTreeKeys: undefined, radixTreeNodes: undefined };
      }
      case 'ReJSON-RL':
        return stringify(exact.jsonGetNode(key, '.')!);
      default:
        return digest(exact.bfScandump(key).data);
    }
  };
  const keys = exact.keys().sort();
  return new Map(keys.map((key) => [key, [exact.type(key), exact.pexpiretime(key), valueOf(key)]]));
}

function digest(bytes: Uint8Array): string {
  const isShort = bytes.length <= 100;
  return (isShort ? Buffer.from(bytes) : createHash('sha1').update(bytes).digest()).toString('hex');
}

/** A journal store whose disk is an array, and can be made to fill up. */
export class MemoryStore implements JournalStore {
  current: Uint8Array[] | undefined;
  /** The bytes that may yet be written. A write that does not fit is cut short, and fails. */
  room = Infinity;
  written = 0;
  /** What closing a file waits for. */
  closing = Promise.resolve();
  isOpen = false;
  /** Tells the database that its process is about to end. */
  lastCall = () => {};

  constructor(bytes?: Uint8Array) {
    this.current = bytes && [bytes];
  }

  /** The current file. */
  get bytes(): Buffer {
    return Buffer.concat(this.current ?? []);
  }

  /** What a restart would find after a crash at this moment. */
  crash(): MemoryStore {
    return new MemoryStore(this.bytes);
  }

  async open(lastCall: () => void) {
    this.lastCall = lastCall;
    this.isOpen = true;
    return this.current && this.#file(this.current);
  }

  async create() {
    return this.#file([]);
  }

  async close() {
    this.isOpen = false;
  }

  #file(chunks: Uint8Array[]): JournalFile {
    let failed = false;
    return {
      async *read() {
        yield* chunks;
      },
      append: async (bytes) => {
        const part = bytes.slice(0, failed ? 0 : this.room);
        chunks.push(part);
        this.room -= part.length;
        this.written += part.length;
        if ((failed ||= part.length < bytes.length)) throw new Error('ENOSPC: no space left');
      },
      truncate: async (length) =>
        void chunks.splice(0, Infinity, Buffer.concat(chunks).subarray(0, length)),
      install: async () => void (this.current = chunks),
      close: () => this.closing,
    };
  }
}
