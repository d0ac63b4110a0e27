// The inverted index of one field: for each word or tag, the documents that have it.

import { KeyMap } from '../../../core/key-map.js';
import { compactCopy } from '../../../encoding/compact-text.js';
import { stringBytes } from '../../../encoding/heap.js';
import type { Document, Posting } from './document.js';
import { ENTRY_BYTES, OrderedList } from './ordered-list.js';

/** A term with its two arrays, and its places in the table and in the order. */
const TERM_BYTES = 240 + ENTRY_BYTES;

/** A stem's place in its table, with the array of its terms. */
const STEM_BYTES = 100;

/** A document's place in a term's arrays, with its share of their spare room and of the dead. */
const POSTING_BYTES = 28;

/** Each array grows by this much when it gets a second element. */
const FIRST_GROWTH_BYTES = 2 * 16 * 8;

interface Owner {
  bytes: number;
  forget(term: Term): void;
}

/** A word or a tag. Its dead documents are cleared out once they are a third of the list. */
export class Term implements Posting {
  /** In order of id. Some may be dead. */
  documents: Document[];
  /** How many times each has the term. */
  counts = [1];
  /** How many are live. */
  size = 1;
  /** The id that was last added, or the negative of the one last dropped. */
  #latest: number;
  readonly #owner: Owner;

  constructor(
    readonly text: string,
    /** Its stem, if that is different. */
    readonly stem: string | undefined,
    first: Document,
    owner: Owner,
  ) {
    this.documents = [first];
    this.#latest = first.id;
    this.#owner = owner;
  }

  /** Counts one occurrence in the newest document. */
  add(document: Document): void {
    if (this.#latest === document.id) {
      this.counts[this.counts.length - 1]++;
      return;
    }
    this.#latest = document.id;
    this.documents.push(document);
    this.counts.push(1);
    this.#owner.bytes += this.size++ === 1 ? FIRST_GROWTH_BYTES : POSTING_BYTES;
  }

  drop(document: Document): void {
    if (this.#latest === -document.id) return;
    this.#latest = -document.id;
    if (--this.size === 0) return this.#owner.forget(this);
    this.#owner.bytes -= this.size === 1 ? FIRST_GROWTH_BYTES : POSTING_BYTES;
    const { documents } = this;
    if (documents.length <= 1.5 * this.size) return;
    this.counts = this.counts.filter((_, at) => documents[at].isLive).slice();
    this.documents = documents.filter(({ isLive }) => isLive).slice();
  }

  /** How many times a live `document` has the term. */
  countIn(document: Document): number {
    const { documents } = this;
    let at = 0;
    for (let end = documents.length - 1; at < end;) {
      const middle = (at + end) >> 1;
      if (documents[middle].id < document.id) at = middle + 1;
      else end = middle;
    }
    return documents[at] === document ? this.counts[at] : 0;
  }
}

export class Dictionary {
  bytes = 0;
  readonly #terms = new KeyMap<string, Term>();
  readonly #byStem = new KeyMap<string, Term[]>();
  /** It exists once a prefix has been searched for. */
  #order: OrderedList<string, Term> | undefined;

  /** In no order. */
  get terms(): readonly Term[] {
    return this.#terms.values;
  }

  get(text: string): Term | undefined {
    return this.#terms.get(text);
  }

  /** Makes a term, with one occurrence in `document`. */
  create(text: string, document: Document, stem = text): Term {
    const ownStem = stem === text ? undefined : compactCopy(stem);
    const term = new Term(compactCopy(text), ownStem, document, this);
    this.#terms.set(term.text, term);
    this.#order?.insert(term.text, term);
    if (ownStem !== undefined) this.#byStem.set(ownStem, this.withStem(ownStem).concat(term));
    this.bytes += weigh(term);
    return term;
  }

  /** Removes a term that has no documents left. */
  forget(term: Term): void {
    this.#terms.delete(term.text);
    this.#order?.remove(term.text, term);
    this.bytes -= weigh(term);
    if (term.stem === undefined) return;
    const others = this.withStem(term.stem).filter((other) => other !== term);
    if (others.length > 0) this.#byStem.set(term.stem, others.slice());
    else this.#byStem.delete(term.stem);
  }

  /** The terms that have this stem, other than the stem itself. */
  withStem(stem: string): readonly Term[] {
    return this.#byStem.get(stem) ?? [];
  }

  withPrefix(prefix: string): Term[] {
    if (!this.#order) {
      this.#order = new OrderedList(() => 0);
      for (const term of this.terms) this.#order.insert(term.text, term);
    }
    const order = this.#order;
    const slices = order.slices(order.seek(prefix, 0), order.seek(`${prefix}\uffff`, 1));
    return slices.length === 1 ? slices[0] : slices.flat();
  }
}

function weigh({ text, stem }: Term): number {
  return TERM_BYTES + stringBytes(text) + (stem === undefined ? 0 : STEM_BYTES + stringBytes(stem));
}
