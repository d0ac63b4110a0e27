// The vocabulary of the generators in families/. The pools are small, so that commands collide.

import fc, { type Arbitrary } from 'fast-check';
import type { Argv } from '../support/resp.js';
import type { Step } from './family.js';

/** Any run of arguments: literals, arbitraries, and arrays of either, nested freely. */
export type Part = string | number | Arbitrary<Part> | readonly Part[];

function toArbitrary(part: Part): Arbitrary<Part> {
  if (part instanceof fc.Arbitrary) return part;
  return isFixed(part) ? fc.constant(part) : fc.tuple(...(part as Part[]).map(toArbitrary));
}

function isFixed(part: Part): boolean {
  return Array.isArray(part) ? part.every(isFixed) : !(part instanceof fc.Arbitrary);
}

/** One of `parts`, each as likely as the others. */
export const pick = (...parts: Part[]): Arbitrary<Part> =>
  isFixed(parts) ? fc.constantFrom(...parts) : fc.oneof(...parts.map(toArbitrary));

/** `usual` nine times in ten, and otherwise one of `rare`. */
export const mostly = (usual: Part, ...rare: Part[]): Arbitrary<Part> =>
  fc.oneof({ weight: 9, arbitrary: toArbitrary(usual) }, { weight: 1, arbitrary: pick(...rare) });

/** All of `parts` half of the time, and otherwise nothing. */
export const optional = (...parts: Part[]): Arbitrary<Part> => pick([], parts);

/** `part`, from `min` to `max` times. */
export const repeat = (part: Part, min = 1, max = 4): Arbitrary<Part[]> =>
  fc.array(toArbitrary(part), { minLength: min, maxLength: max, size: 'max' });

/** Up to three of `choices` in any order, so that some repeat and some conflict. */
export const flags = (...choices: Part[]): Arbitrary<Part> => repeat(pick(...choices), 0, 3);

/** A count, which is sometimes wrong, and then that many of `part`. */
export const counted = (part: Part, max = 3): Arbitrary<Part> =>
  fc
    .tuple(repeat(part, 1, max), mostly('right', 0, -1, 1, max + 1, 'x'))
    .map(([parts, count]) => [count === 'right' ? parts.length : count, parts]);

/** An integer from `min` to `max`. */
export const between = (min: number, max: number): Arbitrary<number> => fc.integer({ min, max });

/** Empty, non-ASCII and binary strings, and ones that trip careless code. */
export const oddText = pick(
  '',
  ' ',
  'é',
  '日本',
  '😀',
  '\uffff',
  '\ufeffa',
  '\ufffd',
  'a\r\nb',
  'a\0b',
  '__proto__',
  '\udcff',
  '\udcc3',
  '\udca9',
  'a\udc80\udcfez',
  '\udcf0\udc9f',
);

/** A field, member or element. */
export const text = mostly(pick('a', 'b', 'c', 'd', 'e', 'ab', 'B', '1', '2', '10'), oddText);

/** Integers at the edges of 32, 53 and 64 bits. */
export const edgeInteger = pick(
  '2147483647',
  '2147483648',
  '-2147483648',
  '-2147483649',
  '4294967295',
  '4294967296',
  '9007199254740991',
  '9007199254740993',
  '-9007199254740993',
  '9223372036854775807',
  '9223372036854775806',
  '-9223372036854775808',
  '-9223372036854775807',
);

/** What Redis refuses as an integer. */
export const notInteger = pick(
  '',
  'x',
  '1.5',
  '1e2',
  '+1',
  '01',
  '-0',
  ' 1',
  '1 ',
  '0x1',
  '9223372036854775808',
  '-9223372036854775809',
);

/** A small integer, and sometimes an edge or a non-integer. */
export const integer = mostly(between(-6, 6), edgeInteger, notInteger);

/** Doubles at the edges of range, notation and precision. */
export const edgeFloat = pick(
  'inf',
  '-inf',
  '+inf',
  'Infinity',
  '-0',
  '.5',
  '5.',
  '+1',
  '1e3',
  '1E-7',
  '0x10',
  '0.1',
  '1e17',
  '1e21',
  '1.7976931348623157e308',
  '5e-324',
  '9007199254740993',
  '3.0000000000000004',
);

/** What Redis refuses as a double. */
export const notFloat = pick('', 'x', 'nan', '1e', '1 ', ' 1', '1,5', '--1', '1e5000', '1e-5000');

/** A small multiple of a quarter, and sometimes an edge or a non-number. */
export const float = mostly(
  between(-12, 12).map((quarters) => quarters / 4),
  edgeFloat,
  notFloat,
);

/** Every sequence starts with these keys, which are of the wrong type for most commands. */
export const fixtures: readonly Argv[] = [
  ['SET', 'a-string', 'v'],
  ['RPUSH', 'a-list', 'a', 'b'],
];

/** One of three keys named after `family`; sometimes one of another type, or with an odd name. */
export const keyOf = (family: string): Arbitrary<Part> =>
  mostly(
    pick(`${family}1`, `${family}1`, `${family}2`, `${family}3`),
    pick('a-string', 'a-list'),
    pick('missing', `${family}é`, `${family}\udcff`, ''),
  );

/** One command, exactly as given. */
export const exactly = (...parts: Part[]): Arbitrary<Step> =>
  toArbitrary(parts).map((nested) => [(nested as unknown[]).flat(20) as Argv]);

const lowerCase = (argument: string | number) =>
  /^[A-Z_.]{2,}$/.test(String(argument)) ? String(argument).toLowerCase() : argument;

/** One command. Now and then it is in lower case, cut short, or has an argument too many. */
export const command = (...parts: Part[]): Arbitrary<Step> =>
  fc.tuple(exactly(...parts), fc.nat(9999)).map(([[argv], dice]) => {
    const [roll, cut] = [dice % 100, Math.floor(dice / 100)];
    if (roll < 84) return [argv];
    if (roll < 94) return [argv.map(lowerCase)];
    if (roll < 96) return [[...argv, 'extra']];
    return [argv.slice(0, 1 + (cut % argv.length))];
  });

/** Steps that stay together, such as a random removal and a DEL that hides its effect. */
export const sequence = (...steps: Arbitrary<Step>[]): Arbitrary<Step> =>
  fc.tuple(...steps).map((generated) => generated.flat());

/** From one to `maxLength` of `step`, which stay together. */
export const some = (step: Arbitrary<Step>, maxLength: number): Arbitrary<Step> =>
  fc.array(step, { minLength: 1, maxLength }).map((steps) => steps.flat());

/** Steps inside MULTI and EXEC, where time stands still and nothing blocks. */
export const atomically = (...steps: Arbitrary<Step>[]): Arbitrary<Step> =>
  sequence(exactly('MULTI'), ...steps, exactly('EXEC'));

/** A script that runs its arguments as a command. Its reply is compared as that command's is. */
export const RELAY = 'return redis.pcall(unpack(ARGV))';
