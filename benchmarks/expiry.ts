// What a TTL costs beside lru-cache's.
import { race } from './cache/race.js';
import { isolated } from './support/isolate.js';
import { printTable, times } from './support/report.js';

const run = await isolated(race);

printTable(
  'Nanoseconds for one get-or-insert with a TTL',
  [
    'Entries',
    'Keys',
    'Requests',
    'lru-cache, exact',
    'keyloft',
    'lru-cache, default',
    'keyloft, coarse',
  ],
  [1000, 100_000].flatMap((capacity) =>
    (['integer', 'short'] as const).flatMap((keys) =>
      (['hits', 'zipf'] as const).map((pattern) => [
        capacity,
        keys,
        pattern,
        ...(['exact', 'coarse'] as const).flatMap((clock) => {
          const [peer, ours] = (['lru-cache', 'keyloft'] as const).map((name) =>
            run({ capacity, keys, pattern, contestant: `${name}, ${clock} TTL` }),
          );
          return [peer.toFixed(0), `${ours.toFixed(0)} (${times(peer / ours)})`];
        }),
      ]),
    ),
  ),
);
