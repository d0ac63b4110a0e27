// Redis's query syntax. The dialects have the same parts, and differ in how those bind.
//
// In dialect 2, "-", "~" and "@field:" take one operand, a space is AND, and "|" is the loosest.
//
// In dialect 1, a run of plain words is one operand, and "|" is tighter than a space. An operator
// goes on taking whatever binds more tightly than it does, so "-@a:{x} @b:{y}" negates both parts.

import { fail } from '../../../../engine/errors.js';
import { float } from '../../../../protocol/arguments.js';
import type { Vocabulary } from '../../commands/queries.js';
import { checkDepth } from '../../errors.js';
import type { FtField } from '../../indexing/schema.js';
import type { Pattern, Query, Selection } from '../../query/tree.js';
import {
  affixOf,
  readAttributes,
  readBracketed,
  readComparison,
  readNearest,
  readTags,
  refuseAttribute,
} from './clauses.js';
import type { Token, Tokens } from './tokens.js';

/** Stop words come to nothing, which is left out of whatever holds it. */
type Part = Query | undefined;

/** How tightly each token that can start an operand binds in dialect 1. */
const BINDING: Record<string, number | undefined> = {
  '~': 1,
  '"': 2,
  '-': 3,
  word: 4,
  '%': 4,
  parameter: 4,
  quoted: 4,
  wildcard: 4,
  '(': 4,
  field: 5,
};

const TIGHTEST = 5;
const MOST_EDITS = 3;

const NO_MATCH: Query = { kind: 'or', parts: [] };

const TYPE_NAMED: Partial<Record<Query['kind'], FtField['type']>> = {
  tags: 'tag',
  range: 'numeric',
  circle: 'geo',
  ball: 'vector',
};

export function parseQuery(tokens: Tokens, vocabulary: Vocabulary): Selection {
  return new QueryParser(tokens, vocabulary).whole();
}

class QueryParser {
  readonly #tokens: Tokens;
  readonly #vocabulary: Vocabulary;
  #depth = 0;
  /** In dialect 2, the fields of the `@field:( … )` that is being read. Only text may be inside. */
  #within: Token[] = [];

  constructor(tokens: Tokens, vocabulary: Vocabulary) {
    this.#tokens = tokens;
    this.#vocabulary = vocabulary;
  }

  whole(): Selection {
    const tokens = this.#tokens;
    if (tokens.sees('end')) return { query: NO_MATCH };
    const isAll = tokens.accept('*') || tokens.accept('(', '*', ')');
    let query: Part = isAll
      ? { kind: 'all' }
      : tokens.dialect === 1
        ? this.#sequence(0)
        : this.#operand();
    let nearest: Selection['nearest'];
    if (tokens.dialect === 2 && tokens.accept('=>', '[')) {
      nearest = readNearest(tokens, (field) => this.#checkField(field, 'vector'));
    } else if (tokens.dialect === 2 && !isAll) {
      query = this.#alternatives([query]);
    }
    tokens.take('end');
    return { query: query ?? NO_MATCH, nearest };
  }

  /** Dialect 2: intersections with bars between them. The first may have been begun. */
  #alternatives(begun: Part[] = []): Part {
    const tokens = this.#tokens;
    const alternatives: Part[] = [];
    do {
      const parts = alternatives.length === 0 && begun.length > 0 ? begun : [this.#operand()];
      while (BINDING[tokens.peek().kind]) parts.push(this.#operand());
      alternatives.push(joined('and', parts));
    } while (tokens.accept('|'));
    return joined('or', alternatives);
  }

  /** Dialect 1: unions one after another, for as long as they bind more tightly than `binding`. */
  #sequence(binding: number): Part {
    const tokens = this.#tokens;
    const parts: Part[] = [];
    do {
      const alternatives = [this.#operand()];
      while (tokens.accept('|')) alternatives.push(this.#operand());
      parts.push(joined('or', alternatives));
    } while ((BINDING[tokens.peek().kind] ?? 0) > binding);
    return joined('and', parts);
  }

  /** What an operator that binds so tightly applies to. */
  #subject(binding: number): Part {
    return this.#tokens.dialect === 1 ? this.#sequence(binding) : this.#operand();
  }

  #operand(): Part {
    checkDepth(++this.#depth, 'query');
    const part = this.#primary();
    this.#depth--;
    let weight = 1;
    for (const [name, value] of readAttributes(this.#tokens)) {
      if (name !== 'weight') refuseAttribute(name);
      const invalid = `Invalid value (${value}) for \`weight\``;
      weight = float(value, invalid);
      if (weight < 0 || weight === Infinity) fail(invalid);
    }
    return part && weight !== 1 ? { kind: 'weighted', part, weight } : part;
  }

  #primary(): Part {
    const tokens = this.#tokens;
    const token = tokens.take(...Object.keys(BINDING));
    switch (token.kind) {
      case '(': {
        const inner = tokens.dialect === 1 ? this.#sequence(0) : this.#alternatives();
        tokens.take(')');
        return inner;
      }
      case '-':
      case '~': {
        const part = this.#subject(BINDING[token.kind]!);
        return part && { kind: token.kind === '-' ? 'not' : 'optional', part };
      }
      case 'field':
        return this.#within.length > 0 ? tokens.refuse(token) : this.#field(token);
      case '%':
        return this.#fuzzy();
      case '"': {
        const words = this.#run(tokens.take('word'), true);
        tokens.take('"');
        return { kind: 'phrase', words };
      }
      case 'quoted':
        if (!token.affix) return this.#quoted(token);
    }
    if (token.affix || token.kind === 'wildcard') {
      const pattern = affixOf(token, tokens);
      return pattern ? { kind: 'word', pattern } : NO_MATCH;
    }
    if (tokens.dialect === 2 && token.text === 'ismissing' && tokens.accept('(')) {
      const field = tokens.take('field');
      this.#checkField(field);
      tokens.take(')');
      return { kind: 'missing', field: field.text };
    }
    if (token.kind === 'parameter') return word({ match: 'word', text: tokens.termOf(token) });
    if (this.#isStopWord(token)) return undefined;
    const words = tokens.dialect === 1 ? this.#run(token, false) : [token.text];
    return joined(
      'and',
      words.map((text) => word({ match: 'word', text })),
    );
  }

  /** Dialect 1: plain words, of which only the third and later can be stop words. */
  #run(first: Token, isPhrase: boolean): string[] {
    const tokens = this.#tokens;
    if (isPhrase && (first.affix || this.#isStopWord(first))) tokens.refuse(first);
    const words = [first.text];
    while (tokens.sees('word') && !tokens.peek().affix) {
      const isStopWord = this.#isStopWord(tokens.peek());
      if (isStopWord && words.length < 2) break;
      const { text } = tokens.take('word');
      if (!isStopWord) words.push(text);
    }
    return words;
  }

  #quoted(token: Token): Part {
    const { text } = token;
    if (text === '') {
      for (const field of this.#within) this.#checkEmpty(field);
      return word({ match: 'exact', text });
    }
    const wildcard = /^w'(.*)'$/s.exec(text);
    if (wildcard) return word({ match: 'wildcard', text: wildcard[1] });
    const words = this.#vocabulary.wordsIn(text);
    return words.length > 0 ? { kind: 'phrase', words } : undefined;
  }

  #fuzzy(): Query {
    const tokens = this.#tokens;
    let edits = 1;
    while (edits < MOST_EDITS && tokens.accept('%')) edits++;
    const text = tokens.value();
    for (let closed = 0; closed < edits; closed++) tokens.take('%');
    return word({ match: 'fuzzy', text, edits });
  }

  #field(first: Token): Part {
    const tokens = this.#tokens;
    if (tokens.dialect === 2 && !tokens.sees(':') && !tokens.sees('|')) {
      const comparison = readComparison(tokens, first.text);
      this.#checkField(first, 'numeric');
      return comparison;
    }
    const isTags = tokens.accept(':', '{');
    if (isTags || tokens.accept(':', '[')) {
      const clause = isTags
        ? readTags(tokens, first.text, this.#vocabulary.stopWords)
        : readBracketed(tokens, first.text);
      this.#checkField(first, TYPE_NAMED[clause.kind]);
      if (clause.kind === 'tags' && clause.patterns.some(({ text }) => text === '')) {
        this.#checkEmpty(first);
      }
      return clause;
    }
    const fields = [first];
    while (tokens.accept('|')) fields.push(tokens.take('word'));
    tokens.take(':');
    for (const field of fields) this.#checkField(field, 'text');
    if (tokens.dialect === 2) this.#within = fields;
    const part = this.#subject(TIGHTEST);
    this.#within = [];
    return part && { kind: 'within', part, fields: fields.map(({ text }) => text) };
  }

  /** Dialect 1 lets a wrong field pass, and it then matches nothing. */
  #checkField(token: Token, type?: FtField['type']): void {
    const tokens = this.#tokens;
    if (tokens.dialect === 1) return;
    const field = this.#vocabulary.field(token.text) ?? tokens.refuse(token, 'Unknown field');
    if (type && field.definition.type !== type) {
      tokens.refuse(token, `Expected a ${type.toUpperCase()} field`);
    }
  }

  #checkEmpty({ text }: Token): void {
    const { definition } = this.#vocabulary.field(text)!;
    if ('indexEmpty' in definition && definition.indexEmpty) return;
    fail('Use `INDEXEMPTY` in field creation in order to index and query for empty strings');
  }

  #isStopWord({ text }: Token): boolean {
    return this.#vocabulary.stopWords.has(text.toLowerCase());
  }
}

function word(pattern: Pattern): Query {
  return { kind: 'word', pattern };
}

function joined(kind: 'and' | 'or', given: Part[]): Part {
  const parts = given.filter((part) => part !== undefined);
  return parts.length > 1 ? { kind, parts } : parts[0];
}
