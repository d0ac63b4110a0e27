// Has the real server that REDIS_SERVER names write its fixture.
//
//   tsx --tsconfig spec/tsconfig.json spec/persistence/write-fixture.ts

import { writeFileSync } from 'node:fs';
import { withRedis } from './real.js';
import { commonSeed, laterSeed } from './seed.js';

await withRedis(undefined, async (call, save) => {
  const version = /redis_version:(\d+\.\d+)/.exec((await call(['INFO', 'server'])) as string)![1];
  const isOld = Number(version) < 7.4;
  // Each of these policies adds a record of its own to every key.
  await call(['CONFIG', 'SET', 'maxmemory-policy', isOld ? 'allkeys-lru' : 'allkeys-lfu']);
  for (const argv of [...commonSeed, ...(isOld ? [] : laterSeed)]) await call(argv);
  writeFileSync(new URL(`fixtures/redis-${version}.rdb`, import.meta.url), await save());
});
