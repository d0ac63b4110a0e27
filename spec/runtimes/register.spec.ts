// Runs the files of ./register under each test runner, with keyloft unpacked from its tarball.
import { execFile, execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, readdirSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify, stripVTControlCharacters } from 'node:util';
import { buildSync } from 'esbuild';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { tripwire } from '../clients/tripwire.js';
import { pathOf, type Program } from './programs.js';

const { port } = await tripwire();
const root = join(import.meta.dirname, '../..');
const tools = join(import.meta.dirname, 'node_modules');
const project = mkdtempSync(join(tmpdir(), 'keyloft-register-'));
const installed = (...path: string[]) => join(project, 'node_modules', ...path);

beforeAll(() => {
  cpSync(join(import.meta.dirname, 'register'), project, { recursive: true });
  mkdirSync(installed('keyloft'), { recursive: true });
  // Other specs are reading dist, so it is not built again.
  const pack = ['pack', '--silent', '--ignore-scripts', '--pack-destination', project];
  const tarball = execFileSync('npm', pack, { cwd: root, encoding: 'utf8' }).trim();
  const unpack = ['-xzf', tarball, '--strip-components=1', '-C', installed('keyloft')];
  execFileSync('tar', unpack, { cwd: project });

  // As `npm link` would leave it.
  cpSync(join(root, 'node_modules/iovalkey'), join(project, 'fork'), { recursive: true });
  symlinkSync(join(project, 'fork'), installed('iovalkey'));
  for (const name of readdirSync(join(root, 'node_modules'))) {
    if (name.startsWith('.') || name === 'iovalkey') continue;
    symlinkSync(join(root, 'node_modules', name), installed(name));
  }

  // mocha looks for keyloft from where its own files are.
  cpSync(join(tools, 'mocha'), join(project, 'tools/mocha'), { recursive: true });
  symlinkSync(tools, join(project, 'tools/node_modules'));
}, 120_000);

afterAll(() => rmSync(project, { recursive: true }));

/** All that the process printed. It rejects unless the process succeeds and exits by itself. */
async function run(program: Program, command: string, variables = {}): Promise<string> {
  const env = { PATH: process.env.PATH, DO_NOT_TRACK: '1', TRIPWIRE_PORT: `${port}`, ...variables };
  const options = { cwd: project, env, timeout: 170_000 };
  const args = command.split(' ').map((word) => RUNNERS.get(word) ?? word);
  const { stdout, stderr } = await promisify(execFile)(pathOf(program), args, options).catch(
    (error) => Promise.reject(new Error(error.message + error.stdout)),
  );
  return stripVTControlCharacters(stdout + stderr);
}

const RUNNERS = new Map([
  ['jest', installed('jest/bin/jest.js')],
  ['jest29', join(tools, 'jest29/bin/jest.js')],
  ['mocha', join(project, 'tools/mocha/bin/mocha.js')],
  ['vitest', installed('vitest/vitest.mjs')],
]);

describe.concurrent('keyloft/register', { timeout: 180_000 }, () => {
  it('redirects every supported version of every client', async () => {
    const command = '--import keyloft/register --test imported.test.mjs';
    expect(await run('Node 20', command, { EVERY_CLIENT: '1' })).toMatch(/pass 14\b/);
  });

  it.for<[Program, string, RegExp]>([
    ['Node 24', '-r keyloft/register --test required.test.cjs', /pass 8\b/],
    ['Node 24', '--import tsx --import keyloft/register imported.test.mjs', /pass 8\b/],
    ['Node 20', 'mocha -r keyloft/register -t 0 required.test.cjs', /\b8 passing/],
    ['Node 20', 'jest -i required mocks', /Tests: +14 passed/],
    ['Node 20', 'jest29 -i required', /Tests: +8 passed/],
    [
      'Node 20',
      '-r keyloft/register jest -i outer --config {"watchman":false,"transform":{}}',
      /Tests: +1 passed/,
    ],
    ['Node 20', '--experimental-vm-modules jest -i imported', /Tests: +8 passed/],
    ['Node 20', 'vitest run', /Tests +8 passed/],
    ['Node 20', 'vitest run --pool=vmThreads', /Tests +8 passed/],
    ['Bun', 'test --timeout 0 --preload keyloft/register required', /\b8 pass/],
    ['Bun', 'test --timeout 0 --preload keyloft/register imported', /\b8 pass/],
  ])('works on %s: %s', async ([program, command, summary]) => {
    expect(await run(program, command)).toMatch(summary);
  });

  it.for<Program>(['Node 20', 'Node 24'])('works behind a loader hook on %s', async (node) => {
    expect(await run(node, '--import keyloft/register hooked.mjs')).toContain('hello');
  });

  it.for<Program>(['Node 20', 'Node 24', 'Bun'])(
    "can be a file's first import on %s",
    async (program) => {
      expect(await run(program, 'first.mjs')).toContain('hello hello');
    },
  );

  it.for([
    ['KEYLOFT_SERVER', 'redis@1', /server must be one of .*redis@8\.0/],
    ['KEYLOFT_ADDRESSES', 'a:1;b', /KEYLOFT_ADDRESSES .*host:port/],
  ] as const)('stops the process at a bad %s', async ([name, value, message]) => {
    const outcome = run('Node 20', '-r keyloft/register -e 0', { [name]: value });
    await expect(outcome).rejects.toThrow(message);
  });

  it.for(['import', 'require'])('is kept by a bundler, through the build for %s', (condition) => {
    const entry = installed('keyloft/dist', condition === 'import' ? 'esm' : 'cjs');
    const bundle = (name: string) =>
      buildSync({
        stdin: { contents: `import './${name}.js';`, resolveDir: entry },
        bundle: true,
        platform: 'node',
        logLevel: 'error',
        write: false,
      }).outputFiles[0].text;
    expect(bundle('register')).toContain('keyloft.registered');
    expect(bundle('mock')).not.toContain('keyloft.shared');
  });
});
