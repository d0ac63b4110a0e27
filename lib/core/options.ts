/** What a value must be: words for the error message, and the test itself. */
export type Rule = readonly [expected: string, accepts: (value: unknown) => boolean];

/** A rule for every option of `Options`. */
export type Rules<Options> = { readonly [Name in keyof Options]-?: Rule };

/** A rule for numbers. */
export function numberRule(expected: string, accepts: (value: number) => boolean): Rule {
  return [expected, (value) => typeof value === 'number' && accepts(value)];
}

/** Any number but NaN and the infinities. */
export const finiteNumber = /* @__PURE__ */ numberRule('a finite number', Number.isFinite);

/** Zero or a finite number above it. */
export const nonNegativeNumber = /* @__PURE__ */ numberRule(
  'a finite number, 0 or more',
  (value) => value >= 0 && value < Infinity,
);

/** A span of time. `Infinity` means "never". */
export const duration = /* @__PURE__ */ numberRule(
  'a number of milliseconds above 0',
  (value) => value > 0,
);

/** A count from 1 up. */
export const positiveInteger = /* @__PURE__ */ numberRule(
  'a positive integer',
  (value) => Number.isInteger(value) && value > 0,
);

/** A count from 1 up, or `Infinity` for no limit. */
export const limit = /* @__PURE__ */ numberRule(
  'a positive integer or Infinity',
  (value) => Math.floor(value) === value && value > 0,
);

/** A share of a whole. */
export const fraction = /* @__PURE__ */ numberRule(
  'a number from 0 to 1',
  (value) => value >= 0 && value <= 1,
);

/** `true` or `false`. */
export const flag: Rule = ['a boolean', (value) => typeof value === 'boolean'];

/** Any function. */
export const callback: Rule = ['a function', (value) => typeof value === 'function'];

/** Any object. */
export const object: Rule = ['an object', (value) => typeof value === 'object' && value !== null];

/** Whether `value` has a function under `name`. */
export function hasMethod(value: unknown, name: string): boolean {
  return typeof (value as Record<string, unknown> | undefined)?.[name] === 'function';
}

/** A rule for one of a few names. */
export function oneOf(names: readonly string[]): Rule {
  return [`one of ${names.join(', ')}`, (value) => names.includes(value as string)];
}

/** Throws a `TypeError` that names `name` unless `value` follows the rule. */
export function check(name: string, value: unknown, rule: Rule): void {
  if (!rule[1](value)) throw new TypeError(`${name} must be ${rule[0]}; got ${describe(value)}`);
}

/** Throws a `TypeError` that names the first unknown or invalid option. `undefined` is "unset". */
export function checkOptions<Options extends object>(
  options: Options,
  rules: Rules<NoInfer<Options>>,
): void {
  if (!object[1](options))
    check('options', options, [`an object with any of ${namesOf(rules)}`, object[1]]);
  for (const name in options) {
    const rule: Rule = rules[name];
    // This also refuses what `rules` inherits, and is quicker than asking.
    if (!Array.isArray(rule)) {
      throw new TypeError(`Unknown option ${name}; expected ${namesOf(rules)}`);
    }
    if (options[name] !== undefined) check(name, options[name], rule);
  }
}

function namesOf(rules: object): string {
  return Object.keys(rules).join(', ');
}

function describe(value: unknown): string {
  if (typeof value === 'string') return JSON.stringify(value.slice(0, 80));
  if (typeof value === 'bigint') return `${value}n`;
  if (Array.isArray(value)) return 'an array';
  if (value instanceof Promise) return 'a promise';
  return Object(value) === value ? typeof value : String(value);
}
