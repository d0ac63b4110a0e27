export * from './loading/cache-entry.js';
export * from './database/index.js';
