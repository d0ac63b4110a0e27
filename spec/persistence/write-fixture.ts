// Has the real server that REDIS_SERVER names write its fixture.
//
//   tsx --tsconfig spec/tsconfig.json spec/persistence/write-fixture.ts

import { writeFileSync } from 'node:fs';
import { withRedis } from './real.js';
import { commonSeed, laterSeed } from './seed.js';

await withRedis(undefined, async (call, save) => {
  const info = (await call(['INFO', 'server'])) as string;
  // Valkey also gives a version of Redis, before its own.
  const [, name, version] = [...info.matchAll(/^(redis|valkey)_version:(\d+\.\d+)/gm)].at(-1)!;
  const isOld = Number(version) < (name === 'redis' ? 7.4 : 9);
  // Each of these policies adds a record of its own to every key.
  await call(['CONFIG', 'SET', 'maxmemory-policy', isOld ? 'allkeys-lru' : 'allkeys-lfu']);
  for (const argv of [...commonSeed, ...(isOld ? [] : laterSeed)]) {
    if (argv[0] !== 'FUNCTION' || Number(version) >= 7) await call(argv);
  }
  writeFileSync(new URL(`fixtures/${name}-${version}.rdb`, import.meta.url), await save());
});
