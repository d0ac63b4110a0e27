// Reading and writing names: a local in any of its three homes, or a global.

import type { Identifier } from 'luaparse';
import { fieldOf, type Field } from '../hashing.js';
import { indexField } from '../operations.js';
import { LuaTable } from '../table.js';
import { cellAt, type Cell, type Frame, type Value } from '../values.js';
import { siteOf, variableOf, type Context } from './context.js';
import { computed, constant, inSlot, type Operand } from './operand.js';
import type { Variable } from './scopes.js';

/** Puts a value in a local. */
export class Place {
  declare private readonly address: number;
  declare private readonly inCell: boolean;
  declare private readonly operand: Operand | undefined;

  constructor(context: Context, variable: Variable) {
    this.address = addressOf(context, variable);
    this.inCell = variable.home === 'cell';
    this.operand = variable.home === 'static' ? staticOf(context, variable) : undefined;
  }

  /** Brings the local into being. Each time makes a new one, as closures made in a loop can tell. */
  declare(frame: Frame, value: Value): undefined {
    if (this.operand !== undefined) this.operand.value = value;
    else frame[this.address] = this.inCell ? ({ value, unpaid: false } satisfies Cell) : value;
  }

  /** Changes its value. */
  assign(frame: Frame, value: Value): undefined {
    if (this.inCell) cellAt(this.address, frame).value = value;
    else this.declare(frame, value);
  }
}

/** The place of the local that `name` declares. */
export function placeOf(context: Context, name: Identifier): Place {
  return new Place(context, variableOf(context, name)!);
}

/** The address of `variable` in the running function, for `cellAt`. */
export function addressOf({ scope }: Context, variable: Variable): number {
  return variable.owner === scope ? variable.slot : ~scope.captured.indexOf(variable);
}

/** The operand of a static local that is never assigned, and so can be made a constant. */
export function fixedOperand(context: Context, name: Identifier): Operand | undefined {
  const variable = variableOf(context, name)!;
  return variable.home === 'static' && !variable.assigned ? staticOf(context, variable) : undefined;
}

function staticOf({ statics }: Context, variable: Variable): Operand {
  if (!statics.has(variable)) statics.set(variable, constant(undefined));
  return statics.get(variable)!;
}

/** Compiles the use of a name. */
export function compileName(context: Context, node: Identifier): Operand {
  const { vm } = context;
  const variable = variableOf(context, node);
  if (!variable) {
    const field = fieldOf(node.name);
    const site = siteOf(context, node, []);
    const known = vm.globalsAreFinal ? finalField(vm.globals, field) : undefined;
    return known ?? computed(() => indexField(vm, vm.globals, field, site));
  }
  if (variable.home === 'slot') return inSlot(variable.slot);
  if (variable.home === 'static') return staticOf(context, variable);
  const address = addressOf(context, variable);
  if (!variable.appendedTo) return computed((frame) => cellAt(address, frame).value);
  return computed((frame) => {
    const cell = cellAt(address, frame);
    if (cell.unpaid && typeof cell.value === 'string') vm.allocate(cell.value.length);
    cell.unpaid = false;
    return cell.value;
  });
}

/**
 * A constant for a field of a read-only table, such as `string` or `string.format`. The host does
 * replace KEYS and ARGV, which are the only such fields that hold writable tables.
 */
export function finalField(table: Value, field: Field): Operand | undefined {
  const value = table instanceof LuaTable && table.readOnly ? table.getField(field) : undefined;
  const changes = value === undefined || (value instanceof LuaTable && !value.readOnly);
  return changes ? undefined : constant(value);
}
