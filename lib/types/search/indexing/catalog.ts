import type { Attachment, Stored } from '../../../engine/stored.js';
import type { SearchIndex } from './search-index.js';

/** The indexes of one database. */
export class Catalog implements Attachment {
  readonly type = 'search';
  /** By name. */
  readonly indexes = new Map<string, SearchIndex>();
  /** The name of the index that each alias stands for. */
  readonly aliases = new Map<string, string>();

  get isEmpty(): boolean {
    return this.indexes.size === 0;
  }

  get bytes(): number {
    let bytes = 0;
    for (const index of this.indexes.values()) bytes += index.bytes;
    return bytes;
  }

  /** The index with this name or alias. */
  find(name: string): SearchIndex | undefined {
    return this.indexes.get(name) ?? this.indexes.get(this.aliases.get(name) ?? name);
  }

  /** Removes an index and its aliases. */
  drop(name: string): void {
    this.indexes.delete(name);
    for (const [alias, target] of this.aliases) if (target === name) this.aliases.delete(alias);
  }

  follow(key: string, value: Stored | undefined): void {
    for (const index of this.indexes.values()) index.follow(key, value);
  }
}
