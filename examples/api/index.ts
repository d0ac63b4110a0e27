// Run it with: npx tsx --tsconfig examples/tsconfig.json examples/api/index.ts
import { startShop } from './shop.js';

const [here, there] = await startShop();
console.log(`Two instances are running. Try:

curl ${here}/products
curl ${there}/products/1 -X PUT --json '{"euros":20}'
curl ${here}/products/1
curl ${here}/stats`);
