import { describe, expect, it } from 'vitest';
import type { ServerName } from '../../lib/stand-in/index.js';
import { RECORDED_SPAN, Trial } from './exchange.js';
import { familyNames, loadFamilies } from './family.js';
import { readRecording, recordingOf } from './transcript.js';

const { comparisons } = await loadFamilies(familyNames);

function firstDifference(family: string, server?: ServerName) {
  const exchanges = readRecording(recordingOf(family, server));
  expect(exchanges).not.toHaveLength(0);
  for (const { title, time, commands, wire } of exchanges) {
    const trial = new Trial(time, server).run(commands);
    const difference = trial.differenceFrom(
      wire,
      comparisons,
      trial.driftUntil(time + RECORDED_SPAN),
    );
    if (difference) return { title, ...difference };
  }
  return undefined;
}

describe.each([
  'redis@6.2',
  'redis@7.0',
  'redis@7.2',
  'redis@7.4',
  'redis@8.4',
  'valkey@8.1',
  'valkey@9.1',
] as const)('as %s', (server) => {
  it.each(['versions', 'users'])(
    'the recorded %s commands get the replies that it gave',
    (name) => {
      expect(firstDifference(name, server)).toBeUndefined();
    },
  );
});

describe.each(familyNames)('the recorded %s commands', (name) => {
  it('get the replies that Redis gave', () => {
    expect(firstDifference(name)).toBeUndefined();
  });

  it('include every regression case', async () => {
    const { regressions } = await loadFamilies([name]);
    const recorded = JSON.stringify(readRecording(name).map(({ commands }) => commands));
    const missing = Object.entries(regressions)
      .filter(([, commands]) => !recorded.includes(JSON.stringify(commands).slice(1, -1)))
      .map(([title]) => title);
    expect(missing, `record them: tsx spec/differential/run.ts ${name} --record`).toEqual([]);
  });
});

describe('a time to live', () => {
  const TIME = 1_700_000_000_000;

  it.each([
    ['TTL k', 100, 2],
    ['PTTL k', 100_000, 1000],
    ['EXPIRETIME k', TIME / 1000 + 100, 2],
    ['PEXPIRETIME k', TIME + 100_000, 1000],
  ])('from %s may be off by no more than the clocks were', (line, exact, error) => {
    const trial = new Trial(TIME).run([['SET', 'k', 'v', 'EX', 100], line.split(' ')]);
    const differs = (reply: number, span: number) =>
      trial.differenceFrom(`+OK\r\n:${reply}\r\n`, comparisons, trial.driftUntil(TIME + span)) !==
      undefined;
    expect(differs(exact - 1, RECORDED_SPAN)).toBe(false);
    expect(differs(exact - error, RECORDED_SPAN)).toBe(true);
    expect(differs(exact + error, RECORDED_SPAN)).toBe(true);
    expect(differs(exact - error, 20)).toBe(true);
    expect(differs(exact - error, 3000)).toBe(false);
  });
});
