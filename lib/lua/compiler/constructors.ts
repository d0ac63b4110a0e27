import type { TableConstructorExpression } from 'luaparse';
import { fieldOf, roomFor } from '../hashing.js';
import { padded, type Value } from '../values.js';
import { compileList, compileSpread, isOpen } from './calls.js';
import { siteOf, type Context } from './context.js';
import { constant, type Evaluate } from './operand.js';

/** Compiles `{…}`, which makes room for its items before it stores any. */
export function compileTable(context: Context, node: TableConstructorExpression): Evaluate {
  const { vm } = context;
  const { fields } = node;
  const listed = fields.flatMap((field) => (field.type === 'TableValue' ? field.value : []));
  const last = fields.at(-1);
  const open = last?.type === 'TableValue' && isOpen(context, last.value);
  const listRoom = roomFor(listed.length - Number(open));
  const keyRoom = roomFor(fields.length - listed.length);

  if (keyRoom === 0) {
    const list = compileList(context, listed);
    return (frame) => vm.table(padded(list(frame), listRoom));
  }

  if (fields.every((field) => field.type === 'TableKeyString')) {
    const keys = fields.map(({ key }) => fieldOf(key.name));
    const values = fields.map(({ value }) => context.expression(value));
    return (frame) => {
      const table = vm.table([], keyRoom);
      for (let i = 0; i < keys.length; i++) table.setField(keys[i], values[i].read(frame));
      return table;
    };
  }

  const spread = open ? compileSpread(context, last.value) : undefined;
  const items = (open ? fields.slice(0, -1) : fields).map((field) => ({
    key:
      field.type === 'TableValue'
        ? undefined
        : field.type === 'TableKey'
          ? context.expression(field.key)
          : constant(field.key.name),
    value: context.expression(field.value),
  }));
  const site = siteOf(context, node, []);
  return (frame) => {
    const table = vm.table(padded([], listRoom), keyRoom);
    const list: Value[] = [];
    for (const { key, value } of items) {
      if (key) table.set(key.read(frame), value.read(frame), site);
      else list.push(value.read(frame));
    }
    spread?.(frame, list);
    table.setList(list);
    return table;
  };
}
