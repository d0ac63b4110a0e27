// The two kinds of field that have a dictionary.

import { compileGlob } from '../../../../encoding/glob.js';
import { Dictionary, type Term } from '../dictionary.js';
import type { Document } from '../document.js';
import type { FieldDefinition, FtTagField, FtTextField } from '../schema.js';
import { SHORTEST_STEMMED, stemOf, wordsOf } from '../words.js';
import { Field } from './field.js';

/** The terms to look for. A `'word'` stands for all that share its stem. */
export type Pattern =
  | { match: 'word' | 'exact' | 'prefix' | 'suffix' | 'infix' | 'wildcard'; text: string }
  | { match: 'fuzzy'; text: string; edits: number };

abstract class TermField<Options extends FtTagField | FtTextField> extends Field<Options, string> {
  readonly dictionary = new Dictionary();

  get bytes(): number {
    return this.dictionary.bytes;
  }

  fromText(text: string): string {
    return text;
  }

  /** The terms that fit `pattern`. */
  expand(pattern: Pattern): readonly Term[] {
    const { dictionary } = this;
    const text = this.fold(pattern.text);
    const where = (fits: (text: string) => boolean): Term[] =>
      dictionary.terms.filter((term) => fits(term.text));
    switch (pattern.match) {
      case 'word':
        return this.variantsOf(text);
      case 'exact':
        return this.exactly(text);
      case 'prefix':
        return dictionary.withPrefix(text);
      case 'suffix':
        return where((other) => other.endsWith(text));
      case 'infix':
        return where((other) => other.includes(text));
      case 'wildcard':
        return where(compileGlob(text.replace(/\\.|(\[)/gs, (all, open) => (open ? '\\[' : all))));
      case 'fuzzy':
        return where((other) => isWithinEdits(text, other, pattern.edits));
    }
  }

  protected fold(text: string): string {
    return text.toLowerCase();
  }

  protected variantsOf(text: string): Term[] {
    return this.exactly(text);
  }

  protected exactly(text: string): Term[] {
    const term = this.dictionary.get(text);
    return term ? [term] : [];
  }

  protected addTerm(document: Document, text: string): void {
    const term = this.dictionary.get(text);
    term?.add(document);
    document.terms.push(term ?? this.dictionary.create(text, document));
  }
}

export class TagField extends TermField<FtTagField> {
  override fromJson(value: unknown): string | undefined {
    return typeof value === 'boolean' ? String(value) : super.fromJson(value);
  }

  add(document: Document, value: string): void {
    const { separator, indexEmpty } = this.definition;
    for (const piece of separator && value.includes(separator) ? value.split(separator) : [value]) {
      const tag = this.fold(piece.trim());
      if (tag !== '' || indexEmpty) this.addTerm(document, tag);
    }
  }

  protected override fold(text: string): string {
    return this.definition.caseSensitive ? text : super.fold(text);
  }
}

export class TextField extends TermField<FtTextField> {
  readonly #stopWords: ReadonlySet<string>;

  constructor(
    definition: FieldDefinition<FtTextField>,
    position: number,
    stopWords: ReadonlySet<string>,
  ) {
    super(definition, position);
    this.#stopWords = stopWords;
  }

  add(document: Document, value: string): void {
    const { dictionary, definition } = this;
    if (value === '' && definition.indexEmpty) this.addTerm(document, '');
    for (const word of wordsOf(value)) {
      let term = dictionary.get(word);
      if (term) term.add(document);
      else if (this.#stopWords.has(word)) continue;
      else {
        const isStemmed = !definition.noStem && word.length >= SHORTEST_STEMMED;
        term = dictionary.create(word, document, isStemmed ? stemOf(word) : word);
      }
      document.terms.push(term);
      document.length++;
    }
    document.terms.push(undefined);
  }

  protected override variantsOf(word: string): Term[] {
    if (this.definition.noStem) return this.exactly(word);
    const stem = stemOf(word);
    const terms = [...this.dictionary.withStem(stem)];
    for (const text of stem === word ? [word] : [word, stem]) {
      const term = this.dictionary.get(text);
      if (term && !terms.includes(term)) terms.push(term);
    }
    return terms;
  }
}

/** Whether the Levenshtein distance between `a` from `i` on and `b` from `j` on is `edits` or less. */
function isWithinEdits(a: string, b: string, edits: number, i = 0, j = 0): boolean {
  if (Math.abs(a.length - i - (b.length - j)) > edits) return false;
  for (; i < a.length && a[i] === b[j]; i++) j++;
  if (i === a.length || j === b.length) return true;
  return (
    edits > 0 &&
    (isWithinEdits(a, b, edits - 1, i + 1, j + 1) ||
      isWithinEdits(a, b, edits - 1, i + 1, j) ||
      isWithinEdits(a, b, edits - 1, i, j + 1))
  );
}
