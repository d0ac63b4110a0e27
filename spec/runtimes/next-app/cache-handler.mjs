import { createCacheHandler } from 'keyloft/next';
import { cache } from './cache.mjs';

export default createCacheHandler(cache);
