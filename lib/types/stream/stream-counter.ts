import { addInt64, type Int64, narrow } from '../../encoding/int64.js';

/** A sum of a stream's counters. Commands can set them to anything, and as in Redis they wrap. */
export function addCount(count: Int64, change: Int64): Int64 {
  return addInt64(count, change) ?? narrow(BigInt.asIntN(64, BigInt(count) + BigInt(change)));
}
