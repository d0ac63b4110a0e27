import { KeyMap } from '../core/key-map.js';
import { Chain, type Linked } from './flights/chain.js';

/** One key's place under one tag. */
export interface Tagging<K> extends Linked<Tagging<K>> {
  readonly key: K;
  readonly chain: Chain<Tagging<K>>;
}

/** An entry, which may carry tags. */
interface Tagged<K> {
  readonly key: K;
  readonly tags: readonly string[] | undefined;
  taggings: Tagging<K>[] | undefined;
}

/**
 * The keys under each tag, and the tags that were lately deleted. Keys are chained, because a `Set`
 * with a full cache's turnover doubles the cost of a miss.
 *
 * A load's tags are not known until it ends, so a deletion can't find the loads that it concerns.
 * Instead each deletion gets a number, its epoch, and a load checks for later ones when it ends.
 */
export class Tags<K> {
  /** The number of deletions so far. */
  epoch = 0;
  readonly #chains = new KeyMap<string, Chain<Tagging<K>>>();
  readonly #deletedAt = new KeyMap<string, number>();
  #pruneAt = 0;

  link(entry: Tagged<K>): void {
    entry.taggings = entry.tags?.map((tag) => {
      let chain = this.#chains.get(tag);
      if (!chain) this.#chains.set(tag, (chain = new Chain()));
      const tagging = { key: entry.key, chain, previous: undefined, next: undefined };
      chain.add(tagging);
      return tagging;
    });
  }

  unlink(entry: Tagged<K>): void {
    entry.taggings?.forEach((tagging, position) => {
      tagging.chain.remove(tagging);
      if (!tagging.chain.first) this.#chains.delete(entry.tags![position]);
    });
    entry.taggings = undefined;
  }

  /** Notes a deletion, for the sake of the `loads` in progress, and returns the tag's keys. */
  delete(tag: string, loads: readonly { epoch: number }[]): K[] {
    const deletedAt = this.#deletedAt;
    deletedAt.set(tag, ++this.epoch);
    if (deletedAt.values.length > this.#pruneAt) {
      const oldest = loads.reduce((least, { epoch }) => Math.min(least, epoch), Infinity);
      deletedAt.forEach((epoch, oldTag) => epoch <= oldest && deletedAt.delete(oldTag));
      // Far enough off that the deletions until then pay for the next pruning.
      this.#pruneAt = 2 * deletedAt.values.length + loads.length;
    }
    const keys: K[] = [];
    for (let at = this.#chains.get(tag)?.first; at; at = at.next) keys.push(at.key);
    return keys;
  }

  /** Whether any of `tags` has been deleted since `epoch`. They come from a loader, unchecked. */
  deletedSince(epoch: number, tags: Tagged<K>['tags']): boolean {
    return Array.isArray(tags) && tags.some((tag) => (this.#deletedAt.get(tag) ?? 0) > epoch);
  }
}
