import { outOfMemory } from '../../../core/error.js';
import { checkOptions, flag } from '../../../core/options.js';
import { toText } from '../../../engine/arguments.js';
import { fail } from '../../../engine/errors.js';
import { Commands, type Mode, type Names, type StringOf } from '../../../engine/family.js';
import type { Store } from '../../../engine/store.js';
import { compareBytes } from '../../../encoding/order.js';
import { Catalog } from '../indexing/catalog.js';
import { TagField, TextField } from '../indexing/fields/terms.js';
import {
  define,
  extend,
  type FtCreateOptions,
  type FtDefinition,
  type FtSchema,
} from '../indexing/schema.js';
import { type FtFailure, SearchIndex } from '../indexing/search-index.js';
import { lastingBytes, roomIn } from './room.js';

/** What `ftInfo` returns. */
export interface FtInfo extends FtDefinition {
  /** How many keys the index holds. */
  documents: number;
  /** How many distinct words its text fields have. */
  terms: number;
  /** The estimated bytes of memory that it takes. */
  memory: number;
  /** How many writes have left a key out, because a value did not suit its field. */
  failures: number;
  lastFailure: FtFailure | null;
  /** @internal */
  counters: { lastId: number; uses: number; records: number };
}

/** Indexes over hashes or JSON documents. Each follows every change to its keys at once. */
export class IndexCommands<M extends Mode> extends Commands<M> {
  static override readonly needsMemory: Names<IndexCommands<Mode>> = ['ftCreate', 'ftAlter'];

  /**
   * Creates an index of the keys that exist, and of all that are written later. A flush drops it.
   * It throws `OOM` if eviction can't make room for the index.
   */
  ftCreate(index: string, schema: FtSchema, options: FtCreateOptions = {}): void {
    const definition = define(toText(index), schema, options);
    if (catalogOf(this.store).indexes.has(definition.name)) fail('Index already exists');
    install(this.store, definition);
  }

  /** Adds fields to an index, which is then built again. */
  ftAlter(index: string, schema: FtSchema): void {
    install(this.store, extend(indexOf(this.store, index).definition, schema));
  }

  /** Drops an index with its aliases. Its keys stay, unless `deleteDocuments` is set. */
  ftDropindex(index: string, options: { deleteDocuments?: boolean } = {}): void {
    checkOptions(options, { deleteDocuments: flag });
    const { store } = this;
    const { definition, documents } = indexOf(store, index, 'Unknown Index name');
    const keys = options.deleteDocuments ? documents.map(({ key }) => key) : [];
    edit(store, (catalog) => catalog.drop(definition.name));
    for (const key of keys) store.delete(key);
  }

  /** The names of the indexes. */
  ftList(): string[] {
    return [...catalogOf(this.store).indexes.keys()];
  }

  /** @internal The definition of the index with this name or alias, if there is one. */
  definitionOf(index: string): Readonly<FtDefinition> | undefined {
    return catalogOf(this.store).find(index)?.definition;
  }

  /** An index's definition and size. */
  ftInfo(index: string): FtInfo {
    const found = upToDate(this.store, indexOf(this.store, index));
    const { definition, documents, bytes, failures, lastFailure, lastId, uses } = found;
    const texts = found.fields.filter((field) => field instanceof TextField);
    // Counting a word that several fields have takes no table of all words.
    const firsts = texts.map(({ dictionary }, at) =>
      dictionary.terms.filter(
        ({ text }) => !texts.some((other, i) => i < at && other.dictionary.get(text)),
      ),
    );
    const records = texts
      .flatMap(({ dictionary }) => dictionary.terms)
      .reduce((sum, { size }) => sum + size, 0);
    return {
      ...(JSON.parse(JSON.stringify(definition)) as FtDefinition),
      documents: documents.length,
      terms: firsts.reduce((sum, { length }) => sum + length, 0),
      memory: bytes,
      failures,
      lastFailure: lastFailure ? { ...lastFailure } : null,
      counters: { lastId, uses, records },
    };
  }

  /** Every tag that a field has, in order. */
  ftTagvals(index: string, field: string): StringOf<M>[] {
    const found = upToDate(this.store, indexOf(this.store, index)).field(toText(field));
    if (!(found instanceof TagField)) fail(found ? 'Not a tag field' : 'No such field');
    return this.asStrings(found.dictionary.terms.map(({ text }) => text).sort(compareBytes));
  }

  /** Gives an index another name, which must be new. */
  ftAliasadd(alias: string, index: string): void {
    setAlias(this.store, toText(alias), toText(index), false);
  }

  /** `ftAliasadd`, which may take the alias from another index. */
  ftAliasupdate(alias: string, index: string): void {
    setAlias(this.store, toText(alias), toText(index), true);
  }

  /** Removes an alias. */
  ftAliasdel(alias: string): void {
    edit(
      this.store,
      ({ aliases }) => aliases.delete(toText(alias)) || fail('Alias does not exist'),
    );
  }
}

export function catalogOf({ attachments }: Store): Catalog {
  return attachments.find((attachment) => attachment instanceof Catalog) ?? new Catalog();
}

/** The index with this name or alias. Redis's commands each have their own words for its absence. */
export function indexOf(store: Store, name: string, absence = 'Unknown index name'): SearchIndex {
  const index = catalogOf(store).find(toText(name)) ?? fail(absence);
  index.uses++;
  return index;
}

/** Returns `index`, having removed the keys and fields that are due. No lookup would meet them. */
export function upToDate(store: Store, index: SearchIndex): SearchIndex {
  store.purge();
  return index;
}

function edit(store: Store, change: (catalog: Catalog) => unknown): void {
  const catalog = catalogOf(store);
  change(catalog);
  store.attach(catalog);
}

/** An index can be many times the size of its keys, so one that can't fit is refused. */
function install(store: Store, definition: FtDefinition): void {
  const catalog = catalogOf(store);
  const old = catalog.indexes.get(definition.name);
  const room = roomIn(store);
  const index = build(
    store,
    definition,
    old && room < Infinity ? room + lastingBytes(store, old) : room,
  );
  catalog.indexes.set(definition.name, index);
  catalog.ignoresKeys = true;
  store.attach(catalog);
  catalog.ignoresKeys = false;
}

/** Indexes every key, and stops as soon as what can't be evicted takes more than `room`. */
function build(store: Store, definition: FtDefinition, room: number): SearchIndex {
  const { keyspace } = store;
  const index = new SearchIndex(definition);
  room -= index.bytes;
  for (let slot = 0; slot < keyspace.size && room >= 0; slot++) {
    const before = index.bytes;
    index.follow(keyspace.keyAt(slot), keyspace.valueAt(slot));
    if (!keyspace.isEvictable(slot)) room -= index.bytes - before;
  }
  if (room < 0) throw outOfMemory();
  return index;
}

function setAlias(store: Store, alias: string, index: string, replaces: boolean): void {
  edit(store, ({ indexes, aliases }) => {
    if (!indexes.has(index)) fail('Unknown index name (or name is an alias itself)');
    if (indexes.has(alias)) fail('Alias conflicts with an existing index name');
    if (!replaces && aliases.has(alias)) fail('Alias already exists');
    aliases.set(alias, index);
  });
}
