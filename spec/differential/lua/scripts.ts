// Helpers for the families that send Lua. Never send `error({})`: it crashes Redis 8.0.2.

import { readFileSync } from 'node:fs';
import fc, { type Arbitrary } from 'fast-check';
import type { Argv } from '../../support/resp.js';
import { exactly, type Part } from '../arbitraries.js';

/** Defines `show(...)`, which prints values in full, leaving out only what Lua leaves unspecified. */
export const SHOW = [
  'local function show(...) local out = {} for i = 1, select("#", ...) do',
  'local v = select(i, ...) local t = type(v)',
  'if t == "table" then local rows = {}',
  'for k, x in pairs(v) do rows[#rows + 1] = show(k) .. "=" .. show(x) end',
  'table.sort(rows) out[i] = "{" .. table.concat(rows, ",") .. "}"',
  'elseif t == "number" then out[i] = v ~= v and "nan" or string.format("%.17g", v + 0)',
  'elseif t == "string" then out[i] = "<" .. v .. ">"',
  'else out[i] = t == "function" and t or tostring(v) end',
  'end return table.concat(out, " ") end ',
].join(' ');

/** A script that shows all that `body` returns or raises. */
export const showing = (body: string) =>
  `${SHOW}return show(pcall(function(...) ${body} end, ...))`;

/** A step that shows `body`, which finds `args` in ARGV. */
export const evaluate = (body: string | Arbitrary<string>, ...args: Part[]) =>
  exactly('EVAL', typeof body === 'string' ? showing(body) : body.map(showing), 0, ...args);

/** A template of Lua, in which each arbitrary is replaced by one of its values. */
export function lua(strings: TemplateStringsArray, ...holes: Arbitrary<unknown>[]) {
  return fc.tuple(...holes).map((values) => String.raw(strings, ...values));
}

/** One of the space-separated words of `list`. */
export const words = (list: string) => fc.constantFrom(...list.split(' '));

/** Up to `most` values of `part`, joined. */
export const joined = (part: Arbitrary<unknown>, most: number, separator = '') =>
  fc.array(part, { maxLength: most, size: 'max' }).map((parts) => parts.join(separator));

/**
 * The scripts of a file in this folder, by section. `## Title` begins a section, and each other
 * line a script, unless it is indented to continue one. `= x` is short for showing `x`.
 */
export function corpus(name: string): Record<string, Argv[]> {
  const text = readFileSync(new URL(`${name}.txt`, import.meta.url), 'utf8');
  const sections = text.split(/^## /m).slice(1);
  return Object.fromEntries(
    sections.map((section) => {
      const [title, ...scripts] = section.trim().split(/\n(?! )/);
      const expand = (script: string) =>
        script.startsWith('= ') ? showing(`return ${script.slice(2)}`) : script;
      return [title, scripts.map((script) => ['EVAL', expand(script), 0])];
    }),
  );
}
