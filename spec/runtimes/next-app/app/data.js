import { readFile } from 'node:fs/promises';
import { cacheTag, unstable_cache } from 'next/cache';

const read = () => readFile(process.env.TITLE_FILE, 'utf8');

export async function title(place) {
  'use cache';
  cacheTag(place);
  return read();
}

export const titleAsData = unstable_cache(read, ['title'], { tags: ['api'] });
