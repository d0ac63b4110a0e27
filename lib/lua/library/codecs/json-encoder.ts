import { formatGeneral } from '../../../encoding/printf.js';
import { LibraryError } from '../../errors.js';
import type { Machine } from '../../machine.js';
import { LuaTable } from '../../table.js';
import { typeName, type Value } from '../../values.js';
import { surveyKeys } from '../iteration.js';

/** The settings of `cjson.encode`. */
export interface EncodeSettings {
  /** Whether an excessively sparse array becomes an object, and not an error. */
  convertSparse: boolean;
  /** An array is excessively sparse if it is this many times as long as it has values… */
  sparseRatio: number;
  /** …and longer than this. */
  sparseSafe: number;
  encodeDepth: number;
  precision: number;
  /** What becomes of NaN and the infinities: an error, their names, or `null`. */
  encodeInvalid: boolean | 'null';
}

const NEEDS_ESCAPE = /[^ !#-.0-[\]-~\x80-\xff]/g;

/** What one value costs. */
const VALUE_STEPS = 10;

/** `cjson.encode`. */
export function encodeJson(vm: Machine, value: Value, settings: EncodeSettings, depth = 1): string {
  vm.spend(VALUE_STEPS);
  if (typeof value === 'string') return quote(vm, value);
  if (typeof value === 'number') return vm.string(encodeNumber(vm, value, settings));
  if (value instanceof LuaTable) return encodeTable(vm, value, settings, depth);
  if (typeof value === 'boolean') return vm.string(String(value));
  if (value === undefined || value === null) return vm.string('null');
  throw refusal(value, 'type not supported');
}

function quote(vm: Machine, text: string): string {
  vm.spend(text.length >> 2);
  vm.string(text);
  let quoted = '"';
  let copied = (NEEDS_ESCAPE.lastIndex = 0);
  for (; NEEDS_ESCAPE.test(text); copied = NEEDS_ESCAPE.lastIndex) {
    const at = NEEDS_ESCAPE.lastIndex - 1;
    vm.spend(VALUE_STEPS);
    quoted += text.slice(copied, at) + vm.string(escape(text[at]));
  }
  return quoted + (copied === 0 ? text : text.slice(copied)) + '"';
}

function escape(byte: string): string {
  if (byte === '/' || byte === '"') return `\\${byte}`;
  return byte === '\x7f' ? '\\u007f' : JSON.stringify(byte).slice(1, -1);
}

function encodeNumber(vm: Machine, value: number, settings: EncodeSettings): string {
  if (Number.isFinite(value) || settings.encodeInvalid === true) {
    const text = vm.toText(value)!;
    return settings.precision === 14 ? text : formatGeneral(value, settings.precision);
  }
  if (settings.encodeInvalid === 'null') return 'null';
  throw refusal(value, 'must not be NaN or Inf');
}

function encodeTable(
  vm: Machine,
  table: LuaTable,
  settings: EncodeSettings,
  depth: number,
): string {
  if (depth > settings.encodeDepth) {
    throw new LibraryError(`Cannot serialise, excessive nesting (${depth})`);
  }
  const { count, greatest: length } = surveyKeys(vm, table);
  const { sparseRatio, sparseSafe, convertSparse } = settings;
  const sparse = sparseRatio > 0 && length > count * sparseRatio && length > sparseSafe;
  if (sparse && !convertSparse) throw refusal(table, 'excessively sparse array');

  let members = '';
  vm.allocate(64 * (count + 1));
  if (length > 0 && !sparse) {
    for (let key = 1; key <= length; key++) {
      members += (key > 1 ? ',' : '') + encodeJson(vm, table.get(key), settings, depth + 1);
    }
    return '[' + members + ']';
  }
  for (let place = 0; place < table.extent; place++) {
    const value = table.valueAt(place);
    if (value === undefined) continue;
    const key = table.keyAt(place);
    if (typeof key !== 'string' && typeof key !== 'number') {
      throw refusal(key, 'table key must be a number or string');
    }
    const name = quote(vm, typeof key === 'string' ? key : encodeNumber(vm, key, settings));
    members += (members && ',') + name + ':' + encodeJson(vm, value, settings, depth + 1);
  }
  return '{' + members + '}';
}

function refusal(value: Value, reason: string): LibraryError {
  return new LibraryError(`Cannot serialise ${typeName(value)}: ${reason}`);
}
