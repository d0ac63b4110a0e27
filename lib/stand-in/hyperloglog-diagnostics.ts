// The work of PFDEBUG and PFSELFTEST: Redis's aids to its own testing, which the typed API lacks.

import { asHyperLogLog, CORRUPT_HLL } from '../types/hyperloglog/commands.js';
import { fail } from '../engine/errors.js';
import type { Store } from '../engine/store.js';
import { forEachRun, REGISTERS } from '../types/hyperloglog/hyperloglog-sparse.js';
import {
  addElement,
  countElements,
  createHyperLogLog,
  createRegisters,
  gatherRegisters,
  invalidateCount,
  isDense,
  makeDense,
  rankAt,
} from '../types/hyperloglog/hyperloglog.js';
import type { StringBuffer } from '../types/string/string-buffer.js';

/** The HyperLogLog at `key`, which must exist. */
export function existingHyperLogLog(store: Store, key: string): StringBuffer {
  return (
    asHyperLogLog(store, key, store.editString(key)) ?? fail('ERR The specified key does not exist')
  );
}

/** Makes it dense, and says whether it was sparse. */
export function densify(store: Store, key: string, hll: StringBuffer): boolean {
  if (isDense(hll)) return false;
  if (!makeDense(hll)) fail(CORRUPT_HLL);
  store.changedQuietly(key);
  return true;
}

/** The runs of a sparse one, as text. */
export function describeRuns(hll: StringBuffer): string {
  if (isDense(hll)) fail('ERR HLL encoding is not sparse');
  const runs: string[] = [];
  forEachRun(hll, (value, _first, length, isLong) => {
    runs.push(value > 0 ? `v:${value},${length}` : `${isLong ? 'Z' : 'z'}:${length}`);
  });
  return runs.join(' ');
}

/** The value of every register. */
export function ranksOf(hll: StringBuffer): number[] {
  const registers = createRegisters();
  gatherRegisters(registers, hll);
  return Array.from({ length: REGISTERS }, (_, i) => rankAt(registers, i));
}

/** Fails unless the two encodings agree, and come near the true count. */
export function selfTest(): void {
  const sparse = createHyperLogLog();
  const dense = createHyperLogLog();
  for (let size = 1, i = 0; size <= 10_000; size *= 10) {
    for (; i < size; i++) {
      addElement(sparse, String(i), Infinity);
      addElement(dense, String(i), 0);
    }
    [sparse, dense].forEach(invalidateCount);
    const count = countElements(dense);
    if (count !== countElements(sparse)) fail('TESTFAILED dense/sparse disagree');
    if (Math.abs(Number(count) - size) > size / 20) fail('TESTFAILED Too big error');
  }
}
