import type { Structure } from '../../../engine/stored.js';

export type Vector = Float32Array | Float64Array;

/** One value of a field, as an index keeps it. */
export type Indexed = string | number | Vector;

/** What a document has for a field. Only JSON can have several values. */
export type Held = Indexed | Indexed[] | undefined;

/** A list that a document is on. */
export interface Posting {
  /** Hears that `document` is dead, once for each time that it was added. */
  drop(document: Document): void;
}

/**
 * One version of a key in one index. A write that changes an indexed value makes a new document with
 * a higher id, so lists of documents stay in order by being appended to.
 */
export class Document {
  /** False once the key has changed or gone. Lists pass over it until they are compacted. */
  isLive = true;
  /** Its tags and words, in order. A gap follows each text, so that no phrase spans two. */
  terms: (Posting | undefined)[] = [];
  /** How many words it has. */
  length = 0;
  bytes = 0;
  /** Scratch space for the query that is running. See `marked`. */
  mark = 0;
  score = 0;
  /** Rises with every write of its key. As in Redis, it orders results that are otherwise equal. */
  written: number;

  constructor(
    public key: string,
    readonly id: number,
    /** What the key holds. */
    public source: Structure | undefined,
    /** By the position of the field. */
    public values: Held[],
  ) {
    this.written = id;
  }

  /** Lets go of everything, since lists may keep the document itself for a while. */
  kill(): void {
    this.isLive = false;
    for (const term of this.terms) term?.drop(this);
    this.key = '';
    this.source = undefined;
    this.terms = this.values = NOTHING;
  }
}

const NOTHING: never[] = [];

let lastMark = 0;

/** Gives `documents` a mark that no others have. It is a set that costs no hashing and no memory. */
export function marked(documents: readonly Document[]): number {
  const mark = ++lastMark;
  for (let i = 0; i < documents.length; i++) documents[i].mark = mark;
  return mark;
}

/** The live documents that are in any of `lists`, once each. */
export function union(lists: readonly (readonly Document[])[]): Document[] {
  const mark = ++lastMark;
  const found: Document[] = [];
  for (const list of lists) {
    for (let i = 0; i < list.length; i++) {
      const document = list[i];
      if (document.mark === mark || !document.isLive) continue;
      document.mark = mark;
      found.push(document);
    }
  }
  return found;
}

/** Those of `documents` that are not in `others`. */
export function without(documents: readonly Document[], others: readonly Document[]): Document[] {
  const mark = marked(others);
  return documents.filter((document) => document.mark !== mark);
}

export function valuesOf(held: Held): Indexed[] {
  return Array.isArray(held) ? held : held === undefined ? NOTHING : [held];
}

/** Whether two values, or two arrays of them, are equal. */
export function isSame(a: Held | Held[], b: Held | Held[]): boolean {
  if (typeof a !== 'object' || typeof b !== 'object') return a === b;
  if (a.length !== b.length) return false;
  for (let i = 0; i < a.length; i++) if (!isSame(a[i], b[i])) return false;
  return true;
}
