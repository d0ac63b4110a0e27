import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { MemberSet } from '../../../lib/types/set/set.js';

const integer = fc.oneof(
  fc.integer({ min: -40, max: 40 }),
  fc.bigInt(-(2n ** 63n), 2n ** 63n - 1n),
);
const member = fc.oneof(
  { weight: 40, arbitrary: integer.map(String) },
  { weight: 1, arbitrary: fc.constantFrom('a', '', '-0', '007', '9223372036854775808') },
);
const isInteger = (text: string) =>
  /^(0|-?[1-9]\d*)$/.test(text) && BigInt.asIntN(64, BigInt(text)) === BigInt(text);
const range = (size: number, prefix = '') => Array.from({ length: size }, (_, i) => prefix + i);

describe('MemberSet', () => {
  it('lists integers in ascending order until a text joins them, and then appends', () => {
    const step = fc.tuple(fc.constantFrom('add', 'add', 'add', 'delete', 'list'), member);
    fc.assert(
      fc.property(fc.array(step, { maxLength: 120, size: 'max' }), (steps) => {
        const set = new MemberSet();
        let model: string[] = [];
        let integersOnly = true;
        for (const [name, member] of steps) {
          const present = model.includes(member);
          expect(set.has(member)).toBe(present);
          if (name === 'add') {
            expect(set.add(member)).toBe(!present);
            if (!present) model.push(member);
            integersOnly &&= isInteger(member);
            if (integersOnly) model.sort((a, b) => (BigInt(a) < BigInt(b) ? -1 : 1));
          } else if (name === 'delete') {
            expect(set.delete(member)).toBe(present);
            model = model.filter((each) => each !== member);
          } else {
            expect(set.members()).toEqual(model);
          }
        }
        expect(set.clone().members()).toEqual(model);
        expect([set.size, set.encoding]).toEqual([
          model.length,
          integersOnly ? 'intset' : 'listpack',
        ]);
      }),
    );
  });

  it.each([
    ['many', range(20_000, 'm')],
    ['very long', range(40, 'm'.repeat(17_000))],
  ])('keeps %s members, apart from those of its copy', (_, members) => {
    const set = MemberSet.from(members);
    const copy = set.clone();
    for (const member of members.slice(1)) set.delete(member);
    expect(set.members()).toEqual([members[0]]);
    expect(members.filter((member) => copy.has(member))).toHaveLength(members.length);
  });

  it.each([
    ['intset', range(512)],
    ['hashtable', range(513)],
    ['listpack', range(128, 'm')],
    ['hashtable', range(129, 'm')],
    ['listpack', [...range(127), 'a']],
    ['hashtable', [...range(128), 'a']],
    ['listpack', ['x'.repeat(64)]],
    ['hashtable', ['x'.repeat(65)]],
  ])('reports %s where Redis does (case %#)', (encoding, members) => {
    expect(MemberSet.from(members).encoding).toBe(encoding);
  });
});
