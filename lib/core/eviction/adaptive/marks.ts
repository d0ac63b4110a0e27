// All that the adaptive policy knows of a key is its mark: the epoch of its last use, whether its value
// was written with no miss to ask for it, and its class. An epoch is about a hundredth of the time for
// which LRU keeps an entry, and ages are counted in epochs.

/**
 * The class of an entry that was stored because a read had missed it. Class 1 has been used again,
 * but only in a quick burst, and classes 2 to 4 count uses that were well apart.
 */
export const LOADED = 0;
/** The class of an entry that was stored with no miss before it. */
export const UNASKED = 5;
export const CLASSES = 6;

export const CLASS_MASK = 7;
export const WRITTEN = 8;
export const EPOCH_SHIFT = 4;
/** Epochs wrap around, at worst making an ancient entry look young for a while. */
export const EPOCH_MASK = 0x3fff;
export const MARK_BITS = 18;
export const MARK_MASK = 0x3_ffff;
/** The mark of a slot that holds no candidate. */
export const NO_MARK = -1;

/** The place of a slot's mark, which is beside its stamp. @inline */
export function markOf(slot: number): number {
  return (slot << 1) | 1;
}
