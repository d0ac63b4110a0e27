import { expect, it } from 'vitest';
import { check, type Read, type Write } from './chaos/checker.js';

/** Cache `a` writes version 1 at time 10, it is confirmed at 20, and all have recovered at 30. */
function rulesBrokenBy(read: Partial<Read>, value: object = {}, write: Partial<Write> = {}) {
  const other = { request: 'stranger', cache: 'b', key: 'other', calledAt: 0, version: 1 };
  const call = { request: 'reader', cache: 'b', key: 'k', calledAt: 0, cold: false };
  return check({
    reads: [{ ...call, value: { key: 'k', version: 0, caller: 'reader', ...value }, ...read }],
    writes: [
      other,
      {
        ...other,
        request: 'writer',
        cache: 'a',
        key: 'k',
        calledAt: 10,
        confirmedAt: 20,
        ...write,
      },
    ],
    recoveries: [30],
  }).map(({ rule }) => rule);
}

it('allows the old values that the guarantee allows', () => {
  expect(rulesBrokenBy({ cache: 'a', calledAt: 9 })).toEqual([]);
  expect(rulesBrokenBy({ cold: true, calledAt: 19 })).toEqual([]);
  expect(rulesBrokenBy({ calledAt: 29 })).toEqual([]);
  expect(rulesBrokenBy({ cold: true, calledAt: 29 }, {}, { confirmedAt: undefined })).toEqual([]);
  expect(rulesBrokenBy({ calledAt: 31 }, { version: 1, caller: 'writer' })).toEqual([]);
});

it.each([
  ['whatever Redis does', { value: undefined }, {}],
  ["own key's value", {}, { key: 'other' }],
  ['context of its caller', {}, { caller: 'stranger' }],
  ['context of its caller', {}, { caller: undefined }],
  ['its own writes', { cache: 'a', calledAt: 11 }, {}],
  ['has confirmed', { cold: true, calledAt: 21 }, {}],
  ['outlasts a recovery', { calledAt: 31 }, {}],
])('finds a read that breaks "%s"', (rule, read, value) => {
  expect(rulesBrokenBy(read, value)).toEqual([expect.stringContaining(rule)]);
});
