import { Duplex } from 'node:stream';
import { check } from '../core/options.js';
import type { Link, StandIn } from '../stand-in/index.js';
import { standInRule } from './clients/hook.js';

/**
 * Opens one connection to `standIn`, as a stream that takes commands and gives replies. While
 * replies go unread, it takes no more commands. If the stand-in is down, it fails with the code
 * `ECONNREFUSED`.
 */
export function duplexOf(standIn: StandIn): Duplex {
  check('standIn', standIn, standInRule);
  let link: Link | undefined;
  let isFull = false;
  let heldWrite: (() => void) | undefined;

  const takeMore = (): void => {
    const done = heldWrite;
    isFull = false;
    heldWrite = undefined;
    done?.();
  };

  const stream = new Duplex({
    allowHalfOpen: false,
    read: takeMore,
    write(chunk: Buffer, _encoding, done) {
      link!.write(chunk);
      if (isFull) heldWrite = done;
      else done();
    },
    final(done) {
      link!.close();
      done();
    },
    destroy(error, done) {
      link?.close();
      done(error);
    },
  });

  try {
    link = standIn.connect({
      onData(bytes) {
        isFull = !stream.push(bytes);
      },
      onClose() {
        stream.push(null);
        takeMore();
      },
    });
  } catch (error) {
    stream.destroy(error as Error);
  }
  return stream;
}
