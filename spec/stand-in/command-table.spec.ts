import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { describe, expect, it } from 'vitest';
import { StandIn } from '../../lib/stand-in/index.js';
import { categoriesOf } from '../../lib/stand-in/table/categories.js';
import type { Command } from '../../lib/stand-in/table/command.js';
import { allCommands, isSupported } from '../../lib/stand-in/table/commands.js';
import { readRecording } from '../differential/transcript.js';

const supported = new StandIn().call('COMMAND', 'LIST') as string[];
const real = readRecording('commands');

const COMPLETE_GROUPS = [
  'string',
  'bitmap',
  'hash',
  'list',
  'set',
  'sorted-set',
  'geo',
  'hyperloglog',
  'stream',
  'generic',
  'pubsub',
  'transactions',
  'connection',
];

/** What reaches other servers. */
const LEFT_OUT = ['migrate'];

describe('the command table', () => {
  it('supports every command of Redis 8.0 in the groups that it claims', () => {
    const missing = real.filter(
      ({ name, group }) => COMPLETE_GROUPS.includes(group) && !supported.includes(name),
    );
    expect(missing.map(({ name }) => name)).toEqual(LEFT_OUT);
  });

  it('has the arities, flags, key positions and categories of Redis 8.0', () => {
    // MIGRATE is refused, so nothing looks for its keys.
    const comparable = allCommands().filter(
      ({ name, group }) => group !== 'bloom' && name !== 'migrate',
    );
    for (const command of comparable) {
      const { categories, ...signature } = real.find(({ name }) => name === command.name)!;
      expect(command).toMatchObject(signature);
      if (!isSupported(command)) continue;
      expect(
        categoriesOf(command).map((each) => `@${each}`),
        command.name,
      ).toEqual(categories);
    }
  });

  it.each(['constructor', '__proto__', 'config|get', 'ſet', '\u212aeys', ''])(
    'has no %j',
    (name) => {
      expect(() => new StandIn().call(name, 'k')).toThrow('unknown command');
    },
  );

  it('is what the manual lists (update that with `vitest -u`)', async () => {
    const page = fileURLToPath(new URL('../../docs/stand-in-commands.md', import.meta.url));
    const [byHand] = readFileSync(page, 'utf8').split(/(?<=<!-- Generated.*-->\n)/);
    const groups = new Set(allCommands().map(({ group }) => group));
    await expect(byHand + [...groups].map(describeGroup).join('')).toMatchFileSnapshot(page);
  });
});

function describeGroup(group: string): string {
  const commands = allCommands().filter(
    (command) =>
      command.group === group &&
      !command.name.endsWith('|help') &&
      !command.subcommands.has('help'),
  );
  const list = (label: string, some: Command[]) => {
    const names = some.map(({ name }) => `\`${name.toUpperCase().replace('|', ' ')}\``);
    return names.length > 0 ? `\n${label}${names.join(', ')}\n` : '';
  };
  const runs = (command: Command) => command.handler !== undefined;
  const refused = commands.filter((command) => !runs(command));
  return `\n### ${group}\n${list('', commands.filter(runs))}${list('Refused: ', refused)}`;
}

describe('COMMAND GETKEYS', () => {
  it('does not guess at the keys of a refused command', () => {
    const migrate = ['MIGRATE', 'host', 1, '', 0, 1, 'KEYS', 'a'];
    expect(() => new StandIn().call('COMMAND', 'GETKEYS', ...migrate)).toThrow('Invalid command');
  });
});
