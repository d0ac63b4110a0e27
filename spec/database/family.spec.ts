import { expect, it } from 'vitest';
import { Commands, mergeFamilies } from '../../lib/engine/family.js';

class Pings extends Commands {
  ping() {}
}

it('refuses a command that is defined twice, or a growing one that does not exist', () => {
  class Typo extends Commands {
    static override readonly growing = ['pnig'];
  }
  expect(() => mergeFamilies([Pings, Pings])).toThrow('ping is defined twice');
  expect(() => mergeFamilies([Typo])).toThrow('pnig is listed as growing');
});
