import type { DecodeSettings } from './codecs/json-decoder.js';
import type { EncodeSettings } from './codecs/json-encoder.js';

/** What scripts can change in the libraries. As in Redis, a change outlasts the script. */
export interface Settings extends EncodeSettings, DecodeSettings {
  /** `cjson` only remembers this, as `collectgarbage` does the next two. */
  keepBuffer: boolean;
  setpause: number;
  setstepmul: number;
  /** The state of `math.random`. */
  seed: bigint;
}

/** The settings of a new server. */
export function initialSettings(): Settings {
  return {
    convertSparse: false,
    sparseRatio: 2,
    sparseSafe: 10,
    encodeDepth: 1000,
    decodeDepth: 1000,
    precision: 14,
    encodeInvalid: false,
    decodeInvalid: true,
    keepBuffer: true,
    setpause: 200,
    setstepmul: 200,
    seed: 0x1234_abcd_330en,
  };
}
