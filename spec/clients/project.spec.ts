// Runs the files of ./project as a user would, with keyloft installed beside the clients.

import { execFile } from 'node:child_process';
import { cpSync, mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { afterAll, beforeAll, expect, it } from 'vitest';
// @ts-expect-error -- The build is plain JavaScript.
import { buildCode } from '../../.ci/build/code.js';
import { tripwire } from './tripwire.js';

const { url } = await tripwire();
const root = fileURLToPath(new URL('../..', import.meta.url));
const { peerDependencies } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
const project = mkdtempSync(join(tmpdir(), 'keyloft-project-'));
const installed = (...path: string[]) => join(project, 'node_modules', ...path);

beforeAll(async () => {
  cpSync(join(root, 'spec/clients/project'), project, { recursive: true });
  cpSync(join(project, 'job-store'), installed('job-store'), { recursive: true });
  cpSync(join(root, 'package.json'), installed('keyloft/package.json'));
  await buildCode(installed('keyloft/dist'), Object.keys(peerDependencies));
  for (const name of readdirSync(join(root, 'node_modules'))) {
    if (!name.startsWith('.'))
      symlinkSync(join(root, 'node_modules', name), installed(name), 'junction');
  }
}, 60_000);

afterAll(() => rmSync(project, { recursive: true }));

/** Rejects unless the process succeeds and exits by itself. */
async function node(...args: string[]): Promise<string> {
  const env = { PATH: process.env.PATH, REDIS_URL: url };
  const options = { cwd: project, env, timeout: 55_000 };
  return (await promisify(execFile)(process.execPath, args, options)).stdout;
}

it.concurrent.each(['import', 'require'])('exits with clients open, through %s', async (how) => {
  expect(await node('unclosed.mjs', how)).toBe('4\n');
});

it.concurrent('redirects clients under vitest', async () => {
  const report = await node(
    installed('vitest/vitest.mjs'),
    'run',
    '--pool=threads',
    '--reporter=json',
  );
  expect(JSON.parse(report)).toMatchObject({ success: true, numPassedTests: 3 });
});

it.concurrent('redirects clients under Jest', async () => {
  const config = JSON.stringify({
    testMatch: ['**/*.jest.cjs'],
    testTimeout: 30_000,
    transform: {},
    watchman: false,
  });
  const report = await node(installed('jest/bin/jest.js'), '--json', '--config', config);
  expect(JSON.parse(report)).toMatchObject({ success: true, numPassedTests: 11 });
});
