import { createRequire } from 'node:module';

const require = createRequire(import.meta.url);

require('./checks.cjs')(typeof it === 'function' ? it : require('node:test').it, async (name) => {
  const loaded = await import(name);
  return loaded.default?.createClient || loaded.default?.Cluster ? loaded.default : loaded;
});
