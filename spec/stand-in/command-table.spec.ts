import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { describe, expect, it } from 'vitest';
import type { Command } from '../../lib/protocol/command.js';
import { DEFAULT_SERVER, SERVER_NAMES, type ServerName } from '../../lib/protocol/versions.js';
import { redisCommands } from '../../lib/stand-in/handlers/index.js';
import { StandIn } from '../../lib/stand-in/index.js';
import { readRecording } from '../differential/transcript.js';

const supported = new StandIn().call('COMMAND', 'LIST') as string[];
const all = redisCommands().all();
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

/** What reaches other servers, and what Redis has for its own testing. */
const LEFT_OUT = ['migrate', 'pfdebug', 'pfselftest'];

describe('the command table', () => {
  it('supports every command of Redis 8.0 in the groups that it claims', () => {
    const missing = real.filter(
      ({ name, group }) => COMPLETE_GROUPS.includes(group) && !supported.includes(name),
    );
    expect(missing.map(({ name }) => name)).toEqual(LEFT_OUT);
  });

  it('has the arities, flags, key positions and categories of Redis 8.0', () => {
    for (const command of all.filter(({ group }) => !['bloom', 'json', 'search'].includes(group))) {
      const { categories, firstKey, lastKey, keyStep, flags, ...rest } = real.find(
        ({ name }) => name === command.name,
      )!;
      expect(command).toMatchObject(rest);
      // Nothing looks for the keys of a refused command.
      expect(command.flags, command.name).toEqual(
        flags.filter((flag) => command.isSupported || flag !== 'movablekeys'),
      );
      if (!command.isSupported) continue;
      expect(command.keyPositions, command.name).toEqual([firstKey, lastKey, keyStep]);
      expect(command.categories.map((each) => `@${each}`).sort(), command.name).toEqual(
        categories.toSorted(),
      );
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
    const groups = new Set(all.map(({ group }) => group));
    await expect(
      byHand + [...groups].map(describeGroup).join('') + describeServers(),
    ).toMatchFileSnapshot(page);
  });
});

function describeServers(): string {
  const namesIn = (server?: ServerName) =>
    redisCommands(undefined, server)
      .supported()
      .filter(({ subcommands }) => subcommands.size === 0)
      .map(({ name }) => name)
      .filter((name) => !name.endsWith('|help'));
  const list = (label: string, some: string[], others: string[]) => {
    const names = some
      .filter((name) => !others.includes(name))
      .map((name) => name.replace(/\..*/, '.*'));
    const shown = [...new Set(names)]
      .sort()
      .map((name) => `\`${name.replace('|', ' ').toUpperCase()}\``);
    return shown.length > 0 ? `\n${label} ${shown.join(', ')}\n` : '';
  };
  const sections = SERVER_NAMES.filter((server) => server !== DEFAULT_SERVER).map((server) => {
    const [own, usual] = [namesIn(server), namesIn()];
    return `\n### ${server}\n${list('Adds', own, usual)}${list('Lacks', usual, own)}`;
  });
  return `\n## Other servers\n${sections.join('')}`;
}

function describeGroup(group: string): string {
  const commands = all.filter(
    (command) =>
      command.group === group &&
      !command.name.endsWith('|help') &&
      !command.subcommands.has('help'),
  );
  const list = (label: string, some: Command[]) => {
    const sorted = some.map(({ name }) => name.replace('|', ' ')).sort();
    const names = sorted.map((name) => `\`${name.toUpperCase()}\``);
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
