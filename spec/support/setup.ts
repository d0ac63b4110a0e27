import fc from 'fast-check';
import { createRandom } from '../../lib/core/random.js';

// Properties, and caches that are given no seed, run on one seed, so CI is repeatable. Set SEED to
// explore others.
const seed = Number(process.env.SEED ?? 1);
fc.configureGlobal({ seed });
Math.random = createRandom(seed);
