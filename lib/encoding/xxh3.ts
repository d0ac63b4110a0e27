// XXH3, by Yann Collet, in its 64-bit form with no seed. It has a formula for each range of lengths.

import { fromByteString, toBytes } from './bytes.js';

/** The specification's default secret, in base 64. */
const SECRET =
  'uP5sOSOkS758AYEs9yGtHN7UbemDkJfbckCkpLezZx/LeeZOzMDleIJa0H3M/3IhuAhGdPdDJI7gNZDmgTomTDwoUruRwwDLiNBlixtTLqNxZEiXog35TjgZ70ap3qzYqPp2P+OcND/53LvHxwtPHYpR4EvNtFkxyJ9+ydl4c2TqxayDNNPrw8WBoP/6E2PrFw3dUbfw2knTFlUmKdRonisWvlh9R6H8j/i40XrQMc5FyzqPlRYEKK/X+8q7S0B+';

const PRIME32 = [0x9e37_79b1n, 0x85eb_ca77n, 0xc2b2_ae3dn];
const PRIME64 = [
  0x9e37_79b1_85eb_ca87n,
  0xc2b2_ae3d_27d4_eb4fn,
  0x1656_67b1_9e37_79f9n,
  0x85eb_ca77_c2b2_ae63n,
  0x27d4_eb2f_1656_67c5n,
];
const MIXERS = [0x1656_6791_9e37_79f9n, 0x9fb2_1c65_1e98_df25n];

const STRIPE_BYTES = 64;
const STRIPES_PER_BLOCK = 16;

let secret: DataView;

/** The hash of `bytes`, as 16 hexadecimal digits. */
export function xxh3(bytes: Uint8Array): string {
  secret ??= viewOf(toBytes(fromByteString(atob(SECRET))));
  const { length } = bytes;
  const hash = length <= 8 ? hashTiny : length <= 240 ? hashShort : hashLong;
  return hash(viewOf(bytes), length).toString(16).padStart(16, '0');
}

function hashTiny(input: DataView, length: number): bigint {
  if (length >= 4) {
    let hash =
      ((half(input, 0) << 32n) | half(input, length - 4)) ^ word(secret, 8) ^ word(secret, 16);
    hash = wrap((hash ^ rotate(hash, 49n) ^ rotate(hash, 24n)) * MIXERS[1]);
    return shiftIn(wrap((hash ^ ((hash >> 35n) + BigInt(length))) * MIXERS[1]), 28n);
  }
  let hash = word(secret, 56) ^ word(secret, 64);
  if (length > 0) {
    const [first, middle, last] = [0, length >> 1, length - 1].map((at) => input.getUint8(at));
    const packed = (middle << 24) | (first << 16) | (length << 8) | last;
    hash = BigInt(packed >>> 0) ^ half(secret, 0) ^ half(secret, 4);
  }
  return shiftIn(wrap(shiftIn(wrap(shiftIn(hash, 33n) * PRIME64[1]), 29n) * PRIME64[2]), 32n);
}

function hashShort(input: DataView, length: number): bigint {
  if (length <= 16) {
    const low = word(input, 0) ^ word(secret, 24) ^ word(secret, 32);
    const high = word(input, length - 8) ^ word(secret, 40) ^ word(secret, 48);
    const reversed = new DataView(new ArrayBuffer(8));
    reversed.setBigUint64(0, low);
    return avalanche(BigInt(length) + word(reversed, 0) + high + fold(low * high));
  }
  const mix = (at: number, key: number): bigint =>
    mixPair(word(input, at), word(input, at + 8), key);
  let sum = BigInt(length) * PRIME64[0];
  if (length <= 128) {
    for (let at = 0; 2 * at < length; at += 16)
      sum += mix(at, 2 * at) + mix(length - 16 - at, 2 * at + 16);
    return avalanche(sum);
  }
  for (let at = 0; at < 128; at += 16) sum += mix(at, at);
  sum = avalanche(sum);
  for (let at = 128; at + 16 <= length; at += 16) sum += mix(at, at - 125);
  return avalanche(sum + mix(length - 16, 119));
}

function hashLong(input: DataView, length: number): bigint {
  const lanes = BigUint64Array.of(
    PRIME32[2],
    ...PRIME64.slice(0, 4),
    PRIME32[1],
    PRIME64[4],
    PRIME32[0],
  );
  for (let stripe = 0; (stripe + 1) * STRIPE_BYTES < length; stripe++) {
    const turn = stripe % STRIPES_PER_BLOCK;
    addStripe(lanes, input, stripe * STRIPE_BYTES, 8 * turn);
    if (turn < STRIPES_PER_BLOCK - 1) continue;
    for (let i = 0; i < 8; i++)
      lanes[i] = (shiftIn(lanes[i], 47n) ^ word(secret, 128 + 8 * i)) * PRIME32[0];
  }
  addStripe(lanes, input, length - STRIPE_BYTES, 121);
  let sum = BigInt(length) * PRIME64[0];
  for (let i = 0; i < 8; i += 2) sum += mixPair(lanes[i], lanes[i + 1], 11 + 8 * i);
  return avalanche(sum);
}

function addStripe(lanes: BigUint64Array, input: DataView, at: number, key: number): void {
  for (let i = 0; i < 8; i++) {
    const data = word(input, at + 8 * i);
    const keyed = data ^ word(secret, key + 8 * i);
    lanes[i ^ 1] += data;
    lanes[i] += (keyed & 0xffff_ffffn) * (keyed >> 32n);
  }
}

function mixPair(first: bigint, second: bigint, key: number): bigint {
  return fold((first ^ word(secret, key)) * (second ^ word(secret, key + 8)));
}

function avalanche(sum: bigint): bigint {
  return shiftIn(wrap(shiftIn(wrap(sum), 37n) * MIXERS[0]), 32n);
}

/** The two halves of a 128-bit product, as one. */
function fold(product: bigint): bigint {
  return wrap(shiftIn(product, 64n));
}

function shiftIn(value: bigint, by: bigint): bigint {
  return value ^ (value >> by);
}

function rotate(value: bigint, by: bigint): bigint {
  return wrap(value << by) | (value >> (64n - by));
}

function wrap(value: bigint): bigint {
  return BigInt.asUintN(64, value);
}

function word(view: DataView, at: number): bigint {
  return view.getBigUint64(at, true);
}

function half(view: DataView, at: number): bigint {
  return BigInt(view.getUint32(at, true));
}

function viewOf({ buffer, byteOffset, length }: Uint8Array): DataView {
  return new DataView(buffer, byteOffset, length);
}
