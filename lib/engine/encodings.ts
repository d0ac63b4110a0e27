/**
 * The way that Redis would hold a collection. It leads to the limits under which it changes, which
 * spares every collection a field for them.
 */
export interface Encoding<Name extends string> {
  readonly name: Name;
  readonly rules: EncodingRules;
}

/** The sizes up to which Redis keeps a collection compact, at its defaults. */
export const defaultEncodingLimits = {
  hashEntries: 512,
  hashValue: 64,
  intsetEntries: 512,
  setEntries: 128,
  setValue: 64,
  zsetEntries: 128,
  zsetValue: 64,
  /** The most elements, or from -1 to -5 the most bytes: 4 kB, doubled at each step. */
  listSize: -2,
};

/** The limits on compact encodings. */
export type EncodingLimits = typeof defaultEncodingLimits;

/** One server's limits, and the encodings that follow them. */
export class EncodingRules {
  readonly limits: EncodingLimits = { ...defaultEncodingLimits };
  readonly intset: Encoding<'intset'> = { name: 'intset', rules: this };
  readonly listpack: Encoding<'listpack'> = { name: 'listpack', rules: this };
  readonly listpackex: Encoding<'listpackex'> = { name: 'listpackex', rules: this };
  readonly hashtable: Encoding<'hashtable'> = { name: 'hashtable', rules: this };
  readonly skiplist: Encoding<'skiplist'> = { name: 'skiplist', rules: this };
}

/** For collections outside a server. Its limits never change. */
export const defaultRules = /* @__PURE__ */ new EncodingRules();
