import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';

const root = join(import.meta.dirname, '../..');
const page = readFileSync(join(root, 'docs/recipes.md'), 'utf8');

// A recipe checks its own results, so a wrong one fails its import.
it.each(readdirSync(join(root, 'examples/recipes')))('runs, and is listed: %s', async (file) => {
  await expect(import(join(root, 'examples/recipes', file))).resolves.toBeDefined();
  expect(page).toContain(`examples/recipes/${file}`);
});
