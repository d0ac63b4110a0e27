// A HyperLogLog is a string in Redis's format. Its header is "HYLL", a byte for the encoding, three
// unused bytes, and the last count as 64 little-endian bits, of which the top one means "stale".
// The dense encoding then packs 16,384 registers of six bits, least significant bit first.
//
// The low 14 bits of an element's hash choose a register, which keeps the highest rank seen: the
// position of the first one among the other 50 bits.

import { INT64_MIN, type Int64, narrow } from '../../encoding/int64.js';
import { StringBuffer } from '../string/string-buffer.js';
import {
  encodeRun,
  forEachRun,
  HEADER_BYTES,
  INDEX_BITS,
  type Raised,
  raiseSparse,
  REGISTERS,
} from './hyperloglog-sparse.js';
import { murmurHash64 } from './murmur-hash.js';

const MAGIC = [0x48, 0x59, 0x4c, 0x4c];
const ENCODING_AT = 4;
const COUNT_AT = 8;
const STALE_AT = 15;
const STALE = 0x80;
const DENSE = 0;
const SPARSE = 1;
const DENSE_BYTES = 12_304;

const SEED = 0xadc8_3b19;
const RANK_BITS = 50;

/** Registers unpacked to a byte each, four to a word from its low end, so that four compare at once. */
export type Registers = Int32Array;

/** An empty HyperLogLog. */
export function createHyperLogLog(): StringBuffer {
  const hll = new StringBuffer(new Uint8Array(HEADER_BYTES + 2));
  hll.data.set([...MAGIC, SPARSE]);
  hll.data.set(encodeRun(0, REGISTERS), HEADER_BYTES);
  invalidateCount(hll);
  return hll;
}

/** Whether the header and length are right. Damage to sparse runs shows only when they are read. */
export function isHyperLogLog({ data, size }: StringBuffer): boolean {
  if (size < HEADER_BYTES) return false;
  for (let i = 0; i < MAGIC.length; i++) if (data[i] !== MAGIC[i]) return false;
  return data[ENCODING_AT] === SPARSE || (data[ENCODING_AT] === DENSE && size === DENSE_BYTES);
}

/** Whether the registers are packed, not run-length encoded. */
export function isDense({ data }: StringBuffer): boolean {
  return data[ENCODING_AT] === DENSE;
}

/** Marks the stored count as out of date. */
export function invalidateCount(hll: StringBuffer): void {
  hll.data[STALE_AT] |= STALE;
  hll.wrote(STALE_AT, HEADER_BYTES);
}

/** Whether `countElements` will have to work out the count, and store it. */
export function isCountStale({ data }: StringBuffer): boolean {
  return data[STALE_AT] >= STALE;
}

/** Adds an element. A sparse string that would grow past `sparseMaxBytes` becomes dense. */
export function addElement(hll: StringBuffer, element: string, sparseMaxBytes: number): Raised {
  const hash = murmurHash64(element, SEED);
  const low = hash[0] >>> INDEX_BITS;
  const zeros = low === 0 ? 32 - INDEX_BITS + trailingZeros(hash[1]) : trailingZeros(low);
  return raise(hll, hash[0] & (REGISTERS - 1), zeros + 1, sparseMaxBytes);
}

/** The estimated number of distinct elements, which is kept in the header; `undefined` if corrupt. */
export function countElements(hll: StringBuffer): Int64 | undefined {
  if (!isCountStale(hll)) return storedCount(hll.data);
  const histogram = new Array<number>(64).fill(0);
  if (isDense(hll)) {
    for (let at = HEADER_BYTES, { data } = hll; at < DENSE_BYTES; at += 3) {
      const four = fourRegistersAt(data, at);
      histogram[four & 63]++;
      histogram[(four >> 6) & 63]++;
      histogram[(four >> 12) & 63]++;
      histogram[four >> 18]++;
    }
  } else if (!forEachRun(hll, (rank, _first, length) => (histogram[rank] += length))) {
    return undefined;
  }
  const count = estimate(histogram);
  new DataView(hll.data.buffer).setBigUint64(COUNT_AT, BigInt(count), true);
  hll.wrote(COUNT_AT, HEADER_BYTES);
  return count;
}

/** The registers of an empty HyperLogLog, in which to gather a union. */
export function createRegisters(): Registers {
  return new Int32Array(REGISTERS / 4);
}

/** The rank in one of `registers`. */
export function rankAt(registers: Registers, index: number): number {
  return (registers[index >> 2] >> (8 * (index & 3))) & 63;
}

/** Raises `registers` to those of `hll`. Returns `false` if it is corrupt. */
export function gatherRegisters(registers: Registers, hll: StringBuffer): boolean {
  if (!isDense(hll)) {
    return forEachRun(hll, (rank, first, length) => {
      for (let i = first; rank > 0 && i < first + length; i++) {
        registers[i >> 2] = largerRanks(registers[i >> 2], rank << (8 * (i & 3)));
      }
    });
  }
  for (let i = 0, at = HEADER_BYTES, { data } = hll; i < registers.length; i++, at += 3) {
    const four = fourRegistersAt(data, at);
    const pairs = (four & 0xfff) | ((four & 0xff_f000) << 4);
    registers[i] = largerRanks(registers[i], (pairs & 0x3f_003f) | ((pairs & 0xfc0_0fc0) << 2));
  }
  return true;
}

/** The estimated number of distinct elements behind `registers`. */
export function countRegisters(registers: Registers): Int64 {
  const histogram = new Array<number>(64).fill(0);
  let empty = 0;
  for (let i = 0; i < registers.length; i++) {
    const word = registers[i];
    if (word === 0) {
      empty += 4;
      continue;
    }
    histogram[word & 63]++;
    histogram[(word >> 8) & 63]++;
    histogram[(word >> 16) & 63]++;
    histogram[word >> 24]++;
  }
  histogram[0] += empty;
  return estimate(histogram);
}

/** Raises an intact `hll` to `registers`, which include its own. */
export function raiseAll(hll: StringBuffer, registers: Registers, sparseMaxBytes: number): void {
  if (isDense(hll)) return pack(hll, registers);
  // Each raise walks the runs, so it pays to know which registers need none.
  const own = createRegisters();
  gatherRegisters(own, hll);
  for (let word = 0; word < own.length; word++) {
    if (own[word] === registers[word]) continue;
    for (let i = 4 * word; i < 4 * word + 4; i++) {
      const rank = rankAt(registers, i);
      if (rank > rankAt(own, i)) raise(hll, i, rank, sparseMaxBytes);
    }
  }
}

/** Switches to the dense encoding. Returns `false`, and changes nothing, if `hll` is corrupt. */
export function makeDense(hll: StringBuffer): boolean {
  if (isDense(hll)) return true;
  const registers = createRegisters();
  if (!gatherRegisters(registers, hll)) return false;
  hll.resize(DENSE_BYTES);
  hll.data[ENCODING_AT] = DENSE;
  pack(hll, registers);
  return true;
}

function raise(hll: StringBuffer, index: number, rank: number, sparseMaxBytes: number): Raised {
  if (!isDense(hll)) {
    const outcome = raiseSparse(hll, index, rank, sparseMaxBytes);
    if (outcome !== 'outgrown') return outcome;
    if (!makeDense(hll)) return 'corrupt';
  }
  const at = HEADER_BYTES + 3 * (index >> 2);
  const shift = 6 * (index & 3);
  const four = fourRegistersAt(hll.data, at);
  const old = (four >> shift) & 63;
  if (old >= rank) return 'unchanged';
  setFourRegisters(hll.data, at, four + ((rank - old) << shift));
  hll.wrote(at, at + 3);
  return 'raised';
}

function pack(hll: StringBuffer, registers: Registers): void {
  const { data } = hll;
  for (let i = 0, at = HEADER_BYTES; i < registers.length; i++, at += 3) {
    const pairs = (registers[i] & 0x3f_003f) | ((registers[i] >> 2) & 0xfc0_0fc0);
    setFourRegisters(data, at, (pairs & 0xfff) | ((pairs >> 4) & 0xff_f000));
  }
  hll.wrote(0, DENSE_BYTES);
}

function fourRegistersAt(data: Uint8Array, at: number): number {
  return data[at] | (data[at + 1] << 8) | (data[at + 2] << 16);
}

function setFourRegisters(data: Uint8Array, at: number, four: number): void {
  data[at] = four;
  data[at + 1] = four >> 8;
  data[at + 2] = four >> 16;
}

function storedCount(data: Uint8Array): Int64 {
  let count = 0;
  for (let i = 7; i >= 0; i--) count = count * 256 + data[COUNT_AT + i];
  if (Number.isSafeInteger(count)) return count;
  return narrow(new DataView(data.buffer).getBigUint64(COUNT_AT, true));
}

/** The larger of each of four pairs of ranks. A byte keeps its bit 6 if `a`'s is no smaller. */
function largerRanks(a: number, b: number): number {
  const kept = ((a | 0x4040_4040) - b) & 0x4040_4040;
  return b ^ ((a ^ b) & (kept - (kept >> 6)));
}

function trailingZeros(word: number): number {
  return 32 - Math.clz32(~word & (word - 1));
}

/**
 * The improved raw estimator from Otmar Ertl's "New cardinality estimation algorithms for
 * HyperLogLog sketches" (2017), given how many registers hold each rank. Sigma corrects for the
 * registers that are still empty and tau for those that are saturated, so no range needs a table.
 */
function estimate(histogram: readonly number[]): Int64 {
  let sum = REGISTERS * tau(1 - histogram[RANK_BITS + 1] / REGISTERS);
  for (let rank = RANK_BITS; rank > 0; rank--) sum = (sum + histogram[rank]) / 2;
  sum += REGISTERS * sigma(histogram[0] / REGISTERS);
  const count = Math.round(((0.5 / Math.LN2) * REGISTERS * REGISTERS) / sum);
  // Only forged registers give a count beyond 64 bits, which Redis reports as the lowest integer.
  return count <= Number.MAX_SAFE_INTEGER ? count : count < 2 ** 63 ? BigInt(count) : INT64_MIN;
}

function sigma(x: number): number {
  if (x === 1) return Infinity;
  let sum = x;
  for (let weight = 1, last = NaN; sum !== last; weight *= 2) {
    last = sum;
    x *= x;
    sum += x * weight;
  }
  return sum;
}

function tau(x: number): number {
  if (x === 0 || x === 1) return 0;
  let sum = 1 - x;
  for (let weight = 0.5, last = NaN; sum !== last; weight /= 2) {
    last = sum;
    x = Math.sqrt(x);
    sum -= (1 - x) ** 2 * weight;
  }
  return sum / 3;
}
