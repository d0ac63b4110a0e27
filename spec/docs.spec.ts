import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { afterAll, describe, expect, it } from 'vitest';

const root = join(import.meta.dirname, '..');
const scratch = join(import.meta.dirname, '.examples');
const pages = [
  'README.md',
  'CHANGELOG.md',
  ...readdirSync(join(root, 'docs')).map((name) => `docs/${name}`),
]
  .filter((path) => path.endsWith('.md'))
  .map((path) => ({ path, text: readFileSync(join(root, path), 'utf8') }));

// A block tagged `ts` is a whole module. One that can't stand alone is tagged `ts fragment`.
rmSync(scratch, { recursive: true, force: true });
mkdirSync(scratch);
const examples = pages.flatMap(({ path, text }) =>
  [...text.matchAll(/^```ts\r?\n(.*?)^```/gms)].map(({ 1: code, index }) => {
    const name = `${path}:${text.slice(0, index).split('\n').length}`;
    const file = join(scratch, `${name.replace(/\W/g, '-')}.ts`);
    writeFileSync(file, code);
    return { name, file };
  }),
);

afterAll(() => rmSync(scratch, { recursive: true }));

describe('the examples in the docs', () => {
  it.each(examples)('run: $name', async ({ file }) => {
    await expect(import(file)).resolves.toBeDefined();
  });

  it('type-check', () => {
    const config = {
      extends: '../tsconfig.json',
      compilerOptions: { noUnusedLocals: false },
      include: ['*.ts'],
    };
    writeFileSync(join(scratch, 'tsconfig.json'), JSON.stringify(config));
    const tsc = join(root, 'node_modules/typescript/bin/tsc');
    const { stdout, status } = spawnSync(process.execPath, [tsc, '-p', scratch], {
      encoding: 'utf8',
    });
    expect({ stdout, status }).toEqual({ stdout: '', status: 0 });
  });
});

describe('the links in the docs', () => {
  it.each(pages)('lead somewhere: $path', ({ path, text }) => {
    const targets = [...prose(text).matchAll(/\]\((?!\w+:)([^)\s]+)\)/g)].map((link) => link[1]);
    expect(targets.filter((target) => !leadsSomewhere(path, target))).toEqual([]);
  });

  it('reach every page from the README', () => {
    const [readme, ...others] = pages;
    expect(
      others.map(({ path }) => path).filter((path) => !readme.text.includes(`](${path})`)),
    ).toEqual([]);
  });
});

function prose(text: string): string {
  return text.replace(/^```.*?^```/gms, '');
}

function leadsSomewhere(from: string, target: string): boolean {
  const [name, anchor] = target.split('#');
  const file = name ? join(root, dirname(from), name) : join(root, from);
  if (!existsSync(file)) return false;
  if (anchor === undefined) return true;
  return [...prose(readFileSync(file, 'utf8')).matchAll(/^#+ (.*)/gm)].some(
    ([, heading]) =>
      heading
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-') === anchor,
  );
}
