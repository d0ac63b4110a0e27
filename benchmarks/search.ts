// Search against MiniSearch and Orama, and the cost of tag and range queries as an index grows.
// `npm run bench -- search 100` runs one size.
import * as orama from '@orama/orama';
import { Database } from 'keyloft';
import MiniSearch from 'minisearch';
import { stem } from 'porter2';
import { createRandom } from '../lib/core/random.js';
import { isolated } from './support/isolate.js';
import { nanosPerOperation } from './support/measure.js';
import { printTable, times } from './support/report.js';

const SIZES = process.argv[2] ? [Number(process.argv[2])] : [100, 100_000];
const VOCABULARY = 30_000;
const EFFORT = { time: 200, warmupTime: 100 };

interface Article {
  id: string;
  title: string;
  body: string;
}

/** Finds the ten best documents that have all of some words, or a prefix, and counts the matches. */
type Find = (text: string, isPrefix: boolean) => number;

// All three keep the documents and return them. The peers do less, as they are left not to stem.
const contestants = {
  keyloft(articles: Article[]): Find {
    const db = new Database();
    db.ftCreate('articles', { title: 'text', body: 'text' });
    for (const { id, title, body } of articles) db.hset(id, { title, body });
    return (text, isPrefix) =>
      db.ftSearch('articles', { $text: isPrefix ? { prefix: text } : text }).total;
  },
  MiniSearch(articles: Article[]): Find {
    const fields = ['title', 'body'];
    const index = new MiniSearch({ fields, storeFields: fields });
    index.addAll(articles);
    return (text, prefix) => index.search(text, { prefix, combineWith: 'AND' }).length;
  },
  Orama(articles: Article[]): Find {
    const index = orama.create({ schema: { title: 'string', body: 'string' } });
    for (const article of articles) void orama.insert(index, article);
    // It takes every word for a prefix, but no word here begins another.
    return (term) => (orama.search(index, { term, threshold: 0 }) as { count: number }).count;
  },
};

/** Made-up words of one length. They are their own stems, so that all three find the same. */
function vocabulary(): string[] {
  const random = createRandom(1);
  const pick = (letters: string): string => letters[Math.floor(random() * letters.length)];
  const words = new Set<string>();
  while (words.size < VOCABULARY) {
    const word = Array.from({ length: 7 }, (_, at) =>
      pick(at % 2 ? 'aeiou' : 'bcdfghklmnprtvz'),
    ).join('');
    if (stem(word) === word) words.add(word);
  }
  return [...words];
}

/** The words follow Zipf's law, as those of a language do. */
function corpus(size: number, words: string[]): Article[] {
  const random = createRandom(2);
  const text = (length: number): string =>
    Array.from({ length }, () => words[Math.floor(VOCABULARY ** random()) - 1]).join(' ');
  return Array.from({ length: size }, (_, n) => ({ id: `a:${n}`, title: text(4), body: text(20) }));
}

async function measureText(contestant: keyof typeof contestants, size: number) {
  const words = vocabulary();
  const articles = corpus(size, words);
  const start = performance.now();
  const find = contestants[contestant](articles);
  const micros: Record<string, number> = {
    'index a document, cold': (1000 * (performance.now() - start)) / size,
  };
  if (size <= 1000) {
    const build = () => contestants[contestant](articles);
    micros['index a document, warm'] = (await nanosPerOperation(size, build, EFFORT)) / 1000;
  }
  const queries = {
    'a common word': words.slice(5, 9),
    'a rare word': words.slice(300, 340),
    'two words': words.slice(10, 14).map((word, at) => `${word} ${words[50 + at]}`),
    'a prefix': words.slice(300, 304).map((word) => word.slice(0, 3)),
  };
  const matches: Record<string, number> = {};
  for (const [name, texts] of Object.entries(queries)) {
    const batch = () => texts.reduce((sum, text) => sum + find(text, name === 'a prefix'), 0);
    matches[name] = batch() / texts.length;
    micros[name] = (await nanosPerOperation(texts.length, batch, EFFORT)) / 1000;
  }
  return { micros, matches };
}

/** Each query matches ten documents, however many there are. */
async function measureFields(size: number) {
  const db = new Database();
  db.ftCreate('orders', { customer: 'tag', state: 'tag', total: 'numeric' });
  for (let n = 0; n < size; n++) {
    db.hset(`order:${n}`, { customer: n % (size / 10), state: 'paid', total: (n * 7919) % size });
  }
  const queries = {
    'a tag': (n: number) => ({ customer: n }),
    'a range': (n: number) => ({ total: { gte: 10 * n, lt: 10 * n + 10 } }),
    'a tag, and one that all have': (n: number) => ({ customer: n, state: 'paid' }),
    'a tag, and a range that all are in': (n: number) => ({ customer: n, total: { gte: 0 } }),
  };
  const micros: Record<string, number> = {};
  for (const [name, conditionsFor] of Object.entries(queries)) {
    let asked = 0;
    const batch = () => {
      for (let i = 0; i < 100; i++) {
        const { total } = db.ftSearch('orders', conditionsFor((asked++ * 7) % (size / 10)));
        if (total !== 10) throw new Error(`${name} matched ${total}`);
      }
    };
    micros[name] = (await nanosPerOperation(100, batch, EFFORT)) / 1000;
  }
  return { micros, matches: {} as Record<string, number> };
}

const run = await isolated(
  ({ contestant, size }: { contestant?: keyof typeof contestants; size: number }) =>
    contestant ? measureText(contestant, size) : measureFields(size),
);

printTable(
  'Text, µs per operation',
  ['Documents', 'Operation', 'Matches', 'keyloft', 'MiniSearch', 'Orama', 'Speed-up on the faster'],
  SIZES.flatMap((size) => {
    const names = ['keyloft', 'MiniSearch', 'Orama'] as const;
    const [ours, ...peers] = names.map((contestant) => run({ contestant, size }));
    return Object.entries(ours.micros).map(([name, own]) => {
      if (ours.matches[name] !== peers[0].matches[name])
        throw new Error(`MiniSearch differs on ${name}`);
      const theirs = peers.map(({ micros }) => micros[name]);
      return [
        size,
        name,
        ours.matches[name] ?? '',
        own,
        ...theirs,
        times(Math.min(...theirs) / own),
      ];
    });
  }),
);

const bySize = SIZES.map((size) => run({ size }).micros);
printTable(
  'Queries that return ten hashes, µs by the number of documents',
  ['Query', ...SIZES.map((size) => size.toLocaleString('en-US'))],
  Object.keys(bySize[0]).map((name) => [name, ...bySize.map((micros) => micros[name])]),
);
