import { ArgumentError } from '../../errors.js';
import type { Machine } from '../../machine.js';
import type { Fields, Native, Value } from '../../values.js';
import { int32At, optionAt, stringAt } from '../arguments.js';
import { decodeJson } from './json-decoder.js';
import { encodeJson } from './json-encoder.js';
import { initialSettings, type Settings } from '../settings.js';

/** A setting's name, and how to read a new value for it from the argument at `index`. */
type Setting = [
  name: Exclude<keyof Settings, 'seed'>,
  parse: (args: Value[], index: number, vm: Machine) => Value,
];

const LARGEST_INT = 2 ** 31 - 1;

/** A `cjson` table that follows and changes `settings`. */
export function createCjson(settings: Settings): Fields {
  /** A function that changes the settings for which it gets an argument, and returns them all. */
  const configure =
    (...list: Setting[]): Native =>
    (args, vm) => {
      if (args.length > list.length)
        throw new ArgumentError(list.length, 'found too many arguments');
      return list.map(([name, parse], index) => {
        if (args[index] !== undefined) Object.assign(settings, { [name]: parse(args, index, vm) });
        return settings[name];
      });
    };

  return {
    _NAME: 'cjson',
    _VERSION: '2.1.0',
    null: null,
    new(_, vm) {
      vm.spend(500);
      vm.allocate(4096);
      return vm.record(createCjson(initialSettings()));
    },
    encode: (args, vm) => encodeJson(vm, alone(args)[0], settings),
    decode: (args, vm) => decodeJson(vm, stringAt(vm, alone(args), 0), settings),
    encode_sparse_array: configure(
      ['convertSparse', toggle()],
      ['sparseRatio', between(0, LARGEST_INT)],
      ['sparseSafe', between(0, LARGEST_INT)],
    ),
    encode_max_depth: configure(['encodeDepth', between(1, LARGEST_INT)]),
    decode_max_depth: configure(['decodeDepth', between(1, LARGEST_INT)]),
    encode_number_precision: configure(['precision', between(1, 14)]),
    encode_keep_buffer: configure(['keepBuffer', toggle()]),
    encode_invalid_numbers: configure(['encodeInvalid', toggle('null')]),
    decode_invalid_numbers: configure(['decodeInvalid', toggle()]),
  };
}

function alone(args: Value[]): Value[] {
  if (args.length !== 1) throw new ArgumentError(0, 'expected 1 argument');
  return args;
}

function toggle(...others: string[]): Setting[1] {
  return (args, index, vm) => {
    if (typeof args[index] === 'boolean') return args[index];
    const option = optionAt(vm, args, index, ['off', 'on', ...others]);
    return others.includes(option) ? option : option === 'on';
  };
}

function between(least: number, most: number): Setting[1] {
  return (args, index, vm) => {
    const value = int32At(vm, args, index);
    if (value >= least && value <= most) return value;
    throw new ArgumentError(0, `expected integer between ${least} and ${most}`);
  };
}
