// The functions of APPLY and FILTER. With most, an argument of the wrong type gives NaN or null.

import { byteLength, fromBytes, toBytes } from '../../../encoding/bytes.js';
import { fail } from '../../../engine/errors.js';
import { distanceBetween } from '../../geo/geo-area.js';
import type { Coordinates } from '../../geo/geohash.js';
import { unsupported } from '../errors.js';
import { formatNumber } from '../format.js';
import { parsePlace } from '../indexing/fields/numbers.js';
import { type FtValue, numberIn } from '../query/cells.js';

export type Builtin = readonly [
  fewestArguments: number,
  mostArguments: number,
  call: (args: FtValue[]) => FtValue,
];

const DAY = 86_400;

/** A chain of `format` steps can double a string each time. */
const LONGEST_FORMATTED = 1 << 20;

/** The function with this name, which is in lower case. */
export function builtinNamed(name: string): Builtin | undefined {
  switch (name) {
    case 'abs':
    case 'ceil':
    case 'exp':
    case 'floor':
    case 'log':
    case 'log2':
    case 'sqrt':
      return [1, 1, ([value]) => Math[name](numberIn(value) ?? NaN)];

    case 'upper':
      return ofText(1, 1, (text) => text.toUpperCase());
    case 'lower':
      return ofText(1, 1, (text) => text.toLowerCase());
    case 'strlen':
      return ofText(1, 1, byteLength);
    case 'startswith':
      return ofText(2, 2, (text, [start]) => Number(text.startsWith(textOf(start))));
    case 'contains':
      return ofText(2, 2, (text, [part]) => occurrences(text, textOf(part)));
    case 'substr':
      return ofText(3, 3, substring);
    case 'split':
      return ofText(1, 3, split);
    case 'format':
      return [1, Infinity, format];
    case 'to_str':
      return [1, 1, ([value]) => textOf(value)];
    case 'to_number':
      return [
        1,
        1,
        ([value]) => numberIn(value) ?? fail(`to_number: cannot convert string '${textOf(value)}'`),
      ];

    case 'minute':
      return ofTime((date) => date.setUTCSeconds(0) / 1000);
    case 'hour':
      return ofTime((date) => date.setUTCMinutes(0, 0) / 1000);
    case 'day':
      return ofTime((date) => date.setUTCHours(0, 0, 0) / 1000);
    case 'month':
      return ofTime((date) => Date.UTC(date.getUTCFullYear(), date.getUTCMonth()) / 1000);
    case 'dayofweek':
      return ofTime((date) => date.getUTCDay());
    case 'dayofmonth':
      return ofTime((date) => date.getUTCDate());
    case 'dayofyear':
      return ofTime((date) => Math.floor((+date - Date.UTC(date.getUTCFullYear())) / 1000 / DAY));
    case 'monthofyear':
      return ofTime((date) => date.getUTCMonth());
    case 'year':
      return ofTime((date) => date.getUTCFullYear());
    case 'timefmt':
      return ofTime(formatTime, 2);
    case 'parsetime':
      return ofText(2, 2, parseTime);

    case 'geodistance':
      return [2, 4, geodistance];
    case 'matched_terms':
      return unsupported(`the function ${name}`);
    default:
      return undefined;
  }
}

function ofText(
  fewest: number,
  most: number,
  call: (text: string, rest: FtValue[]) => FtValue,
): Builtin {
  return [fewest, most, ([text, ...rest]) => (typeof text === 'string' ? call(text, rest) : null)];
}

/** Times are in seconds since 1970, and dates are in UTC. */
function ofTime(call: (date: Date, rest: FtValue[]) => FtValue, most = 1): Builtin {
  return [
    1,
    most,
    ([time, ...rest]) => {
      const date = new Date(1000 * Math.trunc(numberIn(time) ?? NaN));
      return +date >= 0 ? call(date, rest) : null;
    },
  ];
}

function refuseType(name: string): never {
  fail(`Invalid type for an argument in function '${name}'`);
}

function textOf(value: FtValue): string {
  if (typeof value === 'number') return formatNumber(value);
  return value === null ? '(null)' : String(value);
}

/** Occurrences may overlap. */
function occurrences(text: string, part: string): number {
  if (part === '') return byteLength(text) + 1;
  let count = 0;
  for (let at = -1; (at = text.indexOf(part, at + 1)) >= 0;) count++;
  return count;
}

/** It counts in bytes. A negative count leaves out one less than so many at the end. */
function substring(text: string, [offset, count]: FtValue[]): FtValue {
  if (typeof offset !== 'number' || typeof count !== 'number') refuseType('substr');
  const rest = toBytes(text).subarray(offset);
  return fromBytes(rest.subarray(0, count < 0 ? Math.max(rest.length + count + 1, 0) : count));
}

function split(text: string, [separators = ',', padding = ' ']: FtValue[]): string[] {
  const [parts, pads] = [separators, padding].map((characters) => new Set(textOf(characters)));
  const pieces: string[][] = [[]];
  for (const character of text) {
    if (parts.has(character)) pieces.push([]);
    else pieces.at(-1)!.push(character);
  }
  const isKept = (character: string): boolean => !pads.has(character);
  return pieces
    .map((piece) => piece.slice(piece.findIndex(isKept), piece.findLastIndex(isKept) + 1).join(''))
    .filter((piece) => piece !== '');
}

function format([template, ...values]: FtValue[]): string {
  if (typeof template !== 'string') refuseType('format');
  let used = 0;
  let { length } = template;
  return template.replace(/%(.?)/gs, (_, letter: string) => {
    if (letter === '%') return letter;
    if (letter !== 's') fail('Unknown format specifier passed');
    if (used === values.length) fail('Not enough arguments for format');
    const text = textOf(values[used++]);
    if ((length += text.length) > LONGEST_FORMATTED) fail('ERR the result of format is too long');
    return text;
  });
}

/** The directives of `strftime` that are a part of an ISO date, by where that part lies. */
const ISO_PARTS: Record<string, [start: number, end: number] | undefined> = {
  F: [0, -14],
  Y: [0, -20],
  y: [-22, -20],
  m: [-19, -17],
  d: [-16, -14],
  T: [-13, -5],
  R: [-13, -8],
  H: [-13, -11],
  M: [-10, -8],
  S: [-7, -5],
};

function formatTime(date: Date, [template = '%FT%TZ']: FtValue[]): string {
  const iso = date.toISOString();
  return textOf(template).replace(/%(.?)/gs, (directive, letter: string) => {
    if (letter === '%') return letter;
    return iso.slice(...(ISO_PARTS[letter] ?? unsupported(`${directive} in timefmt`)));
  });
}

/** It takes a whole date, whose parts have all their digits. */
function parseTime(text: string, [template]: FtValue[]): FtValue {
  const iso = '0000-00-00T00:00:00.000Z'.split('');
  let at = 0;
  let fits = true;
  for (const [piece, letter] of textOf(template).matchAll(/%(.?)|./gs)) {
    if (letter === undefined || letter === '%') {
      fits &&= text[at++] === piece[0];
      continue;
    }
    if (letter === 'y') unsupported('%y in parsetime');
    const part = ISO_PARTS[letter] ?? unsupported(`${piece} in parsetime`);
    const { length } = iso.slice(...part);
    iso.splice(
      part[0],
      length,
      ...text
        .slice(at, (at += length))
        .padEnd(length)
        .split(''),
    );
  }
  const time = Date.parse(iso.join(''));
  const isExact = fits && !Number.isNaN(time) && new Date(time).toISOString() === iso.join('');
  // Redis leaves the rest to C, whose libraries differ on it.
  return isExact
    ? time / 1000
    : unsupported(`parsetime of '${text}', which does not fit its format`);
}

/** Each of the two places is one string or two numbers. */
function geodistance(args: FtValue[]): number {
  const rest = [...args];
  const take = (): Coordinates | undefined => {
    const first = rest.shift();
    if (typeof first === 'string' && numberIn(first) === undefined) return parsePlace(first);
    return { longitude: numberIn(first) ?? NaN, latitude: numberIn(rest.shift()) ?? NaN };
  };
  const [from, to] = [take(), take()];
  return from && to && rest.length === 0 ? Math.round(distanceBetween(from, to) * 100) / 100 : NaN;
}
