// Inputs are byte strings, with a character for each byte, which are easy to cut and to print.

import type { Dice } from '../support/dice.js';

export const toText = (bytes: Uint8Array) => Buffer.from(bytes).toString('latin1');
export const toBytes = (text: string) => Buffer.from(text, 'latin1');

export const EDGE_NUMBERS = [
  [0, -0, 1, -1, 0.5, 2, 127, 128, 255, 256, 65_535, 65_536, 2 ** 31 - 1, 2 ** 31, -(2 ** 31)],
  [2 ** 32 - 1, 2 ** 32, 2 ** 53, 2 ** 63, 2 ** 64, 1e308, 5e-324, Infinity, -Infinity, NaN],
].flat();

export const EDGE_DIGITS = [
  EDGE_NUMBERS.map(String),
  ['9223372036854775807', '-9223372036854775808', '18446744073709551615', '00', '+1', '0x10'],
].flat();

const EDGE_WORDS = [
  '\x00\x01\x02\x3f\x40\x7f\x80\x81\xc0\xc3\xe0\xf0\xf4\xfe\xff'.split(''),
  ['\xff\xff', '\xff\xff\xff\x7f', '\x7f\xff\xff\xff', '\0\0\0\x80', '\0\0\0\0'],
  ['\xff'.repeat(4), '\xff'.repeat(8), '\0'.repeat(8), `${'\xff'.repeat(7)}\x7f`],
  EDGE_NUMBERS.map((number) => toText(new Uint8Array(Float64Array.of(number).buffer))),
].flat();

/** `text` with a few changes. `tokens` are pieces that mean something in its format. */
export function mutate(dice: Dice, text: string, tokens: readonly string[] = []): string {
  do text = mutateOnce(dice, text, tokens);
  while (dice.oneIn(3) && text.length < 100_000);
  return text;
}

function mutateOnce(dice: Dice, text: string, tokens: readonly string[]): string {
  const at = dice.below(text.length + 1);
  const replace = (count: number, piece: string) =>
    text.slice(0, at) + piece + text.slice(at + count);
  const byte = (code: number) => replace(1, String.fromCharCode(code & 0xff));
  const word = dice.pick(tokens.length > 0 && !dice.oneIn(3) ? tokens : EDGE_WORDS);
  const from = dice.below(text.length);
  const excerpt = text.slice(from, from + 1 + dice.skewed(40));
  // Most changes keep the length, so that the lengths stored around them stay right.
  return dice.pick([
    () => byte(text.charCodeAt(at) ^ (1 << dice.below(8))),
    () => byte(text.charCodeAt(at) + dice.pick([-2, -1, 1, 2])),
    () => byte(dice.below(256)),
    () => replace(word.length, word),
    () => replace(excerpt.length, excerpt),
    () => replace(dice.below(2), word),
    () => replace(0, excerpt),
    () => replace(1 + dice.skewed(40), ''),
    () => text.slice(0, at) + text.slice(at).replace(/\d+/, dice.pick(EDGE_DIGITS)),
    () => (dice.oneIn(2) ? text.slice(0, at) : replace(0, word.repeat(dice.skewed(20_000)))),
  ])();
}

/** A run of `tokens` and stray bytes. */
export function babble(dice: Dice, tokens: readonly string[], most = 12): string {
  const piece = () => (dice.oneIn(8) ? String.fromCharCode(dice.below(256)) : dice.pick(tokens));
  return dice.some(most, piece).join('');
}

/** Mostly a mutation of `valid`, and sometimes babble. */
export function garble(dice: Dice, valid: string, tokens: readonly string[]): string {
  return dice.oneIn(5) ? babble(dice, tokens) : mutate(dice, valid, tokens);
}

/** A copy of a tree of arrays and plain objects, with one node dropped, repeated or made `odd`. */
export function mutateTree(dice: Dice, tree: unknown, odd: readonly unknown[]): unknown {
  const isList = Array.isArray(tree);
  const entries = isList || tree?.constructor === Object ? Object.entries(tree!) : [];
  if (entries.length === 0 || dice.oneIn(20)) {
    return typeof tree === 'number' && dice.oneIn(2) ? tree + dice.below(7) - 3 : dice.pick(odd);
  }
  const at = dice.below(entries.length);
  const change = dice.below(12);
  if (change === 0) entries.splice(at, 1);
  else if (change === 1)
    entries.splice(at, 0, [dice.pick(['__proto__', 'x']), dice.pick(entries)[1]]);
  else entries[at][1] = mutateTree(dice, entries[at][1], odd);
  return isList ? entries.map(([, value]) => value) : Object.fromEntries(entries);
}
