import { hasIdentity, Identities, MOST_IDS } from '../../keys/identities.js';
import { foldText } from '../../keys/key-folder.js';

/** An odd number whose multiples spread evenly. */
const STRIDE = 0x278d_de6d;

/**
 * Hashes for the values to which the index gives none, so that they too can leave ghosts. They are
 * needed only on misses and evictions, and a collision can do no more than mislead the policy.
 */
export class Fingerprints {
  private ids: Identities | undefined;

  /** A hash of 30 bits. Objects and symbols lose theirs each time that `lifetime` have had one. */
  of(value: unknown, lifetime: number): number {
    let bits = value as number;
    if (hasIdentity(value)) {
      if (this.ids === undefined || this.ids.count > Math.min(lifetime, MOST_IDS))
        this.ids = new Identities(this.ids);
      bits = ~(this.ids.find(value) ?? this.ids.add(value));
    } else if (typeof value !== 'number' || (value | 0) !== value) {
      const text = String(value);
      bits = foldText(text, 0, text.length, 1);
      bits ^= bits >>> 15;
    }
    return Math.imul(bits, STRIDE) >>> 2;
  }
}
