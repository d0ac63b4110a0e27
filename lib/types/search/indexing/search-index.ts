import { KeyMap } from '../../../core/key-map.js';
import { ARRAY_BYTES, POINTER_BYTES, TYPED_ARRAY_BYTES } from '../../../encoding/heap.js';
import type { Stored, Structure } from '../../../engine/stored.js';
import { Document, type Held, type Indexed, isSame, valuesOf } from './document.js';
import type { Field } from './fields/field.js';
import { GeoField, NumericField } from './fields/numbers.js';
import { TagField, TextField } from './fields/terms.js';
import { VectorField } from './fields/vector.js';
import type { FieldDefinition, FtDefinition } from './schema.js';
import { type Selector, type Source, SOURCES } from './sources.js';
import { stopWordsOf, wordsOf } from './words.js';

/** An index and each of its fields, with nothing in them. */
const EMPTY_BYTES = 1500;

/** A document with its two arrays, its place in the table, and its share of the dead. */
const DOCUMENT_BYTES = 300;

/** A string that is a slice of the key's value, or a boxed number. */
const SCALAR_BYTES = 24;

/** A document that is not in the index, because one of its values does not suit its field. */
export interface FtFailure {
  key: string;
  reason: string;
}

/** One index: the keys that it holds, and an index of each field. */
export class SearchIndex {
  readonly source: Source;
  readonly fields: readonly Field[];
  readonly stopWords: ReadonlySet<string>;
  lastId = 0;
  /** The words in all documents. */
  totalLength = 0;
  uses = 0;
  failures = 0;
  lastFailure: FtFailure | undefined;

  readonly #documents = new KeyMap<string, Document>();
  readonly #byName: ReadonlyMap<string, Field>;
  readonly #selectors: readonly Selector[];
  /** It is kept up, because a bounded database asks before every command. */
  #bytes: number;

  constructor(readonly definition: FtDefinition) {
    this.source = SOURCES[definition.on];
    this.stopWords = stopWordsOf(definition.stopWords);
    this.fields = definition.fields.map((field, at) => createField(field, at, this.stopWords));
    this.#byName = new Map(this.fields.map((field) => [field.definition.name, field]));
    this.#selectors = definition.fields.map(({ path }) => this.source.selector(path));
    this.#bytes = EMPTY_BYTES * (1 + this.fields.length);
  }

  get bytes(): number {
    return this.#bytes;
  }

  /** In no order. */
  get documents(): readonly Document[] {
    return this.#documents.values;
  }

  document(key: string): Document | undefined {
    return this.#documents.get(key);
  }

  field(name: string): Field | undefined {
    return this.#byName.get(name);
  }

  /** The words of `text` that could be in the index. */
  wordsIn(text: string): string[] {
    return wordsOf(text).filter((word) => !this.stopWords.has(word));
  }

  /** Takes in what `key` now holds. */
  follow(key: string, value: Stored | undefined): void {
    if (!this.definition.prefixes.some((prefix) => key.startsWith(prefix))) return;
    const source = typeof value === 'object' && this.source.holds(value) ? value : undefined;
    const values = source && this.#read(key, source);
    const old = this.#documents.get(key);
    if (old && values && isSame(old.values, values)) {
      // The old strings may be slices, which would keep an old value alive.
      old.values = values;
      old.source = source;
      old.written = ++this.lastId;
    } else if (old || values) {
      this.#bytes -= this.#fieldBytes();
      if (old) this.#remove(old);
      if (values) this.#add(new Document(key, ++this.lastId, source, values));
      else this.#documents.delete(key);
      this.#bytes += this.#fieldBytes();
    }
  }

  #fieldBytes(): number {
    let bytes = 0;
    for (const field of this.fields) bytes += field.bytes;
    return bytes;
  }

  /** The value of each field, unless one is unfit. As in Redis, that leaves the whole key out. */
  #read(key: string, source: Structure): Held[] | undefined {
    const values = new Array<Held>(this.fields.length);
    for (const field of this.fields) {
      const found = this.#selectors[field.position].find(source);
      if (found === undefined) continue;
      const held = typeof found === 'string' ? field.fromText(found) : fromJson(field, found);
      if (held === undefined) {
        const { name, type } = field.definition;
        this.failures++;
        this.lastFailure = { key, reason: `Invalid ${type} value for the field ${name}` };
        return undefined;
      }
      values[field.position] = held;
    }
    return values;
  }

  #add(document: Document): void {
    let bytes = DOCUMENT_BYTES + this.fields.length * POINTER_BYTES;
    for (const field of this.fields) {
      const held = document.values[field.position];
      if (Array.isArray(held)) bytes += ARRAY_BYTES + held.length * POINTER_BYTES;
      for (const value of valuesOf(held)) {
        if (!field.definition.noIndex) field.add(document, value);
        bytes += typeof value === 'object' ? TYPED_ARRAY_BYTES + value.byteLength : SCALAR_BYTES;
      }
    }
    // A copy has no room to spare.
    document.terms = document.terms.slice();
    this.#bytes += document.bytes = bytes + document.terms.length * POINTER_BYTES;
    this.totalLength += document.length;
    this.#documents.set(document.key, document);
  }

  #remove(document: Document): void {
    for (const field of this.fields) {
      if (!field.remove || field.definition.noIndex) continue;
      for (const value of valuesOf(document.values[field.position])) field.remove(document, value);
    }
    this.#bytes -= document.bytes;
    this.totalLength -= document.length;
    document.kill();
  }
}

function createField(field: FieldDefinition, at: number, stopWords: ReadonlySet<string>): Field {
  switch (field.type) {
    case 'text':
      return new TextField(field, at, stopWords);
    case 'tag':
      return new TagField(field, at);
    case 'numeric':
      return new NumericField(field, at);
    case 'geo':
      return new GeoField(field, at);
    case 'vector':
      return new VectorField(field, at);
  }
}

/** What a path has found, as values of `field`. A lone array stands for its elements, and null for none. */
function fromJson(field: Field, found: unknown[]): Held {
  const isList = found.length === 1 && Array.isArray(found[0]) && !(field instanceof VectorField);
  const isAlone = found.length === 1 && !isList;
  const values: Indexed[] = [];
  for (const item of isList ? (found[0] as unknown[]) : found) {
    if (item === null) continue;
    // Redis takes a boolean for a tag only if it is the one value.
    const value = isAlone || typeof item !== 'boolean' ? field.fromJson(item) : undefined;
    if (value === undefined) return undefined;
    values.push(value);
  }
  return values.length === 1 ? values[0] : values.slice();
}
