import { Version } from '../../lib/protocol/versions.js';
import { describe, expect, it } from 'vitest';
import { CommandTable } from '../../lib/protocol/command-table.js';
import { LINEAR } from '../../lib/protocol/costs.js';
import { command, group, refused, type Descriptors } from '../../lib/protocol/descriptor.js';
import { NO_KEYS, OVERWRITES, READS } from '../../lib/protocol/keys.js';
import { inCategories, VARIES } from '../../lib/protocol/notes.js';

const reply = () => 1;

function tableOf(descriptors: Descriptors<unknown>, growing: string[] = []) {
  return new CommandTable(
    [group('toy', ['toy'], descriptors)],
    (name) => growing.includes(name),
    new Version('redis@8.0'),
  );
}

describe('a table of commands', () => {
  it('shares nothing with another', () => {
    const first = tableOf({ one: command(1, 'fast', NO_KEYS, reply) });
    const second = tableOf({ two: command(1, 'fast', NO_KEYS, reply) });
    expect([first.find('oNe')?.name, first.find('two')]).toEqual(['one', undefined]);
    expect([second.find('one'), second.find('TWO')?.name]).toEqual([undefined, 'two']);
  });

  it('refuses a second description of a command', () => {
    const toys = [1, 2].map((arity) => group('toy', [], { one: refused(arity, '') }));
    const table = new CommandTable(toys, () => false, new Version('redis@8.0'));
    expect(() => table.all()).toThrow('one is described twice');
  });

  it('works out flags, key positions and categories', () => {
    const keys = [OVERWRITES, READS.countedAt(2)];
    const table = tableOf({ 'toy.join': command(-4, 'write', keys, LINEAR, reply) }, ['toyJoin']);
    const join = table.find('toy.join')!;
    expect(join.flags).toEqual(['write', 'denyoom', 'movablekeys']);
    expect(join.keyPositions).toEqual([1, 1, 1]);
    expect(join.categories.toSorted()).toEqual(['slow', 'toy', 'write']);
    expect(join.keysIn(['to', '2', 'a', 'b', 'option'])).toEqual(['to', 'a', 'b']);
    expect(join.keysIn(['to', '3', 'a', 'b'])).toBeUndefined();
  });

  it('gives a container HELP, unless the rest of it is refused', () => {
    const table = tableOf({
      'whole|one': command(2, 'fast', NO_KEYS, reply),
      part: refused(-2, ''),
      'part|one': command(2, 'fast', NO_KEYS, reply),
    });
    expect(table.find('whole', ['HELP'])?.name).toBe('whole|help');
    expect(table.find('whole', ['other'])).toBeUndefined();
    expect(table.find('part', ['other'])).toMatchObject({ name: 'part', handler: undefined });
  });

  it('takes notes, and does not compile with a fact missing or misspelled', () => {
    const table = tableOf({
      noted: command(1, '', NO_KEYS, LINEAR, VARIES, inCategories('other'), reply),
      // @ts-expect-error A slow command that a script may call must state its cost.
      costless: command(1, 'readonly', NO_KEYS, reply),
      // @ts-expect-error A tip is no cost.
      tipped: command(1, 'readonly', NO_KEYS, VARIES, reply),
      // @ts-expect-error There is no such flag.
      misspelled: command(1, 'readnoly fast', NO_KEYS, reply),
      // @ts-expect-error It must say where its keys are.
      keyless: command(1, 'fast', reply),
    });
    expect(table.find('noted')).toMatchObject({ ...VARIES, categories: ['other', 'slow'] });
  });
});
