require('./checks.cjs')(typeof it === 'function' ? it : require('node:test').it, require);
