import { expect, it } from 'vitest';
import { addCommands, Commands, commandSet } from '../../lib/engine/family.js';

class Pings extends Commands {
  ping() {}
}

it('refuses a command that is defined twice', () => {
  const sets = [commandSet('pings', Pings), commandSet('more', Pings)];
  expect(() => addCommands({ prototype: {} }, sets)).toThrow('ping is defined twice');
});
