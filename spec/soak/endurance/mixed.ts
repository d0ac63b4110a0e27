// 100 million operations at full scale, under `maxMemory`.

import { POLICIES } from '../../../lib/core/settings.js';
import type { Dice } from '../support/dice.js';
import { type Check, partOf, scaled } from '../support/part.js';
import { keyKinds, ModelledCache } from './modelled-cache.js';
import { ModelledDatabase } from './modelled-database.js';
import { FEWEST_OPERATIONS, runSteadily, type Subject } from './steady.js';

type Setting = readonly [title: string, create: (dice: Dice) => Subject];

function sharing(operations: number, settings: Setting[]) {
  const checks = settings.map(([title, create]): [string, Check] => [
    title,
    (dice, scale) =>
      runSteadily(create(dice), scaled(operations / settings.length, scale, FEWEST_OPERATIONS)),
  ]);
  return partOf({ megabytes: 512, seconds: 400 }, Object.fromEntries(checks));
}

const kinds = Object.entries(keyKinds);

/** The default policy meets every kind of key, and each policy meets one that the seed picks. */
export const mixedCache = sharing(85e6, [
  ...kinds.map(([kind, keyOf]): Setting => [
    kind,
    (dice) => new ModelledCache(dice, 'allkeys-adaptive', keyOf),
  ]),
  ...POLICIES.map((policy): Setting => [
    policy,
    (dice) => new ModelledCache(dice, policy, dice.pick(kinds)[1]),
  ]),
]);

export const mixedDatabase = sharing(
  15e6,
  POLICIES.map((policy) => [policy, (dice) => new ModelledDatabase(dice, policy)]),
);
