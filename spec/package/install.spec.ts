// Installs the package as its users do, from the last commit. It needs the npm registry.
import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';

const root = join(import.meta.dirname, '../..');
const scratch = mkdtempSync(join(tmpdir(), 'keyloft-install-'));
const { name, version, peerDependencies } = JSON.parse(
  readFileSync(join(root, 'package.json'), 'utf8'),
);
const tarball = join(scratch, `${name}-${version}.tgz`);

function run(cwd: string, command: string, ...args: string[]) {
  return execFileSync(command, args, { cwd, encoding: 'utf8', timeout: 280_000 });
}

const PROGRAM = `
  const cache = new keyloft.Cache({ maxEntries: 1, ttl: 1e9 }).set('a', 1);
  const db = new keyloft.Database();
  db.rpush('list', 'x', 'y');
  console.log(cache.get('a'), db.llen('list'), new StandIn().call('EVAL', 'return 1 + 2', 0));
`;
const IMPORTS = `import * as keyloft from 'keyloft'; import { StandIn } from 'keyloft/stand-in';`;
const REQUIRES = `const keyloft = require('keyloft'), { StandIn } = require('keyloft/stand-in');`;
const LIBRARY = `
  import { Database, defineDatabase, hashes, strings } from 'keyloft/database';
  export const Sessions = defineDatabase(strings, hashes);
  export const exact = new Sessions().with({ integers: 'bigint' });
  export const binary = new Database().with({ strings: 'bytes' });
  export const count: bigint = exact.hincrby('key', 'field', 1);
  // @ts-expect-error
  exact.lpush('key', 'element');
`;
const TSC = join(root, 'node_modules/typescript/bin/tsc');

beforeAll(() => void run(root, 'npm', 'pack', '--silent', '--pack-destination', scratch), 300_000);
afterAll(() => rmSync(scratch, { recursive: true }), 60_000);

describe('the tarball', () => {
  it('satisfies publint', () => {
    expect(run(root, 'npx', 'publint', '--strict', tarball)).toMatch(/All good/);
  });

  it('has the right types however it is resolved', () => {
    expect(run(root, 'npx', 'attw', tarball)).toMatch(/No problems found/);
  });
});

describe.each([
  ['the tarball', tarball],
  ['a git URL', `git+${pathToFileURL(root).href}`],
])('installed from %s', (source, specifier) => {
  const project = join(scratch, source.replaceAll(' ', '-'));
  const write = (file: string, text: string) => (writeFileSync(join(project, file), text), file);

  beforeAll(() => {
    mkdirSync(project);
    write('package.json', '{}');
    run(project, 'npm', 'install', '--silent', specifier);
  }, 300_000);

  it.each([
    ['import', 'main.mjs', IMPORTS],
    ['require', 'main.cjs', REQUIRES],
  ])('runs through %s, and exits by itself', (_, file, head) => {
    expect(run(project, 'node', '--no-warnings', write(file, head + PROGRAM))).toMatch(
      /1.* .*2.* .*3/,
    );
  });

  it('needs no `require` of an ES module, which Jest lacks', () => {
    const program = `
      const { redisTier } = require('keyloft/redis-tier');
      console.log(typeof redisTier);
    `;
    const file = write('tier.cjs', REQUIRES + program);
    expect(run(project, 'node', '--no-experimental-require-module', file)).toBe('function\n');
  });

  it.each(['await import', 'require'])('has each class once and named, by %s', (load) => {
    const program = `(async () => {
      const main = ${load}('keyloft'), light = ${load}('keyloft/cache');
      const { StandIn } = ${load}('keyloft/stand-in');
      const names = (module, test) => Object.keys(module).filter(test).sort();
      console.log(JSON.stringify({
        copies: names(light, (name) => light[name] !== main[name]),
        heavy: names(main, (name) => !(name in light)),
        misnamed: names(main, (name) => typeof main[name] === 'function' && main[name].name !== name),
        isShared: new StandIn().db instanceof main.Database,
      }));
    })()`;
    expect(JSON.parse(run(project, 'node', write('classes.cjs', program)))).toEqual({
      copies: [],
      heavy: ['Database', 'DurableDatabase', 'Lock', 'RateLimiter'],
      misnamed: [],
      isShared: true,
    });
  });

  it('takes under 6 MB', () => {
    expect(Number.parseInt(run(project, 'du', '-sk', 'node_modules')) * 1024).toBeLessThan(6e6);
  });

  it('type-checks in a project without the types of Node or of any client', () => {
    const files = [write('main.mts', IMPORTS + PROGRAM), write('main.cts', IMPORTS + PROGRAM)];
    expect(
      run(
        project,
        'node',
        TSC,
        '--strict',
        '--noEmit',
        '--module',
        'node16',
        '--target',
        'es2022',
        ...files,
      ),
    ).toBe('');
  });

  it("has documented types that a library's own declarations can name", () => {
    const file = write('library.mts', LIBRARY);
    const flags = '--strict --module node16 --target es2022 --declaration --emitDeclarationOnly';
    expect(run(project, 'node', TSC, ...flags.split(' '), file)).toBe('');
    const types = join(project, 'node_modules/keyloft/dist/cjs/types');
    expect(readFileSync(join(types, 'types.hash.commands.d.ts'), 'utf8')).toMatch(/\*\/\s+hget\(/);
  });

  it('maps a stack trace back to the source', () => {
    const program = `${REQUIRES} try { new keyloft.Cache({}) } catch (error) { console.log(error.stack) }`;
    expect(run(project, 'node', '--enable-source-maps', write('trace.cjs', program))).toMatch(
      /lib.cache.cache\.ts:\d+/,
    );
  });
});

it.each(['0.0.1', '99.0.0-beta.1'])('installs beside version %s of every peer', (peerVersion) => {
  const project = join(scratch, `peers-${peerVersion}`);
  const tarballs = Object.keys(peerDependencies).map((peer, index) => {
    const folder = join(project, `${index}`);
    mkdirSync(join(folder, 'package'), { recursive: true });
    const manifest = JSON.stringify({ name: peer, version: peerVersion });
    writeFileSync(join(folder, 'package/package.json'), manifest);
    run(folder, 'tar', '-czf', 'peer.tgz', 'package');
    return join(folder, 'peer.tgz');
  });
  writeFileSync(join(project, 'package.json'), '{}');
  run(project, 'npm', 'install', '--silent', ...tarballs);
  run(project, 'npm', 'install', '--silent', tarball);
  expect(run(project, 'npm', 'ls')).toContain(`keyv@${peerVersion}`);
});

describe("a user's project", () => {
  const project = join(scratch, 'journeys');
  const npx = (command: string) => run(project, 'npx', ...command.split(' '));

  beforeAll(() => {
    cpSync(join(import.meta.dirname, 'journeys'), project, { recursive: true });
    const recipe = join(import.meta.dirname, '../../examples/recipes/durable-object.ts');
    cpSync(recipe, join(project, 'worker/quota.mts'));
    run(project, 'npm', 'install', '--silent', tarball);
  }, 300_000);

  it("caches an HTTP API's queries", () => {
    npx('tsc --strict --module node16 --target es2022 --types node api/main.mts');
    expect(run(project, 'node', 'api/main.mjs')).toBe('done\n');
  });

  it('runs Jest without ioredis-mock: in TypeScript, in ES modules and in jsdom', () => {
    const jest = ['--experimental-vm-modules', '../node_modules/jest/bin/jest.js', '-i', '--json'];
    const report = run(join(project, 'jest'), 'node', ...jest, '--config', 'jest.config.cjs');
    expect(JSON.parse(report)).toMatchObject({ success: true, numPassedTests: 4 });
  });

  it('limits a rate in a Worker', () => {
    npx('esbuild worker/worker.mts --bundle --format=esm --outfile=worker/worker.js');
    expect(npx('workerd test worker/config.capnp callers')).toContain(
      'ada 200, ada 200, ada 429 1, bo 200, ada 200',
    );
  });
});
