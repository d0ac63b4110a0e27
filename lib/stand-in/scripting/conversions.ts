// Replies to Lua values and back, as "Redis programmability" specifies for each protocol.

import { KeyloftError } from '../../core/error.js';
import { fromByteString, fromBytes, toByteString, upToNul } from '../../encoding/bytes.js';
import { parseDouble } from '../../encoding/float.js';
import { narrow } from '../../encoding/int64.js';
import { pairsOf } from '../../lua/library/iteration.js';
import type { Machine } from '../../lua/machine.js';
import { castToInt64 } from '../../lua/numbers.js';
import { LuaTable } from '../../lua/table.js';
import type { Value } from '../../lua/values.js';
import {
  bigNumber,
  boolean,
  double,
  flatten,
  isArray,
  map,
  set,
  status,
  verbatim,
  type Protocol,
  type Reply,
  type Shape,
} from '../../protocol/reply.js';
import { RelayedError } from '../server/stats.js';
import type { Transcoder } from './transcoder.js';

/** A returned table nested deeper than this, as a cyclic one is, becomes an error at that depth. */
const DEEPEST_REPLY = 1000;

const ALREADY_COUNTED = 'ignore_error_stats_update';

/** The table that stands for an error that a command has already reported. */
export function errorTable(vm: Machine, message: string): LuaTable {
  const text = vm.string(toByteString(singleLine(message)));
  return vm.record({ err: text, [ALREADY_COUNTED]: true });
}

/** The error reply for what a script returned or raised. */
export function errorReply(message: string, cause: Value): KeyloftError {
  const relayed = cause instanceof LuaTable && cause.get(ALREADY_COUNTED) === true;
  return relayed ? new RelayedError(message) : new KeyloftError(message);
}

/** What `redis.call` returns for `reply`. */
export function toLua(strings: Transcoder, reply: Reply, protocol: Protocol): Value {
  if (typeof reply === 'string') return strings.toLua(reply);
  if (typeof reply !== 'object') return Number(reply);
  if (reply === null) return protocol === 2 ? false : undefined;
  const { vm } = strings;
  if (isArray(reply)) {
    const list: Value[] = [];
    vm.spend(2 * reply.length);
    for (let i = 0; i < reply.length; i++) list.push(toLua(strings, reply[i], protocol));
    return vm.sequence(list);
  }
  if ('kind' in reply) return shapeToLua(strings, reply, protocol);
  if (reply instanceof Error) return errorTable(vm, reply.message);
  return toLua(strings, fromBytes(reply), protocol);
}

function shapeToLua(strings: Transcoder, shape: Shape, protocol: Protocol): Value {
  const { vm } = strings;
  const convert = (reply: Reply): Value => toLua(strings, reply, protocol);
  const wrap = (name: string, value: Value): LuaTable => {
    const table = vm.table([], 1);
    table.set(name, value);
    return table;
  };
  const { kind, value } = shape;
  if (kind === 'status') return wrap('ok', convert(value));
  if (protocol === 2) return convert(flatten(shape));
  switch (kind) {
    case 'boolean':
      return value;
    case 'double':
      return wrap('double', parseDouble(value) ?? NaN);
    case 'bigNumber':
      return wrap('big_number', value);
    case 'verbatim': {
      const fields = { string: convert(flatten(shape)), format: value.slice(0, 3) };
      return wrap('verbatim_string', vm.record(fields));
    }
    case 'map':
    case 'set': {
      const table = vm.table();
      vm.spend(4 * value.length);
      for (let i = 0; i < value.length; i++) {
        table.set(convert(value[i]), kind === 'set' || convert(value[++i]));
      }
      return wrap(kind, table);
    }
    case 'pairs':
      return convert(
        Array.from({ length: value.length / 2 }, (_, i) => value.slice(2 * i, 2 * i + 2)),
      );
    default:
      return convert(value);
  }
}

/** The reply for what a script returns. `protocol` is the script's own, which decides booleans. */
export function toReply(strings: Transcoder, value: Value, protocol: Protocol, depth = 0): Reply {
  const { vm } = strings;
  vm.spend(2);
  if (typeof value === 'string') return strings.fromLua(vm.string(value));
  if (typeof value === 'number') {
    return Math.abs(value) < 2 ** 53 ? Math.trunc(value) + 0 : narrow(castToInt64(value));
  }
  if (typeof value === 'boolean') return protocol === 3 ? boolean(value) : value ? 1 : null;
  return value instanceof LuaTable ? tableToReply(strings, value, protocol, depth) : null;
}

function tableToReply(
  strings: Transcoder,
  value: LuaTable,
  protocol: Protocol,
  depth: number,
): Reply {
  const { vm } = strings;
  if (depth === DEEPEST_REPLY) return new KeyloftError('ERR reached lua stack limit');

  const convert = (member: Value): Reply => toReply(strings, member, protocol, depth + 1);
  const special = value.extent > value.list.length ? specialReply(vm, value, convert) : undefined;
  if (special !== undefined) return special;
  const elements: Reply[] = [];
  for (let element; (element = value.get(elements.length + 1)) !== undefined;) {
    elements.push(convert(element));
  }
  vm.allocate(16 * (elements.length + 4));
  return elements;
}

/** The reply for a table with a field such as `ok` or `map`, if it has one. */
function specialReply(
  vm: Machine,
  table: LuaTable,
  convert: (value: Value) => Reply,
): Reply | undefined {
  const line = (bytes: string): string => singleLine(fromByteString(vm.string(bytes)));
  let field: Value;
  if (typeof (field = table.get('err')) === 'string') {
    vm.spend(200);
    return errorReply(line(upToNul(field)), table);
  }
  if (typeof (field = table.get('ok')) === 'string') return status(line(upToNul(field)));
  if (typeof (field = table.get('double')) === 'number') return double(field);
  if (typeof (field = table.get('big_number')) === 'string') return bigNumber(line(field));
  if ((field = table.get('verbatim_string')) instanceof LuaTable) {
    const [format, text] = [field.get('format'), field.get('string')];
    if (typeof format === 'string' && typeof text === 'string') {
      // Only ASCII is sure to take one byte a character.
      const tag = upToNul(format.slice(0, 3)).replace(/[\x80-\xff]/g, '?');
      return verbatim(convert(text) as string, tag.padEnd(3));
    }
  }
  if ((field = table.get('map')) instanceof LuaTable) {
    return map(pairsOf(vm, field).flat().map(convert));
  }
  if ((field = table.get('set')) instanceof LuaTable) {
    return set(pairsOf(vm, field).map(([member]) => convert(member)));
  }
  return undefined;
}

function singleLine(text: string): string {
  return text.replace(/[\r\n]/g, ' ');
}
