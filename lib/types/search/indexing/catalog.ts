import { toText } from '../../../engine/arguments.js';
import type { Attachment, Stored } from '../../../engine/stored.js';
import { define, type FtDefinition } from './schema.js';
import { SearchIndex } from './search-index.js';

/** What is saved, as JSON. The indexes themselves are built again from the keys. */
interface Saved {
  indexes: FtDefinition[];
  aliases: [alias: string, index: string][];
}

/** Open cursors, whose rows count toward the database's memory. */
export interface CursorTable {
  readonly bytes: number;
  closeOn(index: string): void;
}

/** The indexes of one database. */
export class Catalog implements Attachment {
  readonly type = 'search';
  /** By name. */
  readonly indexes = new Map<string, SearchIndex>();
  /** The name of the index that each alias stands for. */
  readonly aliases = new Map<string, string>();
  /** They exist once the stand-in has asked for them. */
  cursors: CursorTable | undefined;
  /** Set while it is attached with indexes that have seen every key already. */
  ignoresKeys = false;

  /** The catalog that saved `text`. It checks everything again, since a file may come from anywhere. */
  static from(text: string): Catalog {
    const { indexes, aliases } = JSON.parse(text) as Saved;
    const catalog = new Catalog();
    for (const { name, fields, prefixes, ...options } of indexes) {
      const schema = fields.map(({ name, ...field }) => [name, field] as const);
      const definition = define(toText(name), schema, { ...options, prefix: prefixes });
      catalog.indexes.set(definition.name, new SearchIndex(definition));
    }
    for (const [alias, index] of aliases) catalog.aliases.set(toText(alias), toText(index));
    return catalog;
  }

  get saved(): string {
    const indexes = Array.from(this.indexes.values(), ({ definition }) => definition);
    return JSON.stringify({ indexes, aliases: [...this.aliases] } satisfies Saved);
  }

  get isEmpty(): boolean {
    return this.indexes.size === 0;
  }

  get bytes(): number {
    let bytes = this.cursors?.bytes ?? 0;
    for (const index of this.indexes.values()) bytes += index.bytes;
    return bytes;
  }

  /** The index with this name or alias. */
  find(name: string): SearchIndex | undefined {
    return this.indexes.get(name) ?? this.indexes.get(this.aliases.get(name) ?? name);
  }

  /** Removes an index with its aliases and cursors. */
  drop(name: string): void {
    this.indexes.delete(name);
    this.cursors?.closeOn(name);
    for (const [alias, target] of this.aliases) if (target === name) this.aliases.delete(alias);
  }

  follow(key: string, value: Stored | undefined): void {
    if (this.ignoresKeys) return;
    for (const index of this.indexes.values()) index.follow(key, value);
  }
}
