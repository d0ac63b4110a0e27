// The manual lists the commands that an ACL must allow.

import { readdirSync, readFileSync } from 'node:fs';
import { expect, it } from 'vitest';

const read = (path: string) => readFileSync(new URL(`../../${path}`, import.meta.url), 'utf8');
const namesIn = (text: string, pattern: RegExp) =>
  new Set([...text.matchAll(pattern)].map(([, name]) => name.toLowerCase()));

it('lists exactly the commands that the scripts call', () => {
  const files = readdirSync(new URL('../../lib/tier/redis', import.meta.url), {
    recursive: true,
    encoding: 'utf8',
  }).filter((file) => file.endsWith('.ts'));
  const calledIn = (paths: string[]) =>
    namesIn(paths.map((path) => read(`lib/tier/redis/${path}`)).join(), /redis\.p?call\('(\w+)/g);
  const listedIn = (text: string) => namesIn(text, /\+(\w+)/g);
  const section = read('docs/redis-locks.md').split('## ACL')[1];

  const coordination = calledIn(files.filter((file) => /^(lock|coordination)/.test(file)));
  expect(listedIn(section.split('```')[1])).toEqual(new Set([...coordination, 'eval', 'evalsha']));
  expect(listedIn(section)).toEqual(new Set([...calledIn(files), 'eval', 'evalsha', 'subscribe']));
});
