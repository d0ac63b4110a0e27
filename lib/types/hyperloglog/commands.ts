import { type Key, type Many, toItems, toTexts, type Value } from '../../engine/arguments.js';
import { fail } from '../../engine/errors.js';
import { Commands, type IntegerOf, type Mode, type Names } from '../../engine/family.js';
import type { Store } from '../../engine/store.js';
import { editBuffer, editString, readString } from '../string/access.js';
import { StringBuffer } from '../string/string-buffer.js';
import {
  addElement,
  countElements,
  countRegisters,
  createHyperLogLog,
  createRegisters,
  gatherRegisters,
  invalidateCount,
  isCountStale,
  isDense,
  isHyperLogLog,
  makeDense,
  raiseAll,
  type Registers,
} from './hyperloglog.js';

const CORRUPT_HLL = 'INVALIDOBJ Corrupted HLL object detected';

/**
 * Estimates of the number of distinct elements, with a standard error of 0.81%, in 12 KB at most.
 * Each is a string in Redis's own format, so it can be moved with `get` and `set`.
 */
export class HyperLogLogCommands<M extends Mode> extends Commands<M> {
  static override readonly needsMemory: Names<HyperLogLogCommands<Mode>> = ['pfadd', 'pfmerge'];

  /** Adds elements, creating the key if need be. Returns whether the estimate may have changed. */
  pfadd(key: Key, ...elements: Many<Value>): boolean {
    const { store } = this;
    const texts = toTexts(elements);
    const existing = asHyperLogLog(store, key, editString(store, key));
    const hll = existing ?? store.put(key, createHyperLogLog());
    let changes = existing ? 0 : 1;
    for (const text of texts) {
      const outcome = addElement(hll, text, store.engine.tuning.hllSparseMaxBytes);
      if (outcome === 'corrupt') {
        // As in Redis, the damage shows only now, and the earlier elements stay.
        if (changes > 0) {
          invalidateCount(hll);
          store.changedQuietly(key);
        }
        fail(CORRUPT_HLL);
      }
      if (outcome === 'raised') changes++;
    }
    if (changes > 0) invalidateCount(hll);
    return store.changedElements(key, 'pfadd', changes) > 0;
  }

  /** The estimated number of distinct elements in the union of `keys`. */
  pfcount(...keys: Many<Key>): IntegerOf<M> {
    const { store } = this;
    const names = toItems(keys, 'pfcount');
    if (names.length > 1) return this.asInteger(countRegisters(unionOf(store, names).registers));
    const hll = asHyperLogLog(store, names[0], readString(store, names[0]));
    if (!hll) return this.asInteger(0);
    const wasStale = isCountStale(hll);
    const count = countElements(hll) ?? fail(CORRUPT_HLL);
    if (wasStale) store.changed(names[0]);
    return this.asInteger(count);
  }

  /** Adds the elements of `sources` to `destination`, creating it if need be. */
  pfmerge(destination: Key, ...sources: Many<Key>): void {
    const { store } = this;
    const { registers, anyDense } = unionOf(store, [destination, ...toItems(sources)]);
    const hll = editBuffer(store, destination) ?? store.put(destination, createHyperLogLog());
    if (anyDense) makeDense(hll);
    raiseAll(hll, registers, store.engine.tuning.hllSparseMaxBytes);
    invalidateCount(hll);
    store.changed(destination, 'pfadd');
  }
}

/** Checks that `value`, just found under `key`, is a HyperLogLog, and has it stored as bytes. */
function asHyperLogLog(
  store: Store,
  key: Key,
  value: string | StringBuffer | undefined,
): StringBuffer | undefined {
  if (value === undefined) return undefined;
  const hll = typeof value === 'string' ? StringBuffer.from(value) : value;
  if (!isHyperLogLog(hll)) fail('WRONGTYPE Key is not a valid HyperLogLog string value.');
  return hll === value ? hll : editBuffer(store, key);
}

function unionOf(store: Store, keys: readonly Key[]): { registers: Registers; anyDense: boolean } {
  const registers = createRegisters();
  let anyDense = false;
  for (const key of keys) {
    const hll = asHyperLogLog(store, key, readString(store, key));
    if (!hll) continue;
    if (!gatherRegisters(registers, hll)) fail(CORRUPT_HLL);
    anyDense ||= isDense(hll);
  }
  return { registers, anyDense };
}
