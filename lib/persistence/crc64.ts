// Redis's checksum: CRC-64 with Jones's polynomial, bits reflected, starting from zero. Each 64-bit
// value is kept as two 32-bit halves, since `bigint` would be a hundred times slower. Four bytes
// are taken at a time, each through its own table, so that no lookup waits for the one before.

/** A table has the low and high halves of a remainder for each byte. */
const TABLE = 512;

/** Table `n` is for a byte that is followed by `n` more. */
let tables: Int32Array | undefined;

/** The checksum of `bytes`, as the signed 64 bits that are stored. */
export function crc64(bytes: Uint8Array): bigint {
  const remainders = (tables ??= createTables());
  const words = new DataView(bytes.buffer, bytes.byteOffset);
  let low = 0;
  let high = 0;
  let i = 0;
  for (const last = bytes.length - 4; i <= last; i += 4) {
    const word = low ^ words.getInt32(i, true);
    const a = 3 * TABLE + 2 * (word & 0xff);
    const b = 2 * TABLE + 2 * ((word >> 8) & 0xff);
    const c = TABLE + 2 * ((word >> 16) & 0xff);
    const d = 2 * (word >>> 24);
    low = high ^ remainders[a] ^ remainders[b] ^ remainders[c] ^ remainders[d];
    high = remainders[a + 1] ^ remainders[b + 1] ^ remainders[c + 1] ^ remainders[d + 1];
  }
  for (; i < bytes.length; i++) {
    const at = 2 * ((low ^ bytes[i]) & 0xff);
    low = ((low >>> 8) | (high << 24)) ^ remainders[at];
    high = (high >>> 8) ^ remainders[at + 1];
  }
  return (BigInt(high) << 32n) | BigInt(low >>> 0);
}

function createTables(): Int32Array {
  const halves = new Int32Array(4 * TABLE);
  for (let byte = 0; byte < 256; byte++) {
    let crc = BigInt(byte);
    for (let at = 2 * byte; at < halves.length; at += TABLE) {
      for (let bit = 0; bit < 8; bit++) crc = (crc >> 1n) ^ ((crc & 1n) * 0x95ac9329ac4bc9b5n);
      halves[at] = Number(crc & 0xffffffffn);
      halves[at + 1] = Number(crc >> 32n);
    }
  }
  return halves;
}
