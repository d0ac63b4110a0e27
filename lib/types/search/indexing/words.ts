import porter2 from 'porter2';
import { unescaped } from '../format.js';

const DEFAULT_STOP_WORDS =
  'a an and are as at be but by for if in into is it no not of on or such that the their then there these they this to was will with';

/** A shorter word in a document is not stemmed. */
export const SHORTEST_STEMMED = 4;

const BACKSLASH = 0x5c;

export function stopWordsOf(given: readonly string[] | undefined): ReadonlySet<string> {
  return new Set(given ?? DEFAULT_STOP_WORDS.split(' '));
}

/** The stem by Snowball's English algorithm, which Redis uses too. */
export function stemOf(word: string): string {
  return porter2.stem(word);
}

/** The words of `text`, in lower case. ASCII punctuation and space part them, unless escaped. */
export function wordsOf(text: string): string[] {
  const lower = text.toLowerCase();
  const words: string[] = [];
  for (let at = 0; at < lower.length; at++) {
    const start = at;
    let hasEscape = false;
    for (; at < lower.length; at++) {
      const code = lower.charCodeAt(at);
      if ((code >= 0x61 && code <= 0x7a) || (code >= 0x30 && code <= 0x39)) continue;
      if (code === BACKSLASH && at + 1 < lower.length) {
        hasEscape = true;
        at++;
      } else if (code < 0x80 && code !== 0x5f) break;
    }
    if (at === start) continue;
    const word = lower.slice(start, at);
    words.push(hasEscape ? unescaped(word) : word);
  }
  return words;
}
