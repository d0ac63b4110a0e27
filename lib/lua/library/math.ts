import { ArgumentError, LibraryError } from '../errors.js';
import { power } from '../numbers.js';
import { NOTHING, type Fields, type Native, type Results } from '../values.js';
import { int32At, numberAt } from './arguments.js';
import type { Settings } from './settings.js';

const RADIANS_PER_DEGREE = Math.PI / 180;
const LARGEST_DRAW = 2 ** 31 - 1;

/** The `math` table. */
export function createMath(settings: Settings): Fields {
  // POSIX's `lrand48`, which gives the same numbers for a seed as Redis does.
  const draw = (): number => {
    settings.seed = BigInt.asUintN(48, settings.seed * 0x5_deec_e66dn + 11n);
    return (Number(settings.seed >> 17n) % LARGEST_DRAW) / LARGEST_DRAW;
  };

  const asInJs = [
    'abs',
    'acos',
    'asin',
    'atan',
    'ceil',
    'cos',
    'cosh',
    'exp',
    'floor',
    'log',
    'log10',
    'sin',
    'sinh',
    'sqrt',
    'tan',
    'tanh',
  ] as const;
  return {
    ...Object.fromEntries(asInJs.map((name) => [name, unary(Math[name])])),
    huge: Infinity,
    pi: Math.PI,
    deg: unary((x) => x / RADIANS_PER_DEGREE),
    rad: unary((x) => x * RADIANS_PER_DEGREE),
    modf: unary((x) => [Math.trunc(x), Math.abs(x) === Infinity ? 1 / x : x % 1]),
    frexp: unary(frexp),
    ldexp: (args, vm) => ldexp(numberAt(vm, args, 0), int32At(vm, args, 1)),
    atan2: binary(Math.atan2),
    pow: binary(power),
    fmod: binary((x, y) => x % y),
    mod: binary((x, y) => x % y),
    min: choosing((x, best) => x < best),
    max: choosing((x, best) => x > best),
    random(args, vm) {
      vm.spend(10);
      const fraction = draw();
      if (args.length === 0) return fraction;
      if (args.length > 2) throw new LibraryError('wrong number of arguments');
      const lowest = args.length === 2 ? int32At(vm, args, 0) : 1;
      const highest = int32At(vm, args, args.length - 1);
      if (lowest > highest) throw new ArgumentError(args.length - 1, 'interval is empty');
      return Math.floor(fraction * ((highest - lowest + 1) | 0)) + lowest;
    },
    randomseed(args, vm) {
      settings.seed = (BigInt(int32At(vm, args, 0) >>> 0) << 16n) | 0x330en;
      return NOTHING;
    },
  };
}

function unary(operate: (x: number) => Results): Native {
  return (args, vm) => operate(numberAt(vm, args, 0));
}

function binary(operate: (x: number, y: number) => number): Native {
  return (args, vm) => operate(numberAt(vm, args, 0), numberAt(vm, args, 1));
}

function choosing(beats: (x: number, best: number) => boolean): Native {
  return (args, vm) => {
    let best = numberAt(vm, args, 0);
    for (let i = 1; i < args.length; i++) {
      const x = numberAt(vm, args, i);
      if (beats(x, best)) best = x;
    }
    return best;
  };
}

function frexp(x: number): [fraction: number, exponent: number] {
  if (x === 0 || !Number.isFinite(x)) return [x, 0];
  let exponent = Math.floor(Math.log2(Math.abs(x))) + 1;
  // The logarithm of a number just under a power of two rounds up to it.
  if (Math.abs(ldexp(x, -exponent)) < 0.5) exponent--;
  return [ldexp(x, -exponent), exponent];
}

/** Scales in three steps, because the whole power of two may be out of a double's range. */
function ldexp(x: number, exponent: number): number {
  const bounded = Math.max(-3000, Math.min(exponent, 3000));
  const third = Math.trunc(bounded / 3);
  return x * 2 ** third * 2 ** third * 2 ** (bounded - 2 * third);
}
