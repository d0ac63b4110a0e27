// Imports a client through a loader hook that supplies the text of CommonJS files itself.
import { register } from 'node:module';
import { sharedStandIn } from 'keyloft/register';

const hook = `
  import { readFileSync } from 'node:fs';
  export async function load(url, context, next) {
    const loaded = await next(url, context);
    return loaded.format === 'commonjs' ? { ...loaded, source: readFileSync(new URL(url)) } : loaded;
  }
`;
register(`data:text/javascript,${encodeURIComponent(hook)}`);

const { Redis } = await import('ioredis');
const client = new Redis(Number(process.env.TRIPWIRE_PORT), '127.0.0.1');
await client.set('greeting', 'hello');
console.log(sharedStandIn().db.get('greeting'));
