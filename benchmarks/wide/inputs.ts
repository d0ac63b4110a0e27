import type { Command } from './pipeline.js';

type Text = string | Buffer;

/** A kind of data, or a setting, to time commands with. */
export interface Input {
  readonly name: (i: number) => Text;
  readonly value: (i: number) => Text;
  /** Sent once the data is in. */
  readonly setup: readonly Command[];
}

const HEX = Array.from({ length: 2 ** 16 }, (_, i) => i.toString(16).padStart(4, '0'));
const PAGE = 'A large value. '.repeat(280);
const EXPIRE_ALL =
  "for _, key in ipairs(redis.call('keys', '*')) do redis.call('expire', key, 3600) end";

/** Random to look at, and different for each `i`. */
const scramble = (i: number): number => Math.imul(i + 1, 0x9e3779b1) >>> 0;

function uuid(i: number): string {
  const bits = scramble(i);
  const high = HEX[bits >>> 16];
  const low = HEX[bits & 0xffff];
  const middle = HEX[scramble(bits) >>> 16];
  return `${high}${low}-${middle}-${high}-${low}-${middle}${low}${high}`;
}

function bytes(i: number): Buffer {
  const buffer = Buffer.allocUnsafe(16);
  for (let at = 0; at < 16; at += 4) buffer.writeUInt32LE((i = scramble(i)), at);
  return buffer;
}

// Text is built at each call, as it is from a request, so the engine has no hash of it to reuse.
const plain: Input = { name: (i) => `user:${i}`, value: (i) => `value ${i}`, setup: [] };

export const inputs = {
  plain,
  long: {
    ...plain,
    name: (i) =>
      `https://shop.example.com/catalogue/garden/furniture/products/${i}?currency=eur&locale=en-GB`,
  },
  'non-ASCII': { ...plain, name: (i) => `пользователь:${i}:😀`, value: (i) => `値 ${i} é` },
  binary: { ...plain, name: bytes, value: bytes },
  UUID: { ...plain, name: uuid },
  '4 kB values': { ...plain, value: (i) => PAGE + i },
  TTLs: { ...plain, setup: [['EVAL', EXPIRE_ALL, 0]] },
  maxMemory: {
    ...plain,
    setup: [['CONFIG', 'SET', 'maxmemory', '8gb', 'maxmemory-policy', 'allkeys-lru']],
  },
} satisfies Record<string, Input>;

/** Element `i` of `size`, spelt as an input spells it. One object stands for each in turn. */
export class Element {
  i = 0;
  readonly size: number;
  /** The keys of the collections to work on. */
  readonly key: Text;
  readonly otherKey: Text;
  readonly destination: Text;
  readonly input: Input;

  constructor(input: Input, size: number) {
    this.input = input;
    this.size = size;
    [this.key, this.otherKey, this.destination] = [-1, -2, -3].map(input.name);
  }

  /** The element's key, field or member. */
  get name(): Text {
    return this.input.name(this.i);
  }

  get value(): Text {
    return this.input.value(this.i);
  }

  at(i: number): this {
    this.i = i;
    return this;
  }
}
