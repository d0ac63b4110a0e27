import { describe, expect, it } from 'vitest';
import { HotStrings } from '../../lib/core/keys/hot-strings.js';
import { KeyIndex } from '../../lib/core/keys/key-index.js';
import { Settings } from '../../lib/core/settings.js';

function warmed(...keys: string[]) {
  const index = new KeyIndex<string>(1);
  const settings = new Settings({}, 'allkeys-lru');
  const hot = new HotStrings(index, settings);
  for (const key of keys) index.push(key);
  while (hot.slots === undefined) hot.find(keys[0]);
  return { hot, settings };
}

describe('HotStrings', () => {
  it('stays on while hits pay for the misses, and no longer', () => {
    const { hot, settings } = warmed('a');
    for (let n = 0; n < 1000; n++, settings.tick += 20) hot.find('absent');
    expect(hot.slots).toBeDefined();
    for (let n = 0; n < 100; n++, settings.tick += 2) hot.find('absent');
    expect(hot.slots).toBeUndefined();
  });

  it('keeps out keys that the engine would hash by their length alone', () => {
    const long = 'x'.repeat(20_000);
    const { hot } = warmed('a', long);
    expect([hot.find('a'), hot.find(long)]).toEqual([0, 1]);
    expect(Object.keys(hot.slots!)).toEqual(['a']);
  });
});
