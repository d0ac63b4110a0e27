import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { afterAll, describe, expect, it } from 'vitest';

const directory = mkdtempSync(join(tmpdir(), 'keyloft-demo-'));
writeFileSync(
  join(directory, 'log.gz'),
  gzipSync(`time,item\n${'0,a1\n0,b2\n0,c3\n'.repeat(4)}0,`),
);
afterAll(() => rmSync(directory, { recursive: true }));

/** Runs the demo on the sources, as `npm run` would from `directory`. */
function demo(...args: string[]) {
  const env = { ...process.env, INIT_CWD: directory, TSX_TSCONFIG_PATH: 'examples/tsconfig.json' };
  const command = ['--import', 'tsx', 'examples/demo.ts', ...args];
  return spawnSync(process.execPath, command, { env, encoding: 'utf8' });
}

describe('the demo', () => {
  it('compares the policies on a skewed workload under a memory bound', () => {
    const rows = [
      ...demo().stdout.matchAll(/^allkeys-(\w+) +([\d.]+)% +[\d,]+ +[\d,]+ +2\.0 MB$/gm),
    ];
    const ratios = Object.fromEntries(rows.map(([, policy, ratio]) => [policy, Number(ratio)]));
    expect(rows).toHaveLength(5);
    expect(ratios.adaptive).toBeGreaterThan(ratios.lru);
    expect(ratios.lru).toBeGreaterThan(ratios.fifo);
  });

  it('replays a log under the given bound', () => {
    const { stdout } = demo('log.gz', '--column', '2', '--skip', '1', '--max-entries', '3');
    expect(stdout).toContain('12 requests for 3 keys');
    expect(stdout.match(/ 75\.0% /g)).toHaveLength(5);
  });

  it('takes a column by its header, and says what it read and left out', () => {
    expect(demo('log.gz', '--column', 'item').stdout.split('\n', 2)).toEqual([
      'Keys are from the column "item", such as "a1", "b2", "c3".',
      'Left out 1 line with nothing in column 2 (line 14).',
    ]);
  });

  it.each([
    [['log.gz'], /^Line 1.*several columns.*\n$/],
    [['--max-entries', '1,000'], /^--max-entries must be a whole number.*\n$/],
    [['log.gz', '--column', '0', '--max-memory', 'lots'], /^.*maxMemory.*\n$/],
  ])('fails with one line for %j', (args, message) => {
    expect(demo(...args)).toMatchObject({
      status: 1,
      stdout: '',
      stderr: expect.stringMatching(message),
    });
  });
});
