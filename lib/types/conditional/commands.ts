import { checkOptions, flag, type Rules } from '../../core/options.js';
import { byteLength, toBytes } from '../../encoding/bytes.js';
import { xxh3 } from '../../encoding/xxh3.js';
import { type EntriesLike, type Key, toPairs, toText, type Value } from '../../engine/arguments.js';
import { fail, SYNTAX } from '../../engine/errors.js';
import { Commands, type Mode, type Names } from '../../engine/family.js';
import { deadlineFrom, type LifetimeOptions, lifetimeRules } from '../shared/lifetime.js';
import { editString, readString } from '../string/access.js';
import { checked, writeString } from '../string/commands.js';
import { conditionRules, type ValueCondition } from '../string/conditions.js';
import { StringBuffer } from '../string/string-buffer.js';

/** The options of `msetex`. Without a lifetime or `keepTtl`, the keys lose any deadlines. */
export interface MsetexOptions extends LifetimeOptions {
  /** Only if none of the keys exists. */
  nx?: boolean;
  /** Only if all of them exist. */
  xx?: boolean;
  /** Keeps the keys' deadlines. */
  keepTtl?: boolean;
}

const msetexRules: Rules<MsetexOptions> = /* @__PURE__ */ Object.assign(
  { nx: flag, xx: flag, keepTtl: flag },
  lifetimeRules,
);

/** Writing and deleting strings on a condition. */
export class ConditionalCommands<M extends Mode> extends Commands<M> {
  static override readonly needsMemory: Names<ConditionalCommands<Mode>> = ['msetex'];

  /** Sets several keys with one lifetime, all or none, and tells which. */
  msetex<Given>(entries: EntriesLike<Given>, options: MsetexOptions = {}): boolean {
    const { store } = this;
    const pairs = toPairs(entries, 'msetex').map((text) => checked(store, text));
    checkOptions(options, msetexRules);
    const { nx, xx, keepTtl } = options;
    if (nx && xx) fail(SYNTAX);
    const deadline = deadlineFrom(store, options, keepTtl, 'msetex');
    const fits = (key: string): boolean => (store.editAny(key) === undefined ? !xx : !nx);
    if ((nx || xx) && !pairs.every((key, i) => i % 2 === 1 || fits(key))) return false;
    for (let i = 0; i < pairs.length; i += 2)
      writeString(store, pairs[i], pairs[i + 1], deadline, keepTtl);
    return true;
  }

  /** The XXH3 hash of the value, as 16 hexadecimal digits, or `null` if `key` is missing. */
  digest(key: Key): string | null {
    const value = readString(this.store, key);
    return value === undefined ? null : digestOf(value);
  }

  /** Deletes `key` if it meets `condition`, and says whether it did. With none, any type will do. */
  delex(key: Key, condition: ValueCondition = {}): boolean {
    const { store } = this;
    checkOptions(condition, conditionRules);
    const isConditional = hasCondition(condition);
    const value = store.editAny(key);
    if (value === undefined) return false;
    if (isConditional) {
      if (typeof value !== 'string' && !(value instanceof StringBuffer)) {
        fail('ERR Key should be of string type if conditions are specified');
      }
      if (!meets(value, condition)) return false;
    } else if (Object.keys(condition).length > 0) {
      // To release a lock with a token that is `undefined` must not delete someone else's.
      fail(SYNTAX);
    }
    return store.delete(key);
  }

  /** Deletes `key` if it holds `value`, and says whether it did. This is Valkey's form of `delex`. */
  delifeq(key: Key, value: Value): boolean {
    return this.compareValue(key, { ifEq: toText(value) }) && this.store.delete(key);
  }

  /** @internal Whether the string at `key` meets `condition`, for `set`. */
  compareValue(key: Key, condition: ValueCondition, rival?: boolean): boolean {
    return hasCondition(condition, rival) && meets(editString(this.store, key), condition);
  }
}

/** Whether there is a condition. It fails if there are two, or one beside a `rival` such as NX. */
function hasCondition({ ifEq, ifNe, ifDeq, ifDne }: ValueCondition, rival?: boolean): boolean {
  if ((ifEq ?? ifNe ?? ifDeq ?? ifDne) === undefined) return false;
  const given = [ifEq, ifNe, ifDeq, ifDne].filter((operand) => operand !== undefined);
  return (given.length === 1 && !rival) || fail(SYNTAX);
}

/** Whether `value` meets the one condition that there is. */
function meets(
  value: string | StringBuffer | undefined,
  { ifEq, ifNe, ifDeq, ifDne }: ValueCondition,
): boolean {
  const wantsMatch = (ifEq ?? ifDeq) !== undefined;
  if (value === undefined) return !wantsMatch;
  const operand = toText((ifEq ?? ifNe ?? ifDeq ?? ifDne)!);
  if ((ifEq ?? ifNe) !== undefined) return equals(value, operand) === wantsMatch;
  if (byteLength(operand) !== 16) fail('ERR must be exactly 16 hexadecimal characters');
  return (digestOf(value) === operand.toLowerCase()) === wantsMatch;
}

function digestOf(value: string | StringBuffer): string {
  return xxh3(typeof value === 'string' ? toBytes(value) : value.view());
}

function equals(value: string | StringBuffer, text: string): boolean {
  return typeof value === 'string'
    ? value === text
    : value.size === byteLength(text) && value.toString() === text;
}
